"""Timing a path within the arm's limits of speed and acceleration, by TOPP-RA."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import toppra

from sofar_agent.errors import NoPathError
from sofar_agent.motion.robots.kinematics import Kinematics
from sofar_agent.motion.robots.robot_model import RobotModel
from sofar_agent.spatial.poses import Array

SAMPLE_S = 0.01
SAME_POINT_RAD = 1e-5
SHORTEST_S = 0.04
"""The solver finds no timing for a move that the limits would let pass in an instant."""
GRID_POINTS = 40
APPROACH_SPEED_M_S = 0.12


@dataclass(frozen=True, eq=False)
class Trajectory:
    times: Array
    """(N,) seconds from 0."""
    joints: Array
    """(N, J). It starts and ends at rest."""

    @property
    def duration_s(self) -> float:
        return float(self.times[-1])


def time_corners(robot: RobotModel, path: Array) -> Trajectory:
    """Stop at each waypoint, because rounding a corner would leave the path that was checked."""
    times, joints = [np.zeros(1)], [path[:1]]
    for ends in pairwise(path):
        part = time_curve(robot, np.array(ends))
        if part.duration_s > 0:
            times.append(times[-1][-1] + part.times[1:])
            joints.append(part.joints[1:])
    return Trajectory(np.concatenate(times), np.concatenate(joints))


def time_line(kinematics: Kinematics, path: Array, speed_m_s: float = APPROACH_SPEED_M_S) -> Trajectory:
    """Time a straight move of the tool, given as joint waypoints, at no more than a speed."""
    start, end = (kinematics.tcp_to_world(joints)[:3, 3] for joints in (path[0], path[-1]))
    return time_curve(kinematics.robot, path, float(np.linalg.norm(end - start)) / speed_m_s)


def time_curve(robot: RobotModel, path: Array, at_least_s: float = 0.0) -> Trajectory:
    """Pass smoothly through closely spaced waypoints."""
    if np.ptp(path, axis=0).max() < SAME_POINT_RAD:
        return Trajectory(np.zeros(1), path[-1:])
    curve = toppra.SplineInterpolator(np.linspace(0, 1, len(path)), path)
    length_rad = np.abs(np.diff(path, axis=0)).max() * (len(path) - 1)
    speed = np.minimum(robot.max_speed, length_rad / max(at_least_s, SHORTEST_S))
    bounds = [
        toppra.constraint.JointVelocityConstraint(speed),
        toppra.constraint.JointAccelerationConstraint(robot.max_acceleration),
    ]
    grid = np.linspace(0, 1, GRID_POINTS)
    solver = toppra.algorithm.TOPPRA(bounds, curve, gridpoints=grid, parametrizer="ParametrizeConstAccel")
    timed = solver.compute_trajectory(0, 0)
    if timed is None:
        raise NoPathError("The path cannot be timed within the arm's limits. Try again.")
    times = np.linspace(0, timed.duration, int(timed.duration / SAMPLE_S) + 2)
    return Trajectory(times, timed(times))
