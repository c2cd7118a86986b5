import numpy as np
import pytest
from photo_support import DESK, EYE, FLOOR, LENS, WALL, block, shoot
from support import SHARED

from sofar_agent.perception.photo.layout import lay_out
from sofar_agent.perception.photo.lifting import body_of, lift
from sofar_agent.perception.photo.nesting import separate_things
from sofar_agent.perception.photo.reading import Photo, read_photo
from sofar_agent.perception.photo.regions import Region
from sofar_agent.spatial.poses import angle_between, look_at, transform


def patch(left, top, right, bottom):
    mask = np.zeros((LENS.height, LENS.width), bool)
    mask[top:bottom, left:right] = True
    return Region(mask)


@pytest.mark.parametrize("seed", range(6))
def test_up_and_the_floor_are_found_from_any_view_of_a_room(seed):
    rng = np.random.default_rng(seed)
    height = rng.uniform(0.5, 1.6)
    eye = look_at(
        (1, rng.uniform(-1, 1), height), (-1.4, 0, rng.uniform(0, 0.4)), (0, rng.uniform(-0.2, 0.2), 1)
    )
    color, depth = shoot([FLOOR, WALL], eye)
    depth *= 1 + 0.002 * depth * rng.standard_normal(depth.shape, np.float32)
    pose = lay_out(Photo(color, depth, LENS)).frame.camera_to_world
    assert angle_between(pose[2, :3], eye[2, :3]) < np.radians(1.5)
    assert pose[2, 3] == pytest.approx(height, abs=0.03)


@pytest.mark.parametrize("eye", [EYE, look_at((0.01, 0, 1.6), (0, 0, 0.7))])
def test_things_on_a_table_are_set_apart_despite_noise_and_holes(eye):
    rng, (color, depth) = np.random.default_rng(0), shoot(DESK, eye)
    depth = (depth + 0.001 * rng.standard_normal(depth.shape, np.float32)) * (rng.random(depth.shape) > 0.05)
    layout = lay_out(Photo(color, depth, LENS))
    bodies = [body_of("", lift(layout.frame, thing, exact=True).points, layout) for thing in layout.things]
    found = transform(eye @ layout.level_to_output, np.array([body.shape.center for body in bodies]))
    true = sorted(((low + high) / 2 for _, low, high in DESK[2:]), key=lambda center: center[1])
    assert layout.is_tabletop
    np.testing.assert_allclose(found, true, atol=0.015)


def test_the_tops_of_equally_tall_things_are_no_support():
    boxes = [block("box", x, y, (0.16, 0.16, 0.05)) for x in (-0.15, 0.15) for y in (-0.22, 0.22)]
    layout = lay_out(Photo(*shoot([*DESK[:2], *boxes]), LENS, EYE))
    assert [round(support.z_m, 2) for support in layout.supports] == [0.7, 0]


def test_a_wall_alone_is_no_table():
    layout = lay_out(Photo(*shoot([WALL], look_at((1, 0, 1.5), (0, 0, 1.5))), LENS))
    assert not layout.supports
    np.testing.assert_allclose(layout.frame.camera_to_world[2, :3], (0, -1, 0), atol=0.01)


def test_a_mask_that_spills_over_an_edge_keeps_only_the_thing():
    color, depth = shoot([FLOOR, block("box", 0, 0, (0.1, 0.1, 0.1))])
    layout = lay_out(Photo(color, depth, LENS, EYE))
    spilled = patch(*(Region(color[..., 2] == 220).box + np.array([-2, -2, 2, 2])))
    assert lift(layout.frame, spilled).points[:, 2].min() > 0.69


def test_matching_things_beat_their_group_and_a_whole_beats_its_parts():
    chest = {1: patch(0, 0, 100, 90), 2: patch(5, 10, 95, 30), 3: patch(5, 50, 95, 70)}
    assert separate_things({1: 3.2, 2: 1.9, 3: 1.8}, chest, {2, 3}, several=True) == [2, 3]
    assert separate_things({1: 3.2, 2: 1.9, 3: 1.8}, chest, {2, 3}, several=False) == [1]
    bottle = {1: patch(0, 0, 30, 100), 2: patch(0, 40, 30, 70), 3: patch(10, 0, 20, 10)}
    assert separate_things({1: 2.0, 2: 3.5, 3: 2.5}, bottle, {2, 3}, several=True) == [1]
    assert separate_things({1: 2.0, 2: 3.5}, bottle, (), several=False, apart={1, 2}) == [2, 1]


@pytest.mark.skipif(not (SHARED / "data/rgbd").is_dir(), reason="the real frames are absent")
def test_the_known_values_of_the_real_frames():
    can, chest, room = (
        lay_out(
            read_photo(*(SHARED / "data/rgbd" / name / f for f in ("color.png", "depth.npy", "camera.json")))
        )
        for name in ("simpler_env", "drawer", "navigation")
    )
    assert can.supports[0].z_m == pytest.approx(0.81, abs=0.01)
    assert np.median(lift(can.frame, can.things[0]).points, axis=0) == pytest.approx(
        (0.65, 0.21, 0.87), abs=0.03
    )
    assert max(support.z_m for support in chest.supports) == pytest.approx(0.80, abs=0.01)
    fronts = [lift(chest.frame, panel).points.mean(axis=0)[::2] for panel in chest.panels]
    np.testing.assert_allclose(fronts, [(0.75, 0.61), (0.75, 0.38), (0.75, 0.13)], atol=0.02)
    assert room.frame.camera_to_world[2, 3] == pytest.approx(0.45, abs=0.02)
    microwave = np.median(lift(room.frame, _box(room, 428, 230, 518, 272)).points, axis=0)
    assert transform(room.level_to_output, microwave) == pytest.approx((0.91, 0.03, 2.30), abs=0.05)


def _box(layout, left, top, right, bottom):
    mask = np.zeros(layout.frame.depth.shape, bool)
    mask[top:bottom, left:right] = True
    return Region(mask)
