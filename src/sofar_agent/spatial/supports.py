"""Level patches that things rest on, and the bays in which a patch has a ceiling."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import TypeVar

import numpy as np

from sofar_agent.spatial.poses import Array
from sofar_agent.spatial.shapes import Shape

STANDING_M = 0.04
"""One view may show nothing of an object below this height over its support."""
OVERHANG_M = 0.03
"""How far past a support's seen edge an object's centre may seem to lie."""
THINNEST_M = 0.002
FAR_M = 10.0

Corners = tuple[Array, Array]
"""The lowest and the highest corner of a box, along some axes."""


@dataclass(frozen=True, eq=False)
class Bay:
    """The space between a support and its ceiling, as on a shelf or in a microwave. It is an upright box."""

    axes: Array
    """In rows: two level ones, then up."""
    low: Array
    high: Array
    openings: tuple[Array, ...]
    """The level directions in which things come out. Each is along an axis."""

    @property
    def ceiling_z_m(self) -> float:
        return float(self.high[2])

    @property
    def center(self) -> Array:
        return (self.low + self.high) / 2 @ self.axes

    def depths(self, points: Array, opening: Array) -> Array:
        """How far points lie behind an opening; negative before it."""
        return (np.array([self.low, self.high]) @ self.axes @ opening).max() - points @ opening

    def margins(self, points: Array) -> Array:
        """How far points lie from its nearest side, floor or ceiling; negative outside."""
        local = points @ self.axes.T
        return np.minimum(local - self.low, self.high - local).min(axis=-1)

    def wall_margins(self, points: Array) -> Array:
        """How far points lie from its nearest wall. An opening is no wall."""
        local, (low, high) = points @ self.axes.T, self.passage()
        return np.minimum(local - low, high - local)[..., :2].min(axis=-1)

    def passage(self) -> Corners:
        """Its corners, had it no end at its openings."""
        ways = np.rint(np.array(self.openings) @ self.axes.T)
        return self.low - FAR_M * (ways.min(axis=0) < 0), self.high + FAR_M * (ways.max(axis=0) > 0)


@dataclass(frozen=True, eq=False)
class Support:
    """A level patch that things rest on: a floor, a table, a shelf or the bottom of a bin."""

    z_m: float
    outline: Shape | None = None
    """None if it reaches as far as the workspace does."""
    bay: Bay | None = field(default=None, kw_only=True)
    """The space over it, if it has a ceiling and so is reached from the side."""

    def covers(self, points: Array) -> Array:
        """How far points lie inside its outline, seen from above; negative outside."""
        return np.full(points.shape[:-1], np.inf) if self.outline is None else self.outline.covers(points)


S = TypeVar("S", bound=Support)


def support_under(shape: Shape, supports: Sequence[S]) -> S | None:
    """The highest of the supports that lies beneath a shape."""
    below = [
        support
        for support in supports
        if support.z_m < shape.bottom + STANDING_M / 2 and support.covers(shape.center) > -OVERHANG_M
    ]
    return max(below, key=lambda support: support.z_m, default=None)


def box_shape(axes: Array, low: Array, high: Array) -> Shape:
    corners = np.array(list(product(*zip(low, high, strict=True)))) @ axes
    return Shape(corners, corners.mean(axis=0))


def without(box: Corners, hole: Corners) -> list[Corners]:
    """Boxes that together fill what is left of a box once a hole is cut from it."""
    (low, high), pieces = np.array(box), []
    if np.any(hole[0] >= high) or np.any(hole[1] <= low):
        return [box]
    for axis in (2, 1, 0):
        along = np.arange(3) == axis
        pieces += [(low, np.where(along, hole[0], high)), (np.where(along, hole[1], low), high)]
        low, high = (
            np.where(along, np.maximum(low, hole[0]), low),
            np.where(along, np.minimum(high, hole[1]), high),
        )
    return [(first, last) for first, last in pieces if np.all(last - first > THINNEST_M)]
