"""Shelves, compartments, pegs and loops, found in points that are sampled from generated furniture."""

import numpy as np
import pytest
import trimesh

from sofar_agent.motion.manipulation.hanging import hanging_placements
from sofar_agent.motion.manipulation.placement import find_placements
from sofar_agent.sim.objects.foods import household
from sofar_agent.sim.objects.storage import storage
from sofar_agent.spatial.goals import Goal, PositionGoal
from sofar_agent.spatial.holders import compartments_of
from sofar_agent.spatial.hooks import find_loop, find_pegs
from sofar_agent.spatial.poses import UP, make_pose, spin, transform
from sofar_agent.spatial.relations import check_position
from sofar_agent.spatial.scene_graph import Body, SceneGraph, Workspace
from sofar_agent.spatial.shapes import Shape
from sofar_agent.spatial.supports import without
from sofar_agent.spatial.words import Viewer

POSE = make_pose(spin(UP, 2.8), (0.6, 0.1, 0))


def seen(model, pose=POSE):
    """An object as cameras above it would see it, which is without its undersides."""
    mesh = trimesh.util.concatenate(
        [trimesh.Trimesh(s.vertices, s.faces, process=False) for s in model.surfaces]
    )
    points, faces = trimesh.sample.sample_surface(mesh, min(int(mesh.area / 0.002**2), 70_000), seed=0)
    points = transform(pose, points[mesh.face_normals[faces, 2] > -0.7])
    return Body(model.name, points, Shape.of(transform(pose, np.concatenate(model.pieces))))


def beside(holder, kind):
    bodies = {1: seen(household(kind, 0), make_pose(None, (0.4, -0.3, 0))), 2: holder}
    return SceneGraph(bodies, Workspace((0.2, 0.9), (-0.5, 0.5)), Viewer(np.array([1.0, 0, 0])))


def placed(graph, position):
    goal, start = Goal(1, (position,)), graph.bodies[1].shape.center
    placement = find_placements(goal, graph, {}, start)[0]
    return graph.with_body(1, graph.bodies[1].moved(placement.change)), placement


def holds(graph, position):
    return all(check.ok for check in check_position(Goal(1, (position,)), graph, np.zeros(3)))


@pytest.fixture(scope="module")
def shelves():
    return seen(storage("shelves", 2).model)


def test_a_box_without_a_hole_is_filled_exactly():
    box, hole = (np.zeros(3), np.ones(3)), (np.array([0.2, -1, 0.3]), np.array([0.7, 0.6, 0.8]))
    assert sum(np.prod(high - low) for low, high in without(box, hole)) == pytest.approx(1 - 0.5 * 0.6 * 0.5)


def test_each_shelf_is_a_bay_that_opens_at_the_front_and_lies_within_the_true_space(shelves):
    spaces = storage("shelves", 2).spaces
    for bay, (low, high) in zip(shelves.bays, (spaces["upper"], spaces["lower"]), strict=True):
        assert bay.low[2] == pytest.approx(low[2], abs=0.002)
        assert high[2] - 0.02 < bay.ceiling_z_m <= high[2]
        (opening,) = bay.openings
        assert opening @ POSE[:3, 0] > 0.99
        assert min(solid.outside(bay.center[None])[0] for solid in shelves.solids) > 0.05


def test_a_closed_box_has_no_bay():
    mesh = trimesh.creation.box(bounds=((-0.1, -0.15, 0), (0.1, 0.15, 0.3)))
    points = trimesh.sample.sample_surface(mesh, 30_000, seed=0)[0]
    assert not Body("box", points[points[:, 2] > 0.002], Shape.of(mesh.vertices)).bays


@pytest.mark.parametrize("region", ["upper", "lower", "top"])
def test_a_goal_for_one_shelf_is_met_there_and_on_no_other(shelves, region):
    graph, placement = placed(beside(shelves, "can"), PositionGoal("on", (2,), region=region))
    assert (placement.passage is None) == (region == "top")
    for other in ("upper", "lower", "top"):
        assert holds(graph, PositionGoal("on", (2,), region=other)) == (other == region)


def test_a_compartment_is_chosen_by_the_viewers_side():
    caddy = storage("caddy", 1)
    holder = seen(caddy.model)
    assert len(compartments_of(holder)) == len(caddy.spaces)
    graph, _ = placed(beside(holder, "apple"), PositionGoal("in", (2,), region="left"))
    assert graph.bodies[1].shape.center[1] < holder.shape.center[1] - 0.04
    assert holds(graph, PositionGoal("in", (2,), region="left"))
    assert not holds(graph, PositionGoal("in", (2,), region="right"))


@pytest.mark.parametrize("kind", ["mug_tree", "hook_board"])
def test_a_mug_is_hung_with_a_true_peg_through_its_handle(kind):
    rack = storage(kind, 0)
    graph = beside(seen(rack.model), "mug")
    assert len(find_pegs(graph.bodies[2])) == len(rack.pegs)
    loop, placement = find_loop(graph.bodies[1]), hanging_placements(graph, 1, 2)[0]
    hole = transform(placement.change, loop.center) + UP * placement.passage.rise_m
    lines = np.concatenate([transform(POSE, np.linspace(*peg, 100)) for peg in rack.pegs])
    assert np.linalg.norm(lines - hole, axis=1).min() < 0.003


def test_a_can_has_no_loop_and_shelves_have_no_pegs(shelves):
    assert find_loop(seen(household("can", 0))) is None
    assert not find_pegs(shelves)
