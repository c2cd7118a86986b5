import numpy as np
import pytest
from hardware.devices import leap

from sofar_agent.errors import InputError, LimitError, TrackingError
from sofar_agent.hardware.real.leap import RANGES, RealLeapHand
from sofar_agent.hardware.real.link import Link, Timeouts
from sofar_agent.motion.robots.descriptions import EffectorConfig
from sofar_agent.motion.robots.hands import EffectorCommand

PATIENT = Timeouts(read_s=5)


@pytest.fixture
def hand():
    return EffectorConfig(kind="leap").build().hand


@pytest.fixture
def motors(hand):
    motors = leap.Motors(hand)
    yield motors
    motors.close()


@pytest.fixture
def connect(hand, motors):
    made = []

    def connect(timeouts=PATIENT, port=motors.port, current_ma=350):
        made.append(RealLeapHand(Link("the LEAP Hand", timeouts), port, hand, current_ma))
        return made[-1]

    yield connect
    for device in made:
        device.close()


def test_leap_joints_reach_the_right_motors_in_the_right_units(hand, motors, connect):
    joints = np.array(hand.rest.joints)
    joints[:2] = joints[0] + 0.1, -0.2
    device = connect()
    device.command(EffectorCommand(tuple(joints)))
    # Motor 0 turns the index finger sideways, and the model lists that joint second.
    assert motors.value(leap.GOAL)[:2] == [2048 - 130, round(2048 + joints[0] * 651.9)]
    assert motors.value(leap.MODE, "B") == [5] * 16 and motors.value(102, "H") == [350] * 16
    assert motors.value(84, "H")[:5] == [450, 600, 600, 600, 450]
    assert device.state().joints == pytest.approx(joints, abs=0.001)


def test_every_shape_that_the_planner_gives_the_leap_is_within_the_motors_limits(hand):
    shapes = [make(width).joints for make in (hand.opened, hand.gripping) for width in (0, 0.04, 0.095)]
    assert np.all((shapes >= RANGES[:, 0]) & (shapes <= RANGES[:, 1]))


def test_a_leap_keeps_its_grip_through_a_restart_and_takes_a_new_current(hand, motors, connect):
    motors.insert()
    first = connect()
    first.command(hand.gripping(0.05))
    first.close()
    motors.writes.clear()
    second = connect(current_ma=200)
    assert second.state().holding
    second.command(hand.gripping(0.05))
    assert set(motors.writes) == {leap.GOAL, 102} and motors.value(102, "H") == [200] * 16


def test_a_leap_refuses_bad_targets_and_names_a_motor_that_fails(hand, motors, connect):
    device = connect()
    for joints in ((0.0,) * 15, (3.0,) * 16, (np.nan,) * 16):
        with pytest.raises(LimitError):
            device.command(EffectorCommand(joints))
    motors.tables[6][leap.ERROR] = 0x20
    with pytest.raises(TrackingError, match=r"Motor 6 .* shut down"):
        device.command(hand.closed)
    motors.silent.add(9)
    device._link.timeouts = Timeouts(read_s=0.2)
    with pytest.raises(TrackingError, match="Lost the LEAP Hand"):
        device.command(hand.closed)
    assert motors.writes == []


def test_a_leap_that_is_not_there_is_a_fault_of_the_set_up(motors, connect, tmp_path):
    with pytest.raises(InputError, match="Check the port"):
        connect(port=str(tmp_path / "ttyUSB0"))
    motors.silent.add(0)
    with pytest.raises(InputError, match="motor 0 does not answer"):
        connect(Timeouts(read_s=0.05))


@pytest.mark.parametrize("driver", ["panda", "fr3"])
def test_the_franka_hand_homes_only_when_it_must_and_grips_only_once(make_bench, driver):
    bench = make_bench(driver)
    bench.hand.max_width = 0.0
    robot = bench.open()
    jaw = robot.arm.model.hand
    with pytest.raises(LimitError):
        robot.effector.command(EffectorCommand((0.05, 0.05)))
    bench.hand.insert()
    for _ in range(2):
        robot.effector.command(jaw.closed)
    assert bench.plant.names() == ["homing", "fingers"]
    assert robot.effector.state().holding and robot.effector.state().joints == (0.02, 0.02)
    with pytest.raises(TrackingError, match="stopped at 40 mm"):
        robot.effector.command(jaw.opened(0.01))


@pytest.mark.parametrize("name", ["flexiv", "ur valve", "fr3 coil"])
def test_the_vacuum_stays_on_when_the_cell_is_closed(make_bench, name):
    bench = make_bench(name)
    bench.hand.insert()
    with bench.open() as robot:
        assert not robot.effector.state().holding
        robot.effector.command(robot.arm.model.hand.closed)
        assert robot.effector.state().holding
    assert bench.hand.outputs == {bench.content["effector"]["valve_output"]: True}


def test_a_cup_without_a_switch_still_holds_after_a_restart(make_bench, monkeypatch):
    monkeypatch.setattr("sofar_agent.hardware.real.suction.SEALING_S", 0)
    bench = make_bench("fr3 coil")
    del bench.content["effector"]["sealed_input"]
    with bench.open() as robot:
        robot.effector.command(robot.arm.model.hand.closed)
    assert bench.open().effector.state().holding


@pytest.fixture(params=["urcap", "serial", "rs485"])
def robotiq_bench(request, make_bench, monkeypatch):
    monkeypatch.setattr("sofar_agent.hardware.real.robotiq.PERIOD_S", 0.005)
    bench = make_bench(f"fr3 {request.param}")
    bench.content["effector"]["driver"] = "robotiq-urcap" if request.param == "urcap" else "robotiq-modbus"
    return bench


def test_a_robotiq_is_activated_only_when_it_must_be_and_keeps_its_grip_through_a_restart(robotiq_bench):
    bench, gripper = robotiq_bench, robotiq_bench.hand
    bench.content["effector"]["force_n"] = 63
    with bench.open() as robot:
        jaw = robot.arm.model.hand
        assert not robot.effector.state().holding and gripper.writes == []
        robot.effector.command(jaw.opened(0.06))
        assert jaw.width_m(robot.effector.state().joints) == pytest.approx(0.06, abs=0.001)
        gripper.insert()
        robot.effector.command(jaw.closed)
        assert gripper.values["FOR"] == 51
    gripper.writes.clear()
    effector = bench.open().effector
    effector.command(jaw.closed)
    assert effector.state().holding and gripper.writes == []
    with pytest.raises(TrackingError, match="stopped at 44 mm"):
        effector.command(jaw.opened(0.01))


def test_a_robotiq_names_its_fault_and_is_lost_when_it_falls_silent(robotiq_bench):
    robot, gripper = robotiq_bench.open(read_s=0.3), robotiq_bench.hand
    with pytest.raises(LimitError):
        robot.effector.command(EffectorCommand((0.02, 0.02)))
    gripper.values["FLT"] = 8
    with pytest.raises(TrackingError, match="too hot"):
        robot.effector.command(robot.arm.model.hand.closed)
    gripper.is_silent = True
    with pytest.raises(TrackingError, match="Lost the Robotiq"):
        robot.effector.command(robot.arm.model.hand.closed)
    assert gripper.writes == []
