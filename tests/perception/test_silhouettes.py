"""Objects carved from colour alone."""

from dataclasses import replace

import numpy as np
import pytest
import trimesh

from sofar_agent.motion.grasping.antipodal import find_pinches
from sofar_agent.perception.silhouettes.hull import (
    Evidence,
    carve,
    covered,
    found_again,
    share_seen_through,
    trimmed,
)
from sofar_agent.perception.silhouettes.masks import by_colour, outlined
from sofar_agent.perception.silhouettes.vessels import hollowed
from sofar_agent.sim.sensors.props import Prop
from sofar_agent.sim.sensors.render import render
from sofar_agent.sim.sensors.webcam import as_a_webcam_shows
from sofar_agent.spatial.camera import Frame, Intrinsics
from sofar_agent.spatial.poses import look_at, make_pose
from sofar_agent.spatial.scene_graph import Body, Workspace
from sofar_agent.spatial.shapes import Shape

WORKSPACE = Workspace((0.1, 0.4), (-0.2, 0.2), height_m=0.2)
LENS = Intrinsics.from_field_of_view(400, 300, np.radians(55))
EYES = [(0.6, 0, 0.3), (0.24, 0.01, 0.4), (0.25, 0.3, 0.3), (0.25, -0.3, 0.3), (-0.05, 0, 0.3)]
NOTHING = np.zeros((LENS.height, LENS.width), bool)


def box(size, x, y, colour=(40, 90, 200)):
    mesh = trimesh.creation.box(size)
    mesh.visual.face_colors = colour
    return Prop(mesh), make_pose(None, (x, y, size[2] / 2))


def views_of(*props):
    rng, frames = np.random.default_rng(0), []
    for eye in EYES:
        pose = look_at(eye, (0.25, 0, 0))
        color = as_a_webcam_shows(render(props, LENS, pose)[0], rng)
        frames.append(Frame("webcam", color, np.zeros(NOTHING.shape), LENS, pose))
    return [by_colour(frame, WORKSPACE, NOTHING, NOTHING) for frame in frames]


def solids_in(views, known=()):
    evidence = [Evidence(view, covered(known, view.frame)) for view in views]
    return trimmed(carve(evidence, WORKSPACE), evidence)


def test_a_flat_box_is_carved_to_its_own_size_and_loses_most_of_its_roof():
    views = views_of(box((0.09, 0.06, 0.02), 0.25, 0.02))
    (solid,) = solids_in(views)
    low, high = np.array([(0.205, -0.01, 0), (0.295, 0.05, 0.02)])
    assert solid.shape.vertices.min(axis=0) == pytest.approx(low, abs=0.006)
    assert solid.shape.vertices.max(axis=0)[:2] == pytest.approx(high[:2], abs=0.006)
    assert high[2] <= solid.shape.top < high[2] + 0.012
    above = views[1].frame
    column, row = np.rint(above.project(np.array([(0.25, 0.02, 0.02)]))[0][0]).astype(int)
    assert solid.depth_in(above)[row, column] == pytest.approx(0.4 - solid.shape.top, abs=0.003)


def test_a_bare_table_holds_nothing_and_a_stain_is_flat():
    assert solids_in(views_of()) == []
    assert all(solid.is_flat for solid in solids_in(views_of(box((0.06, 0.06, 0.0002), 0.25, 0))))


def test_what_only_one_camera_sees_is_not_taken_for_a_stain():
    (solid,) = solids_in(views_of(box((0.04, 0.04, 0.1), 0.25, 0))[:1])
    assert solid.shape.top > 0.1


def test_a_carved_cup_is_given_a_rim_to_pinch():
    points = trimesh.sample.sample_surface(trimesh.creation.cylinder(0.04, 0.08), 6000, seed=0)[0] + np.array(
        [0, 0, 0.04]
    )
    body = Body("cup", points, Shape.of(points))
    assert any(
        pinch.width_m < 0.015 and pinch.center[2] > 0.05 for pinch in find_pinches(hollowed(body), 0.06)
    )


def test_a_solid_is_found_where_it_was_put_and_not_where_it_is_missing():
    (solid,) = solids_in(views_of(box((0.04, 0.04, 0.05), 0.25, 0.05)))
    placed = solid.moved(make_pose(None, (0, -0.1, 0)))
    slid = found_again(placed, views_of(box((0.04, 0.04, 0.05), 0.26, -0.05))[:2])
    assert slid.shape.center[:2] == pytest.approx((0.26, -0.05), abs=0.004)
    assert found_again(placed, views_of()[:2]) is None


def test_only_what_has_moved_is_carved_again():
    staying = box((0.04, 0.04, 0.08), 0.25, 0.06)
    before = solids_in(views_of(staying, box((0.03, 0.03, 0.03), 0.3, -0.1)))
    views = views_of(staying, box((0.03, 0.03, 0.03), 0.2, -0.03))
    (kept,) = [solid for solid in before if share_seen_through(solid, views[0]) < 0.1]
    (new,) = solids_in(views, [kept])
    assert len(before) == 2 and new.shape.center == pytest.approx((0.2, -0.03, 0.015), abs=0.005)


def test_an_outline_fills_in_a_patch_of_the_tables_colour_and_drops_a_shadow():
    frame = views_of()[1].frame
    color = frame.color.copy()
    color[100:160, 220:250] = color[100:160, 220:250] * 0.7
    color[100:160, 160:220] = (200, 30, 30)
    color[120:140, 180:200] = frame.color[120:140, 180:200]
    view = by_colour(replace(frame, color=color), WORKSPACE, NOTHING, NOTHING)

    class RedBox:
        """Stands in for SAM, and draws the box round whatever is red."""

        def encode(self, picture, size_px):
            scale = size_px / 4 / max(picture.size)
            small = np.asarray(picture.resize([round(side * scale) for side in picture.size]))
            is_red = small[..., 1] < 60
            return np.outer(is_red.any(axis=1), is_red.any(axis=0))

        def decode(self, embedding, prompts):
            return np.float32(2 * embedding - 1)[None, None], np.ones((1, 1))

    better = outlined(view, RedBox, NOTHING)
    assert view.table[130, 190] and not view.table[130, 235]
    assert not better.table[130, 190] and better.table[130, 235]
