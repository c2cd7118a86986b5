"""Rounding the corners of a collision-free path, so that the arm need not stop at each."""

from itertools import pairwise

import numpy as np

from sofar_agent.motion.paths.collision import CollisionWorld, PlanningState
from sofar_agent.motion.paths.joint_paths import CLEARANCE_M
from sofar_agent.motion.paths.timing import Trajectory, time_corners, time_curve
from sofar_agent.motion.robots.robot_model import RobotModel
from sofar_agent.spatial.poses import Array

ROUNDED_SHARES = (0.5, 0.2)
"""A corner's curve begins this share of its shorter leg away. The second is for where room is short."""
CURVE_POINTS, SPACING_RAD = 100, 0.04
KEPT_CLEARANCE = 0.9
"""A rounded path must keep this share of the clearance that the planned one had."""


def time_path(robot: RobotModel, world: CollisionWorld, path: Array, state: PlanningState) -> Trajectory:
    """Time a path from `find_path`. It stops at its corners only if there is no room to round them."""
    if len(path) > 2:
        margin_m = KEPT_CLEARANCE * min(world.path_clearance(path, state), CLEARANCE_M)
        for share in ROUNDED_SHARES:
            curve = _rounded(path, share)
            if world.path_clearance(curve, state) >= margin_m > 0:
                return time_curve(robot, curve)
    return time_corners(robot, path)


def _rounded(path: Array, share: float) -> Array:
    """Evenly spaced waypoints along a path whose corners are replaced by parabolas."""
    along = np.linspace(0, 1, CURVE_POINTS)[:, None]
    pieces = [path[:1]]
    for (before, corner), (_, after) in pairwise(pairwise(path)):
        legs = np.array([before, after]) - corner
        lengths = np.linalg.norm(legs, axis=1, keepdims=True) + 1e-12
        inward, outward = share * lengths.min() * legs / lengths
        pieces.append(corner + (1 - along) ** 2 * inward + along**2 * outward)
    points = np.concatenate([*pieces, path[-1:]])
    travel = np.append(0, np.cumsum(np.linalg.norm(np.diff(points, axis=0), axis=1)))
    marks = np.linspace(0, travel[-1], int(travel[-1] / SPACING_RAD) + 2)
    return np.column_stack([np.interp(marks, travel, joint) for joint in points.T])
