import numpy as np
import pytest
from rooms import go2, piece

from sofar_agent import InputError
from sofar_agent.agent import builtins
from sofar_agent.agent.settings import load_settings
from sofar_agent.perception.room.floor_map import frame_points
from sofar_agent.sim import room_truth
from sofar_agent.sim.room import hull_of
from sofar_agent.spatial.stances import apart, stance_of


def walk(room, velocity, seconds):
    for _ in range(round(seconds / 0.5)):
        room.drive(*velocity)
        room.sleep(0.5)


def test_the_base_lags_drifts_and_lets_a_command_lapse():
    room = go2().clock
    room.drive(0.5, 0, 0)
    room.sleep(0.1)
    assert 0.1 < room.velocity[0] < 0.3
    walk(room, (0.5, 0, 0), 5)
    assert room.stance[0] == pytest.approx(2.5, abs=0.5)
    assert 0.005 < apart(room.stance, stance_of(room.base_to_world()))[0] < 0.2
    room.sleep(2.5)
    assert np.abs(room.velocity).max() < 1e-3


@pytest.mark.parametrize(("objects", "stops_m"), [([piece("fridge", 1.5, 0)], 0.83), ([], 3.65)])
def test_furniture_and_walls_stop_the_base(objects, stops_m):
    room = go2(*objects).clock
    walk(room, (1, 0, 0), 5)
    assert room.collisions >= 1 and room.stance[0] == pytest.approx(stops_m, abs=0.08)


def test_the_camera_and_the_lidar_measure_the_same_room():
    robot = go2(piece("washing_machine", 2, 0, 0))
    back_m = hull_of(robot.clock.objects[0]).vertices[:, 0].min()
    for points in (frame_points(robot.cameras["head"].capture(160)).reshape(-1, 3), robot.lidar.scan()):
        raised = points[points[:, 2] > 0.1]
        assert np.median(raised[np.abs(raised[:, 1]) < 0.2, 0].clip(max=3)) > back_m - 0.02
        assert raised[np.abs(raised[:, 1]) < 0.2, 0].min() == pytest.approx(back_m, abs=0.04)
        assert raised[:, 0].max() == pytest.approx(4, abs=0.04)


def test_a_saved_room_comes_back_at_rest_and_a_foreign_one_is_refused():
    room, other = (go2(piece("chair", 2, 1)).clock for _ in range(2))
    walk(room, (0.4, 0, 0.3), 1)
    other.restore(room.save())
    assert np.array_equal(other.base_to_world(), room.base_to_world()) and not other.velocity.any()
    assert room_truth.pose_fields(other) == room_truth.pose_fields(room)
    with pytest.raises(InputError, match="does not fit"):
        go2().clock.restore(room.save())


def open_scene(tmp_path, *entries, **settings):
    (path := tmp_path / "room.yaml").write_text("objects:\n" + "".join(f"- {{{one}}}\n" for one in entries))
    return builtins.go2(load_settings(**{"scene": str(path), **settings}), print)


def test_a_scene_files_objects_come_down_on_the_floor_or_on_each_other(tmp_path):
    room = open_scene(
        tmp_path, "id: a, kind: microwave, position: [2, 0, 1.5]", "id: b, kind: table, position: [2, 0, 0.2]"
    ).clock
    microwave, table = map(hull_of, room.objects)
    assert (table.bottom, microwave.bottom) == pytest.approx((0, table.top), abs=1e-3)


@pytest.mark.parametrize(
    ("x", "settings", "cause"),
    [
        (0.3, {}, "where the robot starts"),
        (2, {"cameras": "wrist"}, "head, lidar"),
        (2, {"cameras": "lidar"}, "camera"),
    ],
)
def test_a_bad_set_up_says_what_to_change(tmp_path, x, settings, cause):
    with pytest.raises(InputError, match=cause):
        open_scene(tmp_path, f"id: a, kind: fridge, position: [{x}, 0, 0]", **settings)
