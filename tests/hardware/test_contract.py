"""What every robot must do, simulated or real. The real ones run on the stand-ins in `devices/`."""

from contextlib import contextmanager

import numpy as np
import pytest
from hardware.devices.benches import Bench
from hardware.devices.realsense import has_realsense
from support import oracle_agent

from sofar_agent.agent.settings import load_settings
from sofar_agent.agent.wiring import build_robot
from sofar_agent.hardware.cell_file import shipped_cells
from sofar_agent.motion.paths.timing import time_corners
from sofar_agent.motion.robots.kinematics import Kinematics
from sofar_agent.sim.robots.panda import simulated_panda
from sofar_agent.spatial.poses import invert

SIMULATED_ARMS = ("panda", "panda-suction", "ur5-leap", "ur5-robotiq", "so101", "own-arm")
REAL_ARMS = ("panda", "fr3", "ur", "ur urcap", "flexiv", "so101", "ros2")
BASES = ("go2", "real go2", "real ros2 base")


@contextmanager
def opened(name, folder):
    if name.startswith("real "):
        with pytest.MonkeyPatch.context() as patch, Bench(name.removeprefix("real "), folder, patch) as bench:
            if cameras := name == "real ros2" or (name == "real panda" and has_realsense()):
                bench.film(simulated_panda([]))
            yield bench.open(cameras)
    else:
        chosen = str(shipped_cells()[name]) if name == "own-arm" else name
        (scene := folder / "scene.yaml").write_text(
            "objects: [{id: a, kind: can, position: [0.4, -0.3, 0.1]}]"
        )
        with build_robot(load_settings(robot=chosen, scene=scene), print) as robot:
            yield robot


@pytest.fixture(scope="module", params=[*SIMULATED_ARMS, *(f"real {driver}" for driver in REAL_ARMS)])
def robot(request, tmp_path_factory):
    with opened(request.param, tmp_path_factory.mktemp("bench")) as robot:
        yield robot


@pytest.fixture(params=BASES)
def walker(request, tmp_path):
    with opened(request.param, tmp_path) as robot:
        yield robot


def by(arm, step_rad):
    """Wrist joints only, so that the arm stays clear of the table whatever came before."""
    count = arm.model.joint_count
    wrist = np.arange(count) > (3 if count == 5 else 2)
    return time_corners(arm.model, arm.joints() + np.outer([0, step_rad], wrist))


def test_the_arm_follows_a_trajectory(robot):
    there, asked = by(robot.arm, 0.05), []
    robot.arm.follow(there, lambda: not asked.append(robot.clock.now()))
    assert robot.arm.joints() == pytest.approx(there.joints[-1], abs=0.003)
    assert len(asked) >= 5
    force = robot.arm.force()
    assert force is None if robot.arm.model.name == "so101" else np.isfinite(force).sum() == 3


@pytest.mark.parametrize("by_stop", [False, True])
def test_the_arm_halts_when_told_and_stays_there(robot, by_stop):
    arm = robot.arm
    move = by(arm, 0.5 if by_stop else -0.5)

    def keep_going():
        early = np.abs(arm.joints() - move.joints[0]).max() < 0.02
        if by_stop and not early:
            arm.stop()
        return early or by_stop

    arm.follow(move, keep_going)
    halted = arm.joints()
    assert 0.01 < np.abs(halted - move.joints[0]).max() < 0.3
    robot.clock.sleep(0.1)
    assert arm.joints() == pytest.approx(halted, abs=0.005)


def test_opening_an_open_effector_succeeds_and_an_empty_grip_holds_nothing(robot):
    hand = robot.arm.model.hand
    for _ in range(2):
        robot.effector.command(hand.rest)
        assert robot.effector.state().joints == pytest.approx(hand.rest.joints, abs=0.002, rel=0.03)
        assert not robot.effector.state().holding
    robot.effector.command(hand.closed)
    assert not robot.effector.state().holding


def test_a_base_goes_the_way_that_it_is_driven_and_then_stands(walker):
    base, clock = walker.base, walker.clock
    for axis, velocity in enumerate(0.3 * np.eye(3)):
        before = base.base_to_world()
        for _ in range(4):
            base.drive(*velocity)
            clock.sleep(0.05)
        base.drive(0, 0, 0)
        clock.sleep(0.1 if walker.simulation is None else 1)
        change = invert(before) @ base.base_to_world()
        moved = np.array([*change[:2, 3], np.arctan2(change[1, 0], change[0, 0])])
        assert moved[axis] > 0.03 and moved[axis] > 3 * np.abs(np.delete(moved, axis)).max()
    before = base.base_to_world()
    clock.sleep(0.1)
    assert base.base_to_world() == pytest.approx(before, abs=0.003)


@pytest.mark.parametrize("robot", [*SIMULATED_ARMS, "real panda", "real ros2"], indirect=True)
def test_cameras_see_the_table_at_its_stated_height(robot):
    if not robot.cameras:
        pytest.skip("pyrealsense2 is absent")
    arm, point = robot.arm, robot.workspace.center[None] + (0, 0.06, 0)
    arm.follow(time_corners(arm.model, np.array([arm.joints(), arm.model.home])), lambda: True)
    for key, camera in robot.cameras.items():
        frame = camera.capture(320)
        assert frame.camera == key and frame.sees(point)[0] and frame.color.dtype == np.uint8
        if camera.camera_to_tcp is not None:
            tool = Kinematics(arm.model).tcp_to_world(arm.joints())
            assert frame.camera_to_world == pytest.approx(tool @ camera.camera_to_tcp, abs=1e-3)


def test_one_task_runs():
    with build_robot(load_settings(sensors="ideal"), print) as robot:
        assert oracle_agent(None, robot=robot).run("Put the apple in the bowl").status == "success"


def test_planner_and_simulator_agree_with_a_raised_base():
    arm = simulated_panda([], cameras=(), base=(0.02, 0, 0.12)).arm
    planned = Kinematics(arm.model).tcp_to_world(arm.joints())
    assert planned == pytest.approx(arm.tcp_to_world(), abs=1e-4)
    assert planned[2, 3] == pytest.approx(
        simulated_panda([], cameras=()).arm.tcp_to_world()[2, 3] + 0.12, abs=1e-3
    )
