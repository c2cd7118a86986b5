"""Angles between arrows, lines and planes, and the turn that makes one thing face another."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from sofar_agent.spatial.clouds import voxel_downsample
from sofar_agent.spatial.poses import UP, Array, angle_between

LONG_RATIO, FLAT_RATIO, BOARD_RATIO = 1.6, 0.3, 0.25
TILTED_RAD = np.radians(20)
STEEP_RAD = np.radians(25)
"""An arrow this near to the vertical has no heading."""
CELLS_ACROSS = 60


@dataclass(frozen=True, eq=False)
class Aim:
    """An arrow has a sense, a line has none, and a plane is given by its normal."""

    form: Literal["arrow", "line", "plane"]
    vectors: Array
    """(K, 3): every equally right unit vector, the best guess first."""

    @property
    def options(self) -> Array:
        return self.vectors if self.form == "arrow" else np.concatenate([self.vectors, -self.vectors])

    @property
    def has_heading(self) -> bool:
        return bool(np.abs(self.vectors @ UP).min() < np.cos(STEEP_RAD))


LEVEL_PLANE = Aim("plane", UP[None])


def principal_axes(points: Array) -> tuple[Array, Array]:
    """Axes in rows and the spread along each, widest first."""
    # Thinned evenly, so that the side nearest to a camera does not count for more.
    even = voxel_downsample(points, max(float(np.ptp(points, axis=0).max()) / CELLS_ACROSS, 1e-6))
    offsets = even - even.mean(axis=0)
    variances, axes = np.linalg.eigh(offsets.T @ offsets / len(offsets))
    return axes.T[::-1], np.sqrt(variances[::-1].clip(min=0))


def long_axis(points: Array) -> Aim | None:
    axes, spread = principal_axes(points)
    return Aim("line", axes[:1]) if spread[0] > LONG_RATIO * spread[1] else None


def flat_face(points: Array) -> Aim | None:
    axes, spread = principal_axes(points)
    return Aim("plane", axes[2:]) if spread[2] < FLAT_RATIO * spread[1] else None


def natural_aim(points: Array) -> Aim | None:
    """What "its angle" means with no part named: a door's plane, a pen's line. None for a lump."""
    face, spread = flat_face(points), principal_axes(points)[1]
    is_board = spread[1] > BOARD_RATIO * spread[0]
    if face is not None and is_board and angle_rad(face, LEVEL_PLANE) > TILTED_RAD:
        return face
    return long_axis(points) or face


def angle_rad(one: Aim, other: Aim) -> float:
    """Up to pi between two arrows, and up to a right angle otherwise. Of like ends, the nearest count."""
    between = [angle_between(a, b) for a in one.options for b in other.options]
    if (one.form == "plane") != (other.form == "plane"):
        return min(abs(np.pi / 2 - angle) for angle in between)
    return min(between)


def turn_rad(aim: Aim, towards: Array) -> float:
    """The least turn about the vertical to any of `towards` (K, 3), counterclockwise as seen from above."""
    level = [v for v in aim.options if abs(v @ UP) < np.cos(STEEP_RAD)]
    turns = [float(np.arctan2(np.cross(v, t) @ UP, v[:2] @ t[:2])) for v in level for t in towards]
    return min(turns, key=abs)
