"""Slowing the hand where something that no camera showed may stand, so that the guard can stop it in time."""

import numpy as np

from sofar_agent.motion.paths.timing import Trajectory
from sofar_agent.motion.robots.kinematics import Kinematics
from sofar_agent.spatial.poses import Array

LOW_M = 0.28
"""Glasses, bottles and a person's hand are mostly lower than this above the table."""
CAUTIOUS_M_S = 0.15
"""From this speed, an arm that brushes a fixed post is mostly stopped before it presses with 60 N."""
BRAKING_M_S2 = 1.5


def cautious(trajectory: Trajectory, kinematics: Kinematics, outline: Array, floor_z_m: float) -> Trajectory:
    """The same path, on which no point of an outline moves quickly while it is low.

    `outline` is (N, 3) points of the hand and its load, in the tool's frame.
    """
    if len(trajectory.times) < 2:
        return trajectory
    poses = kinematics.tool_poses(trajectory.joints)
    points = outline @ poses[:, :3, :3].transpose(0, 2, 1) + poses[:, None, :3, 3]
    above_m = np.maximum(np.minimum(points[:-1, :, 2], points[1:, :, 2]) - floor_z_m - LOW_M, 0)
    allowed_m_s = np.sqrt(CAUTIOUS_M_S**2 + 2 * BRAKING_M_S2 * above_m)
    least_s = (np.linalg.norm(np.diff(points, axis=0), axis=2) / allowed_m_s).max(axis=1)
    steps_s = np.maximum(np.diff(trajectory.times), least_s)
    return Trajectory(trajectory.times[0] + np.append(0, np.cumsum(steps_s)), trajectory.joints)
