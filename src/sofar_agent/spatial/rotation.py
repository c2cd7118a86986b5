"""The rotation that turns an object's directions to their targets."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from sofar_agent.errors import GoalError
from sofar_agent.spatial.poses import Array, angle_between, perpendicular, spin, unit

# Predicted directions carry a few degrees of error, so pairs this near one line fix no spin about it.
COLLINEAR_RAD = np.radians(15)
CONTRADICTION_RAD = np.radians(20)


@dataclass(frozen=True, eq=False)
class Alignment:
    rotation: Array
    free_axis: Array | None
    """Any further spin about this axis serves equally well. None when the pairs fix the rotation."""
    error_rad: float
    """The worst pair's angle from its target."""


def kabsch(sources: Array, targets: Array) -> Array:
    """The proper rotation R that minimises the sum of |R s - t|^2 over rows."""
    left, _, right = np.linalg.svd(targets.T @ sources)
    return left @ np.diag([1.0, 1.0, np.linalg.det(left @ right)]) @ right


def shortest_rotation(source: ArrayLike, target: ArrayLike) -> Array:
    """The smallest turn that takes one direction to another, a half turn included."""
    start, end = unit(source), unit(target)
    axis = np.cross(start, end)
    return spin(axis if np.linalg.norm(axis) > 1e-9 else perpendicular(start), angle_between(start, end))


def align(sources: ArrayLike, targets: ArrayLike, tolerance_rad: float = CONTRADICTION_RAD) -> Alignment:
    """The least rotation that meets every pair of (K, 3) directions. Raises GoalError if none does."""
    try:
        starts, ends = unit(sources).reshape(-1, 3), unit(targets).reshape(-1, 3)
    except ValueError as error:
        raise GoalError(f"Cannot solve for a rotation: {error}.") from error
    if _collinear(starts) or _collinear(ends):
        signs = np.where(starts @ starts[0] < 0, -1.0, 1.0)
        # Pairs that cancel are contradictory; keeping the first lets the check below say so.
        total = signs @ ends
        free_axis = unit(total) if np.linalg.norm(total) > 1e-6 else ends[0]
        rotation = shortest_rotation(signs @ starts, free_axis)
    else:
        rotation, free_axis = kabsch(starts, ends), None
    error_rad = max(angle_between(rotation @ start, end) for start, end in zip(starts, ends, strict=True))
    if error_rad > tolerance_rad:
        raise GoalError(
            f"These directions contradict each other: the best rotation misses one by "
            f"{np.degrees(error_rad):.0f} degrees. Ask for fewer directions, or for ones that fit together."
        )
    return Alignment(rotation, free_axis, error_rad)


def _collinear(vectors: Array) -> bool:
    return bool(np.all(np.abs(vectors @ vectors[0]) > np.cos(COLLINEAR_RAD)))
