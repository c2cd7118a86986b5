"""What ends any motion: a force that nothing in the plan explains. And what that tells of its cause."""

from collections import deque
from collections.abc import Callable

import numpy as np

from sofar_agent.motion.paths.timing import Trajectory
from sofar_agent.motion.robots.kinematics import Kinematics
from sofar_agent.spatial.poses import UP, Array, unit
from sofar_agent.spatial.shapes import Shape

GRAVITY_M_S2 = 9.81
GUARD_N = 20.0
READINGS, PRESSING_READINGS = 2, 6
"""How many are averaged. What is pushed sticks and slips, so slow moves that press take more."""
TOOL_KG = 1.0
"""About what hangs from a wrist's force sensor when the hand is empty."""
ACCELERATION_STEP_S = 0.06
BACK_OFF_M = 0.05
LEADING_M, OBSTACLE_M = 0.03, 0.03
"""How far behind the hand's foremost point a contact may be, and how far a thing reaches round it."""


def guard(
    read: Callable[[], Array], expected_n: list[Array], limit_n: float, readings: int
) -> Callable[[], bool]:
    """A test to call while the arm moves: whether the force is far from every one that is expected."""
    misses_n = deque([0.0] * readings, readings)

    def is_hit() -> bool:
        misses_n.append(float(np.linalg.norm(read() - np.array(expected_n), axis=1).min()))
        return sum(misses_n) / readings > limit_n

    return is_hit


def inertia_n(trajectory: Trajectory, kinematics: Kinematics, load_kg: float) -> float:
    """The largest force that it takes to speed the tool and its load up or down along a trajectory."""
    times = np.arange(
        -ACCELERATION_STEP_S, trajectory.duration_s + 2 * ACCELERATION_STEP_S, ACCELERATION_STEP_S
    )
    postures = np.column_stack([np.interp(times, trajectory.times, joint) for joint in trajectory.joints.T])
    tool = np.array([kinematics.tcp_to_world(posture)[:3, 3] for posture in postures])
    peak_m_s2 = np.linalg.norm(np.diff(tool, 2, axis=0), axis=1).max() / ACCELERATION_STEP_S**2
    return float((TOOL_KG + load_kg) * peak_m_s2)


def way_back(trajectory: Trajectory, joints: Array, kinematics: Kinematics) -> Array:
    """Waypoints from where the arm has stopped back along a trajectory, for a few centimetres of the tool."""
    reached = int(np.abs(trajectory.joints - joints).max(axis=1).argmin())
    here, path = kinematics.tcp_to_world(joints)[:3, 3], [joints]
    gap_m = 0.0
    for posture in trajectory.joints[:reached][::-1]:
        further_m = float(np.linalg.norm(kinematics.tcp_to_world(posture)[:3, 3] - here))
        if further_m > gap_m + BACK_OFF_M / 5:
            path, gap_m = [*path, posture], further_m
        if gap_m > BACK_OFF_M:
            break
    return np.array(path)


def obstacle_ahead(outline: Array, heading: Array, floor_z_m: float) -> Shape:
    """The space that holds what the hand met: just past the leading points of its outline, down to the floor.

    `outline` is (N, 3) points of the hand and its load at the contact.
    """
    heading = unit(heading)
    ahead_m = outline @ heading
    leading = outline[ahead_m > ahead_m.max() - LEADING_M]
    face = leading - np.outer(leading @ heading - ahead_m.max(), heading)
    corners = np.concatenate([np.eye(3), -np.eye(3)]) * OBSTACLE_M
    block = (face[:, None] + heading * OBSTACLE_M + corners).reshape(-1, 3)
    if heading[2] > 0.5:  # It overhangs, so it does not stand on the floor there.
        return Shape.of(block)
    return Shape.of(np.concatenate([block, block * (1, 1, 0) + UP * floor_z_m]))
