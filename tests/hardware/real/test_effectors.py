import numpy as np
import pytest
from hardware.devices import flexiv, leap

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


def test_the_vacuum_stays_on_when_the_cell_is_closed(make_bench):
    bench = make_bench("flexiv")
    bench.hand.insert()
    with bench.open() as robot:
        robot.effector.command(robot.arm.model.hand.closed)
    assert bench.hand.outputs == {flexiv.VALVE: True}
