"""A ROS 2 robot behind the mock bridge, when things go wrong. test_contract.py has it when they go well."""

import threading
import time

import numpy as np
import pytest
from hardware.devices import ros_robot
from hardware.devices.plant import eventually

from sofar_agent.errors import InputError, TrackingError
from sofar_agent.hardware.real.link import Timeouts
from sofar_agent.hardware.ros import arm as ros_arm
from sofar_agent.hardware.ros.rosbridge import bridge_url
from sofar_agent.motion.paths.timing import Trajectory
from sofar_agent.spatial.camera import Frame, Intrinsics


@pytest.fixture
def bench(make_bench):
    return make_bench("ros2")


def steady(arm, by_rad, seconds):
    return Trajectory(np.array([0, seconds]), arm.joints() + np.array([[0], [by_rad]]))


def once_moving(plant, action):
    """A `keep_going` that acts once, when the controller has begun."""
    done = []

    def keep_going():
        if plant.controlled and not done:
            done.append(action())
        return True

    return keep_going


def test_reading_sends_no_command_and_force_is_turned_into_the_world(bench):
    bench.plant.force = np.array([1.0, 2.0, -3.0])
    with bench.open() as robot:
        assert robot.arm.joints() == pytest.approx(robot.arm.model.home)
        assert robot.arm.force() == pytest.approx((1, 2, -3))
        robot.arm.follow(steady(robot.arm, 0.1, 1), lambda: False)
    assert bench.bridge.commands == []


def test_a_stop_reaches_the_controller_in_100_ms_even_while_keep_going_is_busy(bench):
    plant, arm, delays = bench.plant, bench.open().arm, []

    def stop_and_dawdle():
        asked = time.monotonic()
        threading.Thread(target=arm.stop).start()
        assert eventually(lambda: not plant.controlled)
        delays.append(plant.commands[-1][1] - asked)

    # A busy machine may hold up any one thread for longer than that, but not three times running.
    while len(delays) < 3 and min(delays, default=1) > 0.1:
        arm.follow(steady(arm, 0.3, 3), once_moving(plant, stop_and_dawdle))
    assert min(delays) < 0.1


def test_a_stop_that_overtakes_its_goal_is_repeated(bench):
    arm, bench.node.accepting_s = bench.open().arm, 0.15
    arm.follow(steady(arm, 0.5, 2), lambda: not bench.bridge.commands)
    assert not bench.plant.controlled and np.abs(bench.plant.joints - arm.model.home).max() < 0.2


@pytest.mark.parametrize(
    ("fault", "cause"),
    [("dropped", "connection ended"), ("silent", "has been silent"), ("protective", "path tolerance")],
)
def test_a_fault_leaves_the_arm_stopped_with_its_grip_and_able_to_go_on(bench, fault, cause):
    plant, bridge, robot = bench.plant, bench.bridge, bench.open()
    arm, link = robot.arm, robot.arm._state.link
    bench.hand.insert()
    robot.effector.command(arm.model.hand.closed)
    patient = link.timeouts

    def fail():
        plant.fault, bridge.is_silent = fault, fault == "silent"
        link.timeouts = Timeouts(read_s=0.2) if fault == "silent" else patient
        if fault == "dropped":
            bridge.drop()

    with pytest.raises(TrackingError, match=f"{cause}.*resume the run"):
        arm.follow(steady(arm, 0.8, 0.8 if fault == "protective" else 3), once_moving(plant, fail))
    assert eventually(lambda: not plant.controlled, 0.5)
    assert np.abs(plant.joints - arm.model.home).max() < 0.4

    plant.fault, bridge.is_silent, link.timeouts = None, False, patient
    assert robot.effector.state().holding
    arm.follow(back := steady(arm, -0.02, 0.02), lambda: True)
    assert plant.joints == pytest.approx(back.joints[-1], abs=0.002)
    robot.close()
    assert bench.open().effector.state().holding


def test_an_arm_that_cannot_be_told_to_stop_is_said_to_go_on(bench, monkeypatch):
    monkeypatch.setattr(ros_arm, "BRAKING_S", 0.1)
    arm = bench.open().arm
    with pytest.raises(TrackingError, match="could not be told to stop"):
        arm.follow(steady(arm, 0.1, 1), once_moving(bench.plant, bench.bridge.close))


def test_a_goal_that_is_rejected_or_moves_nothing_ends_the_move(bench, monkeypatch):
    monkeypatch.setattr(ros_arm, "STALLED_S", 0.15)
    arm = bench.open().arm
    for bench.plant.fault, cause in (
        ("protective", "goal was rejected"),
        ("blocked", "does not move the arm"),
    ):
        with pytest.raises(TrackingError, match=cause):
            arm.follow(steady(arm, 0.1, 2), lambda: True)
    assert eventually(lambda: not bench.plant.controlled, 0.5)


def test_the_goal_is_cancelled_if_this_process_is_killed(bench):
    arm = bench.open().arm
    with pytest.raises(TrackingError, match="did not finish the move"):
        # All that the child sees of a kill is that its input ends.
        arm.follow(
            steady(arm, 0.8, 8), once_moving(bench.plant, lambda: arm._will._child.process.stdin.close())
        )
    assert not bench.plant.controlled


@pytest.mark.parametrize(
    ("part", "keys", "cause"),
    [
        ("arm", {"joints": [f"panda_joint{n}" for n in range(1, 8)]}, "nothing of panda_joint1.*joint7"),
        ("arm", {"joints": ["joint1"]}, "has 1 names"),
        ("arm", {"wrench": "/none"}, "Nothing is published on /none"),
        ("effector", {"joint": None}, "effector's `joint` blank"),
    ],
)
def test_a_cell_that_does_not_fit_the_robot_is_refused(bench, part, keys, cause):
    bench.content[part] |= keys
    with pytest.raises(InputError, match=cause):
        bench.open(connect_s=0.3)


def test_a_bridge_that_is_not_there_or_speaks_nonsense_is_named(bench):
    arm = bench.open().arm
    for client in list(bench.bridge._clients):
        client.send("<html>")
    assert eventually(lambda: "cannot be read" in (arm._state.fault or ""))
    bench.bridge.close()
    with pytest.raises(InputError, match=r"Could not connect to the arm at ws://127.*ros2 launch"):
        bench.open(connect_s=0.3)


def test_an_address_is_a_host_or_a_websockets_url():
    assert bridge_url("robot.invalid") == bridge_url("ws://robot.invalid:9090/") == "ws://robot.invalid:9090"
    for address in ("http://robot.invalid", "ws://", "robot.invalid:port", "ws://me:secret@robot.invalid"):
        with pytest.raises(InputError, match="no address of a rosbridge"):
            bridge_url(address)


def test_a_camera_gives_a_picture_from_after_it_was_asked_and_names_a_silent_topic(bench):
    shade, lens = [0], Intrinsics(320, 240, 300.0, 300.0, 159.5, 119.5)

    def capture():
        return Frame("", np.full((240, 320, 3), shade[0], np.uint8), np.ones((240, 320)), lens, np.eye(4))

    topics = ros_robot.add_camera(bench.bridge, "eye", capture)
    bench.content["cameras"] = {"eye": {"mount": "fixed", "topics": topics, "pose": {}}}
    camera = bench.open(cameras=True).cameras["eye"]
    shade[0] = 99
    bench.bridge.drop()
    assert eventually(lambda: camera._bridge.fault)
    assert camera.capture().color.min() == 99
    del bench.bridge.topics[topics["depth"]]
    with pytest.raises(InputError, match=f"nothing comes on {topics['depth']}"):
        bench.open(cameras=True, connect_s=0.4)


def test_a_cup_is_worked_through_a_service(bench):
    valve = []
    bench.bridge.services["/vacuum"] = lambda request: {"success": not valve.append(request["data"])}
    bench.bridge.topics["/sealed"] = "std_msgs/msg/Bool", 0.01, lambda: {"data": valve[-1:] == [True]}
    bench.content["effector"] = {"kind": "suction", "service": "/vacuum", "sealed_topic": "/sealed"}
    robot = bench.open()
    assert not robot.effector.state().holding
    robot.effector.command(robot.arm.model.hand.closed)
    assert robot.effector.state().holding and valve == [True]


@pytest.mark.parametrize("fault", ["dropped", "silent", "unsteered", "killed"])
def test_a_fault_leaves_a_base_standing(make_bench, fault):
    bench = make_bench("ros2 base")
    bench.content["base"]["stamped"] = stamped = fault == "dropped"
    node, base = ros_robot.Base(bench.bridge, stamped), bench.open().base
    base.drive(0.3, 0, 0)
    assert eventually(lambda: node.velocity.any())
    if fault == "killed":
        base._closed.set()
        base._will._child.process.stdin.close()
    elif fault == "dropped":
        bench.bridge.drop()
    else:
        bench.bridge.is_silent, base._link.timeouts = fault == "silent", Timeouts(read_s=0.2)
    if fault in ("dropped", "silent"):
        with pytest.raises(TrackingError, match="resume the run"):
            eventually(lambda: base.drive(0.3, 0, 0))
    assert eventually(lambda: not node.velocity.any(), 4)
