"""Poses on the floor. A stance is an array of x, y and yaw, with x ahead and y to the left at a yaw of 0."""

from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from sofar_agent.spatial.poses import Array


def wrapped(angles_rad: ArrayLike) -> Array:
    """The same angles, from -pi up to pi."""
    return (np.asarray(angles_rad) + np.pi) % (2 * np.pi) - np.pi


def heading(yaws_rad: ArrayLike) -> Array:
    """Unit vectors (..., 2)."""
    return np.stack([np.cos(yaws_rad), np.sin(yaws_rad)], axis=-1)


def bearing(offsets: Array) -> Array:
    """The yaw of each of (..., 2) or (..., 3)."""
    return np.arctan2(offsets[..., 1], offsets[..., 0])


def stance_of(pose: Array) -> Array:
    return np.array([pose[0, 3], pose[1, 3], bearing(pose[:2, 0])])


def pose_of(stance: ArrayLike) -> Array:
    x, y, yaw = np.asarray(stance)
    cos, sin = np.cos(yaw), np.sin(yaw)
    return np.array([[cos, -sin, 0, x], [sin, cos, 0, y], [0, 0, 1, 0], [0, 0, 0, 1]])


def apart(one: Array, other: Array) -> tuple[float, float]:
    """In metres and radians."""
    return float(np.hypot(*(one[:2] - other[:2]))), float(abs(wrapped(one[2] - other[2])))


def along(corners: Array, step_m: float, step_rad: float) -> Array:
    """Stances from the first corner to the last, in straight lines and by the shorter turns."""
    stances = [corners[:1]]
    for start, end in pairwise(corners):
        length_m, turn_rad = apart(start, end)
        shares = np.linspace(0, 1, int(max(length_m / step_m, turn_rad / step_rad)) + 2)[1:]
        stances.append(start + np.outer(shares, np.append(end[:2] - start[:2], wrapped(end[2] - start[2]))))
    return np.concatenate(stances)


def facing(outline: Array, side_rad: float, distance_m: float) -> Array:
    """The stance that looks at the middle of one face of some points, from a distance out from that face."""
    out, across = heading([side_rad, side_rad + np.pi / 2])
    reach, spread = outline[:, :2] @ out, outline[:, :2] @ across
    place = out * (reach.max() + distance_m) + across * (spread.min() + spread.max()) / 2
    return np.append(place, wrapped(side_rad + np.pi))
