"""What every registered robot must do."""

import numpy as np
import pytest
from support import oracle_agent

from sofar_agent.agent.settings import load_settings
from sofar_agent.agent.wiring import build_robot
from sofar_agent.hardware.sim.panda import simulated_panda
from sofar_agent.motion.kinematics import Kinematics
from sofar_agent.motion.timing import time_corners
from sofar_agent.tools.registry import registered


@pytest.fixture(params=sorted(registered("robot")))
def robot(request):
    with build_robot(load_settings(robot=request.param), print) as robot:
        yield robot


def test_the_arm_follows_a_trajectory_and_halts_when_told(robot):
    model = robot.arm.model
    there = time_corners(model, np.array([model.home, model.home + 0.3]))
    robot.arm.follow(there, lambda: True)
    assert robot.arm.joints() == pytest.approx(model.home + 0.3, abs=0.003)
    halfway = robot.clock.now() + there.duration_s / 2
    robot.arm.follow(time_corners(model, there.joints[[-1, 0]]), lambda: robot.clock.now() < halfway)
    robot.clock.sleep(0.5)
    assert robot.arm.joints() == pytest.approx(model.home + 0.15, abs=0.06)


def test_opening_an_open_gripper_succeeds_and_an_empty_grasp_holds_nothing(robot):
    hand = robot.arm.model.hand
    for _ in range(2):
        robot.effector.command(hand.rest)
        assert robot.effector.state().joints == pytest.approx(hand.rest.joints, abs=0.001)
    robot.effector.command(hand.closed)
    assert not robot.effector.state().holding


def test_cameras_see_the_table_at_its_stated_height(robot):
    point = robot.workspace.center[None] + (0, 0.06, 0)
    assert all(camera.capture().sees(point)[0] for camera in robot.cameras.values())


def test_one_task_runs(robot):
    assert oracle_agent(None, robot=robot).run("Put the apple in the bowl").status == "success"


def test_planner_and_simulator_agree_with_a_raised_base():
    arm = simulated_panda([], cameras=(), base=(0.02, 0, 0.12)).arm
    planned = Kinematics(arm.model).tcp_to_world(arm.joints())
    assert planned == pytest.approx(arm.tcp_to_world(), abs=1e-4)
    assert planned[2, 3] == pytest.approx(
        simulated_panda([], cameras=()).arm.tcp_to_world()[2, 3] + 0.12, abs=1e-3
    )
