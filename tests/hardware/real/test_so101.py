"""The SO-101's driver, with the real rustypot and emulated servos."""

import json
import threading
import time
from dataclasses import replace

import mujoco
import numpy as np
import pytest
from commands import sofar
from hardware.devices import so101
from hardware.devices.plant import eventually
from support import graph_of

from sofar_agent import Agent
from sofar_agent.control.arm import ArmController
from sofar_agent.control.gate import Gate
from sofar_agent.errors import InputError, TrackingError
from sofar_agent.hardware.cell_file import as_mount, read_cell, shipped_cells
from sofar_agent.memory.run_log import RunLog
from sofar_agent.motion.paths.timing import Trajectory
from sofar_agent.sim import factory, truth

FOLDED = (0, -1.82, 1.69, 1.25)
"""Where a limp arm rests. Its shoulder is past the model's limit."""


def steady(arm, by_rad, seconds):
    return Trajectory(np.array([0, seconds]), arm.joints() + np.outer([0, by_rad], (1, 1, 0, 0, 0)))


def kept_its_torque(servos):
    """Torque was only ever switched on, and nothing was written to permanent memory."""
    return all(
        address > so101.TORQUE or (address, value) == (so101.TORQUE, 1) for address, value, _ in servos.writes
    )


@pytest.fixture
def bench(make_bench):
    return make_bench("so101")


def test_opening_sends_nothing_and_reads_lerobots_angles(bench):
    robot = bench.open()
    assert robot.arm.joints() == pytest.approx(robot.arm.model.home, abs=0.001)
    assert robot.arm.force() is None and not robot.effector.state().holding
    robot.close()
    assert bench.hand.writes == []


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"homing_offset": 7}, "another arm, such as the leader"), ({"range_max": 900}, "through its range")],
)
def test_a_calibration_that_is_not_this_arms_is_refused(bench, change, cause):
    motors = json.loads(bench.hand.calibration.read_text())
    motors["elbow_flex"] |= change
    bench.hand.calibration.write_text(json.dumps(motors))
    with pytest.raises(InputError, match=cause):
        bench.open()


def test_a_sagging_arm_arrives_and_neither_leaps_nor_drops_as_a_move_begins(bench):
    arm, servos = bench.open().arm, bench.hand

    def take_the_weight():
        servos.body.sag_rad[1] = 0.05 * (servos.goals_rad[0] > 0.005)
        return True

    arm.follow(move := steady(arm, 0.04, 0.1), take_the_weight)
    assert arm.joints() == pytest.approx(move.joints[-1], abs=0.003)
    addresses, lowest = [address for address, *_ in servos.writes], []
    assert addresses.index(so101.GOAL) < addresses.index(so101.TORQUE)
    arm.follow(steady(arm, 0.04, 0.1), lambda: not lowest.append(servos.body.joints[1]))
    assert min(lowest) > move.joints[-1, 1] - 0.004


@pytest.mark.parametrize("roll_rad", [0, -1.6])
def test_there_is_a_way_home_from_where_a_limp_arm_rests(bench, roll_rad):
    bench.hand.body.joints = folded = np.array([*FOLDED, roll_rad, 0])
    arm = ArmController(bench.open(), Gate(), RunLog())
    planner = arm.planner(graph_of())
    planner.move_to("home", arm.model.home)
    assert planner.steps[0].trajectory.joints[0] == pytest.approx(folded[:5], abs=0.001)


@pytest.mark.parametrize(
    ("fault", "cause"), [("silence", "Lost the SO-101"), ("heat", "overheating"), ("block", "straining")]
)
def test_a_fault_stops_the_arm_with_its_torque_and_its_grip_and_it_can_go_on(bench, fault, cause):
    robot, servos = bench.open(read_s=0.4), bench.hand
    servos.insert()
    servos.body.joints[5] = 0.2
    robot.effector.command(robot.arm.model.hand.closed)
    assert servos.value(so101.TORQUE_LIMIT)[5] < 10 * servos.value(so101.OVERLOAD, "B")[5]
    servos.body.upper_rad[0] = 0 if fault == "block" else np.inf

    def keep_going():
        if servos.goals_rad[0] > 0.02:
            servos.is_silent, servos.alarms[2] = fault == "silence", 4 * (fault == "heat")
        return True

    move = steady(robot.arm, 0.15, 0.15)
    with pytest.raises(TrackingError, match=cause):
        robot.arm.follow(Trajectory(np.array([0, 0.15, 5]), move.joints[[0, 1, 1]]), keep_going)
    robot.close()
    # A write gets no answer, so the last one may still be on its way.
    assert fault == "silence" or eventually(lambda: abs(servos.goals_rad[0] - servos.body.joints[0]) < 0.085)

    servos.is_silent, servos.alarms[2], servos.body.upper_rad[0] = False, 0, np.inf
    robot = bench.open()
    assert robot.effector.state().holding
    robot.arm.follow(back := steady(robot.arm, -0.02, 0.02), lambda: True)
    assert robot.arm.joints() == pytest.approx(back.joints[-1], abs=0.003)
    assert kept_its_torque(servos)


def test_a_stop_from_another_thread_ends_the_goals_within_100_ms(bench):
    arm, servos, delays = bench.open().arm, bench.hand, []

    def stop():
        eventually(lambda: len(servos.writes) > before + 30)
        delays.append(-time.monotonic())
        arm.stop()

    # A busy machine may hold up any one thread for longer than that, but not three times running.
    while len(delays) < 3 and min(delays, default=1) > 0.1:
        before = len(servos.writes)
        threading.Thread(target=stop).start()
        arm.follow(steady(arm, 0.5, 3), lambda: True)
        delays[-1] += servos.writes[-1][2]
    assert min(delays) < 0.1


def test_a_new_cell_finds_lerobots_calibration(tmp_path, monkeypatch):
    (folder := tmp_path / "robots/so_follower").mkdir(parents=True)
    (folder / "mine.json").touch()
    monkeypatch.setenv("HF_LEROBOT_CALIBRATION", str(tmp_path))
    sofar(f"cell new so101 {tmp_path}/arm.yaml --address {tmp_path}/device")
    assert read_cell(tmp_path / "arm.yaml").arm.calibration == folder / "mine.json"


@pytest.mark.episodes
def test_the_demo_sentence_through_the_driver_in_real_time(bench):
    simulated = factory.arm_robot("so101", "desk", seed=0, cameras=(), depth_noise=0, stereo=True)
    body = bench.hand.body = so101.SimulatedJoints(simulated)

    class Camera:
        def __init__(self, actual):
            self._actual, self.camera_to_tcp, self.sensor = actual, actual.camera_to_tcp, actual.sensor

        def capture(self, width=None):
            with body.turn:
                return self._actual.capture(width)

    cameras = {name: Camera(camera) for name, camera in simulated.cameras.items()}
    # A housing that the cell does not know of would be taken for an object.
    housing = as_mount(cameras["wrist"].camera_to_tcp).model_dump()
    bench.content["effector"] = {"name": "so101", "camera": housing}
    robot = replace(bench.open(), cameras=cameras, workspace=simulated.workspace)
    with Agent(robot=robot, approve=lambda motion: True) as agent:
        result = agent.run("Stand the bottle upright to the left of the mug")
    assert result.status == "success", result.message
    with body.turn:
        end = truth.watch(body.world, 1)
    offset = end["bottle"].shape.center - end["mug"].shape.center
    assert end["bottle"].mesh_to_world[2, 2] > 0.99 and offset[1] < -abs(offset[0])
    assert kept_its_torque(bench.hand)


@pytest.mark.episodes
def test_go_home_unfolds_a_limp_arm_within_the_shipped_limits(bench):
    simulated = factory.arm_robot("so101", "desk", seed=0, cameras=["front"], depth_noise=0, stereo=True)
    world, body = truth.world_of(simulated), bench.hand.body
    body.joints = np.array([*FOLDED, 0, -0.1])

    class Camera:
        camera_to_tcp = None

        def capture(self, width=None):
            world.data.qpos[:6] = body.joints
            mujoco.mj_kinematics(world.model, world.data)
            return simulated.cameras["front"].capture(width)

    shipped = read_cell(shipped_cells()["so101"])
    bench.content |= shipped.model_dump(include={"limits", "workspace"})
    with Agent(
        robot=replace(bench.open(), cameras={"front": Camera()}), approve=lambda motion: True
    ) as agent:
        result = agent.run("Go home")
        assert result.status == "success", result.message
        assert body.joints[:5] == pytest.approx(agent.robot.arm.model.home, abs=0.003)
