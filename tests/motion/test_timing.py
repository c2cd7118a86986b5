import numpy as np
import pytest

from sofar_agent.motion.paths.timing import time_curve
from sofar_agent.motion.robots.panda import panda_model


@pytest.mark.parametrize("waypoints", [2, 6])
def test_a_move_of_any_length_is_timed_within_the_limits(waypoints):
    robot, rng = panda_model(), np.random.default_rng(0)
    for length_rad in np.geomspace(3e-5, 1, 40):
        path = robot.home + np.linspace(0, length_rad, waypoints)[:, None] * rng.uniform(-1, 1, 7)
        move = time_curve(robot, path)
        assert move.joints[-1] == pytest.approx(path[-1], abs=1e-5)
        assert np.all(
            1.01 * robot.max_speed >= np.abs(np.diff(move.joints, axis=0).T / np.diff(move.times)).T
        )


def test_a_straight_move_takes_as_long_as_its_slowest_joint_needs():
    robot = panda_model()
    move = time_curve(robot, np.array([robot.home, robot.home + 2 * np.eye(7)[0]]))
    speed, acceleration = robot.max_speed[0], robot.max_acceleration[0]
    assert move.duration_s == pytest.approx(2 / speed + speed / acceleration, rel=0.01)


def test_a_curve_keeps_within_the_accelerations_and_uses_them():
    robot, angles = panda_model(), np.linspace(0, 2 * np.pi, 30)
    path = robot.home + 0.1 * np.sin(angles[:, None] + np.arange(7))
    move = time_curve(robot, path)
    shares = np.abs(np.diff(move.joints, 2, axis=0)) / move.times[1] ** 2 / robot.max_acceleration
    assert shares.max() < 1.02 and np.median(shares.max(axis=1)) > 0.9
