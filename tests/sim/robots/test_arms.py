"""The cup and the hand hold by limited forces, and do whole tasks."""

from functools import cache

import mujoco
import numpy as np
import pytest
import trimesh
from support import oracle_agent, thing, true_state

from sofar_agent.motion.paths.timing import time_curve
from sofar_agent.motion.robots.descriptions import ArmConfig, EffectorConfig, robot_model
from sofar_agent.motion.robots.kinematics import Kinematics
from sofar_agent.motion.robots.mjcf import menagerie
from sofar_agent.sim import truth
from sofar_agent.sim.object_model import ObjectModel
from sofar_agent.sim.robots.arms import BODIES, named_body, simulated_body
from sofar_agent.sim.scenes import SceneObject
from sofar_agent.spatial.poses import UP, make_pose, spin

SIDE_M, LIFT_M = 0.06, 0.05


@cache
def kinematics_of(name):
    return Kinematics(robot_model(*BODIES[name]))


def with_brick(name, mass_kg, length_m=SIDE_M):
    mesh = trimesh.creation.box((length_m, SIDE_M, SIDE_M))
    model = ObjectModel("brick", (mesh,), (np.array(mesh.vertices),), mass_kg)
    return named_body(name, [SceneObject("brick", model, make_pose(None, (0.5, 0, SIDE_M / 2)))], cameras=())


def grip(robot, aside_m=0.0, short_m=0.0, tilt_rad=0.0):
    """From above: the cup on the brick's top, and the hand about its middle."""
    kinematics, hand, world = kinematics_of(robot.name), robot.arm.model.hand, robot.simulation
    is_cup = robot.name == "panda-suction"
    facing = np.diag([1, -1, -1] if is_cup else [-1, 1, -1]) @ spin((0, 1, 0), tilt_rad)
    pose = make_pose(facing, (0.5 + aside_m, 0, short_m + (SIDE_M if is_cup else 0.035)))
    joints = kinematics.solve(pose, kinematics.robot.home, 100)
    world.data.qpos[: len(joints)] = world.data.ctrl[: len(joints)] = joints
    world.sleep(0.02)
    robot.effector.command(hand.gripping(SIDE_M) if robot.name == "ur5-leap" else hand.closed)
    return robot


def is_lifted(robot):
    kinematics = kinematics_of(robot.name)
    path = kinematics.line(robot.arm.joints(), UP * LIFT_M)
    robot.arm.follow(time_curve(kinematics.robot, path, 0.4), lambda: True)
    for _ in range(40):
        robot.clock.sleep(0.01)
    return height(robot) > 0.8 * LIFT_M and robot.effector.state().holding


def height(robot):
    return truth.snapshot(robot.simulation)["brick"].shape.bottom


@pytest.mark.parametrize("name", ["panda-suction", "ur5-leap", "ur5-robotiq"])
@pytest.mark.parametrize("mass_kg", [0.005, 0.4])
def test_it_lifts_a_brick_with_no_weld_and_lets_it_go(name, mass_kg):
    robot = grip(with_brick(name, mass_kg))
    assert is_lifted(robot) and set(robot.simulation.model.eq_type) <= {int(mujoco.mjtEq.mjEQ_JOINT)}
    robot.effector.command(robot.arm.model.hand.rest)
    robot.clock.sleep(0.3)
    assert height(robot) < 0.002 and not robot.effector.state().holding


@pytest.mark.parametrize(
    ("name", "mass_kg", "aside_m"),
    [("panda-suction", 5, 0), ("panda-suction", 1, 0.1), ("ur5-leap", 2, 0), ("ur5-robotiq", 20, 0)],
    ids=["too heavy for the cup", "far from the middle", "too heavy for the hand", "too heavy for the jaw"],
)
def test_a_bad_pick_drops(name, mass_kg, aside_m):
    robot = grip(with_brick(name, mass_kg, SIDE_M + 2 * aside_m), aside_m)
    assert robot.effector.state().holding
    assert not is_lifted(robot) and height(robot) < 0.002
    assert not robot.effector.state().holding


@pytest.mark.parametrize(
    "miss", [{"aside_m": 0.02}, {"short_m": 0.008}, {"short_m": 0.002, "tilt_rad": 0.35}], ids=str
)
def test_the_cup_does_not_seal_with_its_lip_open(miss):
    robot = grip(with_brick("panda-suction", 0.05), **miss)
    assert not robot.effector.state().holding and not is_lifted(robot)


@pytest.mark.parametrize("name", ["panda-suction", "ur5-leap", "ur5-robotiq"])
def test_a_restored_world_still_holds(name):
    first, second = grip(with_brick(name, 0.2)), with_brick(name, 0.2)
    assert is_lifted(first)
    second.simulation.restore(first.simulation.save())
    assert second.effector.state().holding
    second.clock.sleep(1)
    assert height(second) == pytest.approx(height(first), abs=0.002)


@pytest.mark.parametrize(
    "name",
    [
        "panda-suction",
        "ur5-leap",
        pytest.param("ur5-robotiq", marks=pytest.mark.episodes),
        "an arm by its file",
    ],
)
def test_it_stands_a_bottle_up(name):
    objects = [thing("bottle", 0.48, 0.15, lying=True, z=0.04, yaw=0.5)]
    if name in BODIES:
        robot = named_body(name, objects)
    else:
        path, home = menagerie("universal_robots_ur5e/ur5e.xml"), (2.6, -2.1, 1.6, -1.3, -1.4, 4.2)
        robot = simulated_body(
            ArmConfig(file=path, flange="attachment_site", home=home), EffectorConfig(), objects
        )
    agent = oracle_agent(None, robot=robot)
    assert agent.run("Stand the bottle upright").status == "success"
    bottle = true_state(agent)["bottle"]
    assert bottle.labels("top")[0] @ UP > 0.99 and bottle.touches == {"table"}
