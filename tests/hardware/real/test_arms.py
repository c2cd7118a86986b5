"""What a real arm does when things go wrong. Each case runs on every maker's adapter."""

import threading
import time
from itertools import product

import numpy as np
import pytest
from hardware.devices.benches import ARMS, PATIENT_S
from hardware.devices.plant import eventually
from hardware.devices.ur import UR5E, loopback_listener

from sofar_agent.control.arm import PUSHING_N
from sofar_agent.control.guard import GUARD_N
from sofar_agent.errors import InputError, LimitError, TrackingError
from sofar_agent.hardware.real import franka
from sofar_agent.hardware.real.link import Timeouts
from sofar_agent.motion.paths.timing import Trajectory
from sofar_agent.motion.robots.effectors import LEAP_FLANGE_M
from sofar_agent.motion.robots.kinematics import Kinematics
from sofar_agent.spatial.poses import UP, invert, make_pose, spin

IMPATIENT = Timeouts(read_s=0.15)
FAULTS = [
    *product(ARMS, ["lost", "protective"]),
    *product(["panda", "fr3", "flexiv"], ["hung"]),
    ("ur", "frozen"),
    ("ur", "interrupted"),
    ("fr3", "blocked"),
]


def steady(arm, by_rad, seconds):
    return Trajectory(np.array([0, seconds]), arm.joints() + np.array([[0], [by_rad]]))


def after_targets(plant, count, action):
    """A `keep_going` that acts once, when the move is under way."""
    before, done = len(plant.commands), []

    def keep_going():
        if not done and plant.names()[before:].count("aim") >= count:
            done.append(time.monotonic())
            action()
        return True

    return keep_going


@pytest.fixture(params=ARMS)
def bench(request, make_bench):
    return make_bench(request.param)


def test_opening_and_reading_send_no_command_and_nor_does_a_refused_trajectory(bench):
    robot = bench.open()
    arm, here = robot.arm, robot.arm.joints()
    assert robot.simulation is None and robot.address == bench.content["arm"]["address"]
    bench.plant.force = [1.0, 2.0, -3.0]
    assert eventually(lambda: np.allclose(arm.force(), (1, 2, -3)))
    assert not robot.effector.state().holding
    for trajectory, cause in [
        (steady(arm, 5, 50), "past its limit"),
        (steady(arm, 0.3, 0.1), "top speed"),
        (steady(arm, np.nan, 1), "no number"),
        (Trajectory(np.array([0.0, 1]), np.array([here + 0.1, here])), "from where the arm is"),
        (Trajectory(np.array([0.0, 1]), np.zeros((2, 3))), "joints"),
    ]:
        with pytest.raises(LimitError, match=cause):
            arm.follow(trajectory, lambda: True)
    arm.follow(steady(arm, 0.1, 1), lambda: False)
    arm.stop()
    robot.close()
    assert bench.plant.commands == [] and getattr(bench.hand, "writes", []) == []


@pytest.mark.parametrize(("driver", "fault"), FAULTS)
def test_a_fault_leaves_the_arm_stopped_with_its_grip_and_able_to_go_on(make_bench, driver, fault):
    bench = make_bench(driver)
    plant, robot = bench.plant, bench.open()
    bench.hand.insert()
    hand = robot.arm.model.hand
    robot.effector.command(hand.gripping(0.05) if driver == "ur" else hand.closed)
    start, link = robot.arm.joints(), robot.arm._link

    def fail():
        plant.fault, link.timeouts = fault, IMPATIENT if fault in ("hung", "frozen") else link.timeouts

    with pytest.raises(TrackingError, match="resume the run"):
        robot.arm.follow(steady(robot.arm, 0.8, 0.8), after_targets(plant, 3, fail))
    # A stuck call must not keep the stop from the arm. A Flexiv's two calls share one line.
    assert driver == "flexiv" or not plant.controlled
    plant.mended.set()
    assert eventually(lambda: not plant.controlled)
    assert np.abs(plant.target - start).max() < 0.5

    plant.fault, link.timeouts = None, Timeouts(read_s=PATIENT_S)
    if fault == "lost" or (driver, fault) == ("panda", "hung"):
        robot.close()
        robot = bench.open()
    time.sleep(0.1 * (driver == "ur"))
    assert robot.effector.state().holding
    back = steady(robot.arm, -0.02, 0.02)
    robot.arm.follow(back, lambda: True)
    assert plant.joints == pytest.approx(back.joints[-1], abs=0.002)


def test_a_stop_from_another_thread_arrives_in_100_ms_even_while_keep_going_is_busy(bench):
    plant, arm, delays = bench.plant, bench.open().arm, []

    def stop_and_dawdle():
        threading.Thread(target=arm.stop).start()
        asked = time.monotonic()
        assert eventually(lambda: not plant.controlled)
        # A Franka brakes under its controller, so for it the last target is the stop.
        order = "aim" if bench.content["arm"]["driver"] in ("panda", "fr3") else "release"
        delays.append(max(at for name, at in plant.commands if name == order) - asked)

    # A busy machine may hold up any one thread for longer than that, but not three times running.
    while len(delays) < 3 and min(delays, default=1) > 0.1:
        arm.follow(steady(arm, 0.5, 2), after_targets(plant, 3, stop_and_dawdle))
    assert min(delays) < 0.1
    assert np.abs(plant.joints - arm.model.home).max() < 0.3


def test_an_exception_in_the_caller_stops_the_arm_before_it_is_raised(make_bench):
    def interrupt():
        raise KeyboardInterrupt

    bench = make_bench("flexiv")
    arm = bench.open().arm
    with pytest.raises(KeyboardInterrupt):
        arm.follow(steady(arm, 0.5, 2), after_targets(bench.plant, 3, interrupt))
    assert bench.plant.names()[-1] == "release"


@pytest.mark.parametrize("driver", ["ur", "flexiv"])
def test_a_protective_stop_is_left_for_a_person_to_clear(make_bench, driver):
    bench = make_bench(driver)
    bench.plant.fault = "protective"
    arm = bench.open().arm
    with pytest.raises(TrackingError, match=r"pendant|Elements"):
        arm.follow(steady(arm, 0.1, 1), lambda: True)
    assert bench.plant.commands == []


def test_a_compliant_arm_is_trimmed_onto_its_goal_but_never_pushed_far(make_bench):
    bench = make_bench("panda")
    arm, bench.plant.sag = bench.open().arm, 0.01
    move = steady(arm, 0.05, 0.05)
    arm.follow(move, lambda: True)
    assert arm.joints() == pytest.approx(move.joints[-1], abs=0.001)
    bench.plant.fault, move = "blocked", steady(arm, 0.05, 0.05)
    arm.follow(move, lambda: True)
    assert bench.plant.target == pytest.approx(move.joints[-1] + 0.02)


def test_the_slider_and_the_speed_scaling_of_a_ur_both_slow_the_path(make_bench):
    bench = make_bench("ur")
    bench.server.slider = bench.server.scaling = 0.5
    arm = bench.open().arm
    arm.follow(steady(arm, 0.05, 0.08), lambda: True)
    times = [at for name, at in bench.plant.commands if name == "aim"]
    assert times[-1] - times[0] > 0.3


def test_a_ur_is_modelled_by_its_factory_calibration(make_bench):
    bench = make_bench("ur")
    # As in real calibrations, frames on nearly parallel axes lie far along them.
    errors = [
        [1e-3, -2e-3, 3e-3, 0, 2e-3, 0],
        [1e-3, 2e-3, 0, 0, 0, 0],
        [0, 3, -4, 1, 0, 0],
        [1e-3, 1e-4] * 3,
    ]
    errors[3][5] = 0
    bench.server.calibration = parameters = UR5E + errors
    bench.content["arm"]["base"] = {"position": [0.1, 0, 0.05]}
    kinematics = Kinematics(bench.open().arm.model)
    for joints in np.random.default_rng(0).uniform(-3, 3, (5, 6)):
        flange = make_pose(None, (0.1, 0, 0.05))
        for angle, (theta, a, d, alpha) in zip(joints, parameters.T, strict=True):
            flange = flange @ make_pose(spin(UP, angle + theta), (0, 0, d))
            flange = flange @ make_pose(spin((1, 0, 0), alpha), (a, 0, 0))
        tool = invert(flange) @ kinematics.tcp_to_world(joints)
        assert tool[:3, 3] == pytest.approx((0, 0, LEAP_FLANGE_M), abs=0.0005)
        assert tool[:3, 2] == pytest.approx(UP, abs=1e-6)


def test_a_ur_that_is_not_its_model_is_refused(make_bench):
    bench = make_bench("ur")
    bench.server.calibration = UR5E.copy()
    bench.server.calibration[2, 0] = 0.089
    with pytest.raises(InputError, match="is a UR5e"):
        bench.open()


@pytest.mark.parametrize("driver", ["panda", "fr3"])
def test_a_franka_is_never_driven_past_its_target_and_its_reflex_allows_a_pull(make_bench, driver):
    bench = make_bench(driver)
    plant, arm, leads = bench.plant, bench.open().arm, []
    arm.follow(steady(arm, 0.1, 0.1), lambda: not leads.append(np.abs(plant.lead).max()))
    assert max(leads) == 0 and plant.reflex_n > GUARD_N + PUSHING_N


def test_plans_for_a_panda_keep_clear_of_its_virtual_walls(make_bench):
    ranges = make_bench("panda").open().arm.model.make_spec().compile().jnt_range
    assert ranges[[0, 3, 6], 1] == pytest.approx((2.8973 - 0.12, -0.0698 - 0.09, 2.8973 - 0.035))


@pytest.mark.parametrize(
    ("driver", "version", "advice"),
    [
        ("fr3", 9, "franky for libfranka 0.17.0"),
        ("fr3", 5, "`driver: panda`"),
        ("panda", 10, "`driver: fr3`"),
    ],
)
def test_a_franka_of_another_system_version_names_the_build_for_it(make_bench, driver, version, advice):
    def refuse():
        raise RuntimeError(f"libfranka: Incompatible library version (server version: {version}, library")

    bench = make_bench(driver)
    bench.plant.reach = refuse
    with pytest.raises(InputError, match=advice):
        bench.open()


def test_plans_for_an_fr3_keep_to_its_own_joint_limits(make_bench):
    ranges = make_bench("fr3").open().arm.model.make_spec().compile().jnt_range[:7]
    assert np.all((ranges[:, 0] >= franka.FR3_RANGES[:, 0]) & (ranges[:, 1] <= franka.FR3_RANGES[:, 1]))
    assert ranges[5] == pytest.approx((0.5445, 3.7525))


def test_an_arm_that_cannot_be_reached_is_a_fault_of_the_set_up(bench):
    bench.plant.fault = "lost"
    with pytest.raises(InputError, match=r"Could not connect to the .*Check"):
        bench.open(connect_s=3)


def test_a_controller_that_accepts_and_never_answers_times_out(make_bench):
    bench = make_bench("ur")
    bench.server.close()
    with loopback_listener(), pytest.raises(InputError, match=r"no answer in 0\.3 s"):
        bench.open(connect_s=0.3)


def test_a_model_with_another_number_of_joints_is_refused(make_bench):
    bench = make_bench("panda")
    bench.content["arm"]["name"] = "ur5"
    with pytest.raises(InputError, match=r"7 joints .* and 6 in its model"):
        bench.open()
