"""A slide or a hinge, and its estimate from how a panel has moved."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sofar_agent.spatial.poses import Array, angle_between, make_pose, perpendicular, spin, unit

MIN_TURN_RAD = np.radians(0.7)
FLATTEST_ARC_M = 0.9
"""A path that bends less than a circle of this radius is a slide's."""
MIN_PATH_M = 0.004
SAME_AXIS_COS = 0.8
GUESS_M, PLANE_M, GRIP_M = 0.012, 0.0004, 0.003
"""How far off each kind of evidence tends to be. A grip gives and slips."""


@dataclass(frozen=True, eq=False)
class Joint:
    axis: Array
    """A part opens along this, or anticlockwise about it."""
    hinge: Array | None = None
    """A point on the axis. None for a slide."""

    def motion(self, amount: float) -> Array:
        """The change of a part that opens by so many metres or radians."""
        if self.hinge is None:
            return make_pose(None, self.axis * amount)
        turn = spin(self.axis, amount)
        return make_pose(turn, self.hinge - turn @ self.hinge)

    def lever_m(self, point: Array) -> float:
        """How far a point goes for each metre or radian of opening."""
        return 1.0 if self.hinge is None else float(np.linalg.norm(np.cross(self.axis, point - self.hinge)))

    def between(self, before: Array, after: Array) -> float:
        """The opening that takes a point from one place to another."""
        if self.hinge is None:
            return float((after - before) @ self.axis)
        return turn_about(self.axis, before - self.hinge, after - self.hinge)


def turn_about(axis: Array, before: Array, after: Array) -> float:
    """The signed angle from one vector to another, seen along a unit axis."""
    return float(
        np.arctan2(np.cross(before, after) @ axis, before @ after - (before @ axis) * (after @ axis))
    )


@dataclass(frozen=True, eq=False)
class Sighting:
    """A held panel at one moment."""

    normal: Array
    """Outwards, which is the way that it opens."""
    point: Array
    """Anywhere on its face."""
    grip: Array
    """Where the tool is."""


def estimate_joint(guess: Joint, sightings: Sequence[Sighting]) -> Joint:
    """The guess is refined while it explains how the panel has turned, and dropped if it does not."""
    first, last = sightings[0], sightings[-1]
    path_m, turn = float((last.grip - first.grip) @ first.normal), angle_between(first.normal, last.normal)
    if abs(path_m) < MIN_PATH_M and turn < 2 * MIN_TURN_RAD:
        return guess
    if turn < MIN_TURN_RAD or turn < abs(path_m) / FLATTEST_ARC_M:
        if guess.hinge is None or turn < abs(path_m) / guess.lever_m(first.grip) / 2:
            return Joint(unit(first.normal + last.normal))
        return guess
    axis = unit(np.cross(first.normal, last.normal)) * np.sign(path_m)
    if guess.hinge is not None and axis @ guess.axis > SAME_AXIS_COS:
        return _fit_hinge(guess.axis, guess.hinge, sightings)
    foot = first.grip - first.normal * ((first.grip - first.point) @ first.normal)
    return _fit_hinge(axis, foot - np.cross(first.normal, axis) * abs(path_m) / turn, sightings)


def _fit_hinge(axis: Array, near: Array, sightings: Sequence[Sighting]) -> Joint:
    """An axis keeps its distance from the panel's face, and the grip goes round it. Both are linear in it."""
    first, across = sightings[0], perpendicular(axis)
    basis = np.column_stack([across, np.cross(axis, across)])
    rows, values = [np.eye(2) / GUESS_M], [np.zeros(2)]
    for later in sightings[1:]:
        gap_m = (later.point - near) @ later.normal - (first.point - near) @ first.normal
        turn = spin(axis, turn_about(axis, first.normal, later.normal))
        rows += [((later.normal - first.normal) @ basis)[None] / PLANE_M, (np.eye(3) - turn) @ basis / GRIP_M]
        values += [np.array([gap_m / PLANE_M]), (later.grip - near - turn @ (first.grip - near)) / GRIP_M]
    return Joint(axis, near + basis @ np.linalg.lstsq(np.vstack(rows), np.concatenate(values), rcond=None)[0])
