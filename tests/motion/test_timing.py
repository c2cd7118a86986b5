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
