"""An arm with five joints, and the SO-101's jaw with one moving finger."""

import numpy as np
import pytest
from support import block, graph_of, oracle_agent

from sofar_agent.errors import InputError, NoGraspError
from sofar_agent.motion.grasping.antipodal import AntipodalGrasper
from sofar_agent.motion.manipulation.no_grasp import no_grasp
from sofar_agent.motion.manipulation.pairing import PairSearch
from sofar_agent.motion.manipulation.placement import Placement
from sofar_agent.motion.robots.descriptions import ArmConfig, EffectorConfig, robot_model
from sofar_agent.motion.robots.kinematics import FIVE_JOINT_TOLERANCE_RAD, LIMIT_MARGIN_RAD, Kinematics
from sofar_agent.sim import factory, truth
from sofar_agent.spatial.poses import UP, invert, make_pose, rotation_angle, spin

LEANING = np.array([0, 0.2, 0, 0.6, 1.6])
"""The tool points ahead and down."""


@pytest.fixture(scope="module")
def kinematics():
    return Kinematics(robot_model(ArmConfig(name="so101"), EffectorConfig(name="so101")))


@pytest.fixture(scope="module")
def search(kinematics):
    """For a small block that is too far away to be taken from straight above."""
    body = block((0.34, 0), (0.03, 0.03, 0.04))
    grasps = AntipodalGrasper().propose(body, kinematics.robot.hand)
    return PairSearch(kinematics, graph_of(body), 1, grasps)


def test_the_plane_tells_how_near_its_limits_a_pose_takes_the_arm(kinematics):
    postures = np.random.default_rng(0).uniform((-1.5, -0.3, -0.3, -1.5, -2), (1.5, 0.5, 0.5, 1, 2), (20, 5))
    poses = np.array([kinematics.tcp_to_world(joints) for joints in postures])
    room = (kinematics.limits[:, 1] - np.abs(postures))[:, 1:4].min(axis=1) - LIMIT_MARGIN_RAD
    assert kinematics.plane.lean_rad(poses) == pytest.approx(0, abs=1e-6)
    margins = kinematics.plane.margin_rad(poses)
    assert np.all((margins > 0) & (margins < room + 1e-6)) and np.isclose(margins, room).sum() > 10
    assert kinematics.plane.margin_rad(make_pose(poses[0, :3, :3], (0.7, 0, 0))) < 0


def test_a_pose_that_points_out_of_the_plane_is_solved_only_once_it_is_turned_into_it(kinematics):
    aside = kinematics.tcp_to_world(LEANING)
    aside[:3, :3] = spin(UP, 0.3) @ aside[:3, :3]
    assert kinematics.solve(aside, LEANING) is None
    assert kinematics.solve(kinematics.plane.snapped(aside[None])[0], LEANING) is not None


def test_a_sideways_line_is_straight_though_the_tool_must_turn(kinematics):
    path = kinematics.line(LEANING, np.array([0, 0.06, 0]))
    places = np.array([kinematics.tcp_to_world(joints)[:3, 3] for joints in path])
    assert places - places[0] == pytest.approx(np.linspace((0, 0, 0), (0, 0.06, 0), len(path)), abs=0.001)


def test_a_placement_is_spun_a_little_so_that_a_leaning_hand_can_let_go(search):
    pair = next(search.pairs([Placement(make_pose(None, (0, 0.045, 0)), 0.0)]))
    release = pair.placement.change @ pair.grasp.tcp_to_world
    miss = invert(release) @ search.kinematics.tcp_to_world(pair.place.joints)
    assert 0.02 < rotation_angle(pair.placement.change) < 0.15
    assert rotation_angle(miss) < FIVE_JOINT_TOLERANCE_RAD and np.linalg.norm(miss[:3, 3]) < 0.001


def test_a_turn_that_is_beyond_the_arm_is_refused_in_those_words(search):
    turn, center = spin(UP, 0.8), np.array([0.34, 0, 0])
    placements = [Placement(make_pose(turn, center - turn @ center), 0.0)]
    assert next(search.pairs(placements), None) is None
    with pytest.raises(NoGraspError, match=r"beyond this arm\. It has five joints"):
        raise no_grasp(search, placements)


def test_the_fixed_finger_stays_put_and_comes_in_just_beside_the_object(kinematics):
    jaw = kinematics.robot.hand
    narrow, wide = (jaw.boxes(jaw.opened(width_m)) for width_m in (0.02, 0.06))
    assert narrow[3] == pytest.approx(wide[3], abs=0.001)
    assert wide[0, 0, 1] - narrow[0, 0, 1] == pytest.approx(0.04)
    assert 0.004 < jaw.aside_m(0.03) - 0.015 - narrow[3, 1, 1] < 0.01


def test_a_scene_that_is_too_large_for_it_is_refused():
    with pytest.raises(InputError, match=r"too large for so101\. Choose desk"):
        factory.arm_robot("so101", "kitchen", seed=0, cameras=(), depth_noise=0, stereo=False)


@pytest.mark.episodes
def test_it_puts_the_apple_in_the_bowl():
    robot = factory.arm_robot("so101", "desk", seed=0, cameras=(), depth_noise=0, stereo=True)
    assert oracle_agent(None, robot=robot).run("Put the apple in the bowl").status == "success"
    end = truth.snapshot(truth.world_of(robot))
    assert np.linalg.norm(end["apple"].shape.center - end["bowl"].shape.center) < 0.03
