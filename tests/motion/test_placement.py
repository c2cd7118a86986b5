import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import block, graph_of

from sofar_agent.errors import GoalError
from sofar_agent.motion.manipulation.placement import find_placements
from sofar_agent.spatial.directions import Direction
from sofar_agent.spatial.goals import DirectionGoal, Goal, PositionGoal
from sofar_agent.spatial.poses import UP, make_pose, spin, transform
from sofar_agent.spatial.relations import check_position, refuse_contradictions
from sofar_agent.spatial.scene_graph import Body
from sofar_agent.spatial.shapes import Shape

X = np.eye(3)[0]
MOVED = block((0.35, 0.3))
SCENE = graph_of(MOVED, block((0.55, 0), (0.12, 0.12, 0.04)), block((0.55, -0.35)), block((0.25, -0.1)))


def placed(goal, graph=SCENE, **directions):
    known = {phrase: Direction(vector, 1.0, True) for phrase, vector in directions.items()}
    return find_placements(goal, graph, known, graph.bodies[1].shape.center)


@pytest.mark.parametrize(
    ("part", "center"),
    [
        (PositionGoal("left", (2,)), (0.55, -0.135, 0.05)),
        (PositionGoal("right", (2,)), (0.55, 0.135, 0.05)),
        (PositionGoal("right", (2,), distance_m=0.2), (0.55, 0.285, 0.05)),
        (PositionGoal("front", (2,)), (0.685, 0, 0.05)),
        (PositionGoal("behind", (2,)), (0.415, 0, 0.05)),
        (PositionGoal("on", (2,)), (0.55, 0, 0.09)),
        (PositionGoal("between", (2, 3)), (0.55, -0.175, 0.05)),
        (PositionGoal("centre", (2, 3, 4)), (0.45, -0.15, 0.05)),
        (PositionGoal("offset", direction="left", distance_m=0.1), (0.35, 0.2, 0.05)),
        (PositionGoal("xyz", xyz=(0.7, 0.3, 0.0)), (0.7, 0.3, 0.05)),
        (PositionGoal("near", (3,)), None),
    ],
)
def test_each_relation_gives_a_pose_that_then_passes_its_check(part, center):
    goal = Goal(1, (part,))
    placements = placed(goal)
    if center is not None:
        assert transform(placements[0].change, MOVED.shape.center) == pytest.approx(center, abs=0.015)
    assert not all(check.ok for check in check_position(goal, SCENE, MOVED.shape.center))
    for placement in placements[::7]:
        after = SCENE.with_body(1, MOVED.moved(placement.change))
        assert all(check.ok for check in check_position(goal, after, MOVED.shape.center))


@settings(max_examples=15)
@given(st.floats(0, 6.28), st.sampled_from(["left", "right", "front", "back", "up", "down"]))
def test_a_direction_is_met_and_the_object_rests_on_the_table(yaw, heading):
    turn = make_pose(spin(UP, yaw), MOVED.shape.center - spin(UP, yaw) @ MOVED.shape.center)
    body, nose = MOVED.moved(turn), turn[:3, :3] @ X
    best = placed(Goal(1, (), (DirectionGoal("nose", heading),)), SCENE.with_body(1, body), nose=nose)[0]
    assert best.change[:3, :3] @ nose == pytest.approx(SCENE.viewer.axis(heading), abs=0.04)
    assert body.shape.moved(best.change).bottom == pytest.approx(0, abs=1e-6)


def test_towards_aims_from_where_the_object_ends_up():
    goal = Goal(1, (PositionGoal("front", (2,)),), (DirectionGoal("nose", "towards", 3),))
    best = placed(goal, nose=X)[0].change
    way = (SCENE.bodies[3].shape.center - transform(best, MOVED.shape.center))[:2]
    assert (best[:3, :3] @ X)[:2] @ way / np.linalg.norm(way) > np.cos(np.radians(10))


def test_freedom_left_over_reaches_the_planner():
    turns = {
        round((p.change[:3, :3] @ X)[0], 2)
        for p in placed(Goal(1, (), (DirectionGoal("top", "up"),)), top=UP)
    }
    assert len(turns) >= 6


def test_a_pose_that_would_fall_over_is_refused():
    points = np.concatenate([MOVED.points, [[0.35, 0.3, 0.2]]])
    spire = SCENE.with_body(1, Body("spire", points, Shape.of(points)))
    with pytest.raises(GoalError, match="fall over"):
        placed(Goal(1, (), (DirectionGoal("top", "down"),)), spire, top=UP)


@pytest.mark.parametrize(
    ("part", "cause"),
    [
        (PositionGoal("xyz", xyz=(2, 0, 0)), "reach"),
        (PositionGoal("xyz", xyz=(0.55, 0, 0)), "no room"),
        (PositionGoal("in", (2,)), "no opening"),
    ],
)
def test_an_impossible_place_is_refused_with_its_cause(part, cause):
    with pytest.raises(GoalError, match=cause):
        placed(Goal(1, (part,)))


@pytest.mark.parametrize(
    "goal",
    [
        Goal(1, (PositionGoal("left", (2,)), PositionGoal("right", (2,)))),
        Goal(1, (PositionGoal("left", (1,)),)),
        Goal(1, (PositionGoal("between", (2, 2)),)),
        Goal(1, (), (DirectionGoal("top", "up"), DirectionGoal("top", "down"))),
    ],
)
def test_contradictions_are_caught_without_a_scene(goal):
    with pytest.raises(GoalError):
        refuse_contradictions(goal)
