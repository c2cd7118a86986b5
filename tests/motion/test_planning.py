from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import block, graph_of

from sofar_agent.errors import NoGraspError, NoPathError
from sofar_agent.motion.grasping.antipodal import AntipodalGrasper
from sofar_agent.motion.manipulation.pick_place import choices, plan_pick_place
from sofar_agent.motion.manipulation.placement import find_placements
from sofar_agent.motion.paths.blending import time_path
from sofar_agent.motion.paths.collision import CollisionWorld, PlanningState
from sofar_agent.motion.paths.joint_paths import find_path
from sofar_agent.motion.paths.timing import time_corners
from sofar_agent.motion.robots.hands import clearance
from sofar_agent.motion.robots.kinematics import Kinematics
from sofar_agent.motion.robots.panda import JAW, panda_model
from sofar_agent.spatial.directions import Direction
from sofar_agent.spatial.goals import DirectionGoal, Goal, PositionGoal
from sofar_agent.spatial.poses import UP, invert, make_pose
from sofar_agent.spatial.scene_graph import Workspace
from sofar_agent.spatial.shapes import Shape

PANDA = panda_model()
KINEMATICS = Kinematics(PANDA)
DOWN = np.diag([1.0, -1.0, -1.0])


def above(x, y, z):
    return next(KINEMATICS.solutions(make_pose(DOWN, (x, y, z)), PANDA.home))


def options(graph, goal):
    placements = find_placements(goal, graph, {"top": Direction(UP, 1.0, True)}, graph.bodies[1].shape.center)
    return choices(KINEMATICS, AntipodalGrasper(), graph, 1, placements)


@settings(max_examples=25)
@given(st.floats(0.3, 0.65), st.floats(-0.3, 0.3), st.floats(0.02, 0.3))
def test_inverse_kinematics_inverts_forward_kinematics_within_limits(x, y, z):
    joints = above(x, y, z)
    assert KINEMATICS.tcp_to_world(joints) == pytest.approx(make_pose(DOWN, (x, y, z)), abs=0.004)
    assert np.all((joints > KINEMATICS.limits[:, 0]) & (joints < KINEMATICS.limits[:, 1]))


def test_a_pose_out_of_reach_has_no_solution():
    assert list(KINEMATICS.solutions(make_pose(DOWN, (1.2, 0, 0.1)), PANDA.home)) == []


def test_a_start_just_past_a_limit_plans_and_one_far_past_is_refused():
    graph, start = graph_of(block((0.5, 0.1))), PANDA.home.copy()
    goal = Goal(1, (PositionGoal("offset", direction="left", distance_m=0.1),))
    start[6] = KINEMATICS.limits[6, 1] + 1e-4
    assert plan_pick_place(options(graph, goal), start).reach.joints[0] == pytest.approx(start, abs=1e-3)
    start[6] += 0.1
    with pytest.raises(NoPathError, match="Joint 7"):
        plan_pick_place(options(graph, goal), start)


def test_a_path_takes_the_held_object_around_a_wall_that_the_hand_alone_would_clear():
    rod, wall = block((0.5, -0.25), (0.03, 0.03, 0.2)), block((0.5, 0), (0.25, 0.02, 0.14))
    world = CollisionWorld(PANDA, graph_of(rod, wall), movable=1)
    start, goal = above(0.5, -0.25, 0.23), above(0.5, 0.25, 0.23)
    loaded = PlanningState(JAW.opened(0.04), invert(make_pose(DOWN, (0.5, -0.25, 0.18))), held=True)
    assert world.path_clearance(np.array([start, goal]), PlanningState(JAW.rest, ignore=(1,))) > 0.01
    assert world.path_clearance(np.array([start, goal]), loaded) < 0
    path = find_path(world, KINEMATICS.limits, start, goal, loaded)
    assert len(path) > 2
    assert min(world.clearance(joints, loaded) for joints in time_corners(PANDA, path).joints) > 0.005


def test_timing_keeps_within_speed_and_acceleration():
    trajectory = time_corners(PANDA, np.array([PANDA.home, above(0.6, 0.3, 0.1), above(0.4, -0.3, 0.1)]))
    speeds = np.gradient(trajectory.joints, trajectory.times, axis=0)
    assert np.all(np.abs(speeds) <= 1.02 * PANDA.max_speed)
    assert np.all(np.abs(np.gradient(speeds, trajectory.times, axis=0)) <= 1.1 * PANDA.max_acceleration)
    assert np.abs(speeds[[0, -1]]).max() < 0.05


def test_the_best_grasps_close_across_the_narrow_side_near_the_middle():
    grasps = AntipodalGrasper().propose(block((0.5, 0), (0.16, 0.04, 0.1)), JAW)
    best = max(grasps, key=lambda grasp: grasp.score).tcp_to_world
    assert abs(best[1, 1]) > 0.99
    assert best[:2, 3] == pytest.approx([0.5, 0], abs=0.012)


def test_the_grasp_leaves_the_hand_room_at_the_target():
    wall = block((0.5, -0.08), (0.3, 0.02, 0.16))
    graph = graph_of(block((0.5, 0.2), (0.04, 0.04, 0.05)), wall)
    pair = next(options(graph, Goal(1, (PositionGoal("xyz", xyz=(0.5, -0.01, 0)),)))).pair
    assert (
        clearance(JAW.boxes(pair.grasp.ready), pair.placement.change @ pair.grasp.tcp_to_world, wall.points)
        > 0
    )


def test_turning_a_low_thing_over_takes_a_regrasp():
    choice = next(
        options(graph_of(block((0.5, 0), (0.05, 0.05, 0.05))), Goal(1, (), (DirectionGoal("top", "down"),)))
    )
    assert (choice.pair.placement.change[:3, :3] @ UP)[2] == pytest.approx(0, abs=0.05)
    assert (choice.then.pair.placement.change @ choice.pair.placement.change)[2, 2] == pytest.approx(
        -1, abs=0.01
    )


@pytest.mark.parametrize(
    ("bodies", "cause"),
    [
        (
            [block((0.5, 0), (0.12, 0.12, 0.12))],
            "too wide, at 12.0 cm across, where the fingers open to 8.0 cm",
        ),
        ([block((0.5, 0)), block((0.5, 0), bottom=0.1)], "rests on"),
    ],
)
def test_what_cannot_be_taken_is_refused_with_the_cause(bodies, cause):
    with pytest.raises(NoGraspError, match=cause):
        next(options(graph_of(*bodies), Goal(1, (PositionGoal("offset", direction="left", distance_m=0.2),))))


@pytest.mark.parametrize(("depth_m", "escapes"), [(0.002, True), (0.03, False)])
def test_an_arm_that_seems_to_graze_something_finds_its_way_out(depth_m, escapes):
    start, hand = above(0.5, 0, 0.15), PlanningState(JAW.rest)
    world = CollisionWorld(PANDA, graph_of(block((0.5, 0), (0.15, 0.15, 0.15 - 0.0095 + depth_m))))
    assert world.clearance(start, hand) < 0
    path = find_path(world, KINEMATICS.limits, start, PANDA.home, hand)
    assert (path is not None) == escapes
    assert path is None or world.path_clearance(path[1:], hand) > 0


def test_a_flask_too_broad_to_grip_is_laid_on_its_narrow_side():
    flask = block((0.5, 0), (0.05, 0.1, 0.18))
    points = flask.points.copy()
    # Bellied sides give the hull many facets that rest almost alike.
    points[:, 0] = 0.5 + (points[:, 0] - 0.5) * (1 - 60 * points[:, 1] ** 2)
    graph = graph_of(replace(flask, points=points, shape=Shape.of(points)))
    choice = next(options(graph, Goal(1, directions=(DirectionGoal("top", "horizontal"),))))
    assert abs(choice.pair.placement.change[2, 1]) > 0.95


def test_a_table_with_an_edge_leaves_room_below_its_top_beside_it():
    spaces = [Workspace((0.6, 1), (-1, 1), 0.5, table_from_x_m=x) for x in (None, 0.2, 0.8)]
    worlds = [CollisionWorld(PANDA, replace(graph_of(), workspace=space)) for space in spaces]
    clear = [world.clearance(PANDA.home + np.eye(7)[1], PlanningState(JAW.rest)) > 0 for world in worlds]
    assert clear == [False, False, True]


def test_a_rounded_path_is_quicker_and_still_clear_of_the_wall():
    world = CollisionWorld(PANDA, graph_of(block((0.5, 0), (0.25, 0.02, 0.14))))
    path, state = (
        np.array([above(0.5, -0.25, 0.1), above(0.5, 0, 0.4), above(0.5, 0.25, 0.1)]),
        PlanningState(JAW.rest),
    )
    quick = time_path(PANDA, world, path, state)
    assert quick.joints[[0, -1]] == pytest.approx(path[[0, -1]])
    assert min(world.clearance(joints, state) for joints in quick.joints) > 0.01
    assert quick.duration_s < time_corners(PANDA, path).duration_s - 0.05


def test_a_corner_with_no_room_is_not_cut(monkeypatch):
    world, state = CollisionWorld(PANDA, graph_of()), PlanningState(JAW.rest)
    path = np.array([above(0.5, -0.25, 0.1), above(0.5, 0, 0.4), above(0.5, 0.25, 0.1)])
    monkeypatch.setattr(world, "path_clearance", lambda way, _: 0.012 if way is path else 0.005)
    assert np.abs(time_path(PANDA, world, path, state).joints - path[1]).max(axis=1).min() < 1e-6
