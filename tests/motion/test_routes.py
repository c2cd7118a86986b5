from functools import reduce

import numpy as np
import pytest
from support import block, graph_of

from sofar_agent.motion.grasping.antipodal import AntipodalGrasper
from sofar_agent.motion.manipulation.pushers import find_pushers
from sofar_agent.motion.manipulation.pushes import Push
from sofar_agent.motion.manipulation.routes import Job, find_route
from sofar_agent.motion.manipulation.tips import Tip
from sofar_agent.motion.robots.kinematics import Kinematics
from sofar_agent.motion.robots.panda import panda_model
from sofar_agent.perception.tabletop.footprints import slide_between
from sofar_agent.spatial.directions import Direction
from sofar_agent.spatial.goals import DirectionGoal, Goal, PositionGoal
from sofar_agent.spatial.poses import UP, angle_between, make_pose, spin, transform
from sofar_agent.spatial.scene_graph import Body
from sofar_agent.spatial.shapes import COMPASS, Shape

KINEMATICS = Kinematics(panda_model())
WIDE = (0.15, 0.11, 0.045)
ALONG = np.array([1.0, 0.0, 0.0])


def route_for(goal, *bodies, **means):
    job = Job(KINEMATICS, AntipodalGrasper(), goal, bodies[0].shape.center, **means)
    return find_route(job, graph_of(*bodies), {"tip": Direction(ALONG, 1.0, True)})


def to(x, y):
    return Goal(1, (PositionGoal("xyz", xyz=(x, y, 0.0)),))


def whole_change(route):
    return reduce(lambda before, maneuver: maneuver.change @ before, route.maneuvers, np.eye(4))


def test_pushes_go_round_a_neighbour_to_the_place():
    tin, post = block((0.5, -0.2), WIDE), block((0.5, 0.0), (0.03, 0.03, 0.05))
    route = route_for(to(0.5, 0.2), tin, post)
    assert all(isinstance(maneuver, Push) for maneuver in route.maneuvers)
    assert transform(whole_change(route), tin.shape.center)[:2] == pytest.approx((0.5, 0.2), abs=0.02)
    shape = tin.shape
    for push in route.maneuvers:
        tools = [KINEMATICS.tcp_to_world(joints) for joints in push.path.stroke[1:]]
        assert all(shape.moved(tool @ np.linalg.inv(tools[0])).gap(post.shape) > 0.005 for tool in tools)
        shape = shape.moved(push.change)


def test_pushes_turn_an_object_about_where_it_lies():
    tin, wanted = block((0.5, 0.0), WIDE), (0.0, 1.0, 0.0)
    goal = Goal(1, to(0.5, 0.0).position, (DirectionGoal("tip", "vector", vector=wanted),))
    change = whole_change(route_for(goal, tin, may_turn=False))
    assert angle_between(change[:3, :3] @ ALONG, wanted) < np.radians(10)
    assert np.linalg.norm(transform(change, tin.shape.center) - tin.shape.center) < 0.025


@pytest.mark.parametrize("radius_m", [0.042, 0.053, 0.08])
def test_a_round_tin_can_be_pushed_from_any_side(radius_m):
    ring = np.column_stack([np.cos(np.arange(120) / 19.1), np.sin(np.arange(120) / 19.1)]) * radius_m
    points = np.array([(0.5 + x, y, z) for x, y in ring for z in np.linspace(0, 0.1, 26)])
    pushers = find_pushers(Body("tin", points, Shape.of(points)), KINEMATICS.robot.hand, 0.0)
    assert (COMPASS @ np.array([pusher.heading[:2] for pusher in pushers]).T).max(axis=1).min() > 0.95


def test_nothing_is_pushed_through_a_fence():
    fence = block((0.5, 0.0), (0.75, 0.02, 0.03))
    assert route_for(to(0.5, 0.2), block((0.5, -0.2), WIDE), fence, may_turn=False) is None


def test_a_wide_box_is_tipped_onto_its_end_only_if_it_may_be_turned():
    box, goal = block((0.5, 0.0), WIDE), Goal(1, directions=(DirectionGoal("tip", "up"),))
    route = route_for(goal, box)
    assert isinstance(route.maneuvers[0], Tip)
    assert whole_change(route)[:3, :3] @ ALONG == pytest.approx(UP, abs=0.05)
    assert route_for(goal, box, may_turn=False) is None


def test_a_footprint_shows_how_far_it_has_turned():
    points = block((0.5, 0.0), WIDE).points
    change = make_pose(spin(UP, 0.4), (0.05, -0.2, 0.0))
    assert transform(slide_between(points, transform(change, points)), points) == pytest.approx(
        transform(change, points), abs=0.003
    )
