"""Distances, gaps and sizes of things that were seen, and where one lies from another."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.spatial import KDTree

from sofar_agent.spatial.poses import UP, Array, unit
from sofar_agent.spatial.shapes import Shape
from sofar_agent.spatial.words import Viewer

Along = Literal["left_right", "front_back", "vertical", "level"]
Dimension = Literal["height", "length", "width", "depth", "thickness", "volume"]

AXIS_WORDS = (("right", "left"), ("front", "back"), ("up", "down"))
SECOND_WORD_SHARE = np.tan(np.radians(22.5))
"""Past this share of the largest component, a direction is nearer to a diagonal than to an axis."""
END_SHARE = 0.03
SLENDER, LOW, ABOUT_EQUAL = 3.0, 0.7, 1.25
_TURNS = np.radians(np.arange(180))
_LEVEL_AXES = np.column_stack([np.cos(_TURNS), np.sin(_TURNS)])


@dataclass(frozen=True, eq=False)
class Spot:
    """An object, a part of one, or a single point."""

    points: Array
    center: Array

    @classmethod
    def at(cls, point: Array) -> "Spot":
        return cls(point[None], point)

    def span(self, axis: Array) -> tuple[float, float]:
        along = self.points @ axis
        return float(along.min()), float(along.max())

    def end(self, axis: Array) -> "Spot":
        """Its last points along an axis, such as its top or its left edge."""
        low, high = self.span(axis)
        points = self.points[self.points @ axis >= high - END_SHARE * (high - low)]
        middle = (points.min(axis=0) + points.max(axis=0)) / 2
        return Spot(points, middle + (high - middle @ axis) * axis)


def viewer_axes(viewer: Viewer) -> Array:
    """Right, front (at the viewer) and up, in rows."""
    return np.array([viewer.right, viewer.front, UP])


def own_axes(front: Array) -> Array:
    """The right, front and up of something that faces `front`, in rows."""
    level = unit(front * (1, 1, 0))
    return np.array([np.cross(level, UP), level, UP])


def words_for(local: Array) -> list[str]:
    """A vector of right, front and up in one word, or two for a diagonal, the larger part first."""
    order = np.argsort(-np.abs(local))[:2]
    kept = [axis for axis in order if abs(local[axis]) > SECOND_WORD_SHARE * abs(local[order[0]])]
    return [AXIS_WORDS[axis][int(local[axis] < 0)] for axis in kept]


def _kept_axes(viewer: Viewer, along: Along | None) -> Array:
    rows = {None: [0, 1, 2], "left_right": [0], "front_back": [1], "vertical": [2], "level": [0, 1]}
    return viewer_axes(viewer)[rows[along]]


def distance_m(one: Spot, other: Spot, viewer: Viewer, along: Along | None = None) -> float:
    """From centre to centre."""
    return float(np.linalg.norm(_kept_axes(viewer, along) @ (one.center - other.center)))


def gap_m(one: Spot, other: Spot, viewer: Viewer, along: Along | None = None) -> float:
    """Between the nearest points."""
    axes = _kept_axes(viewer, along)
    if len(axes) == 1:
        (low, high), (other_low, other_high) = one.span(axes[0]), other.span(axes[0])
        return max(0.0, low - other_high, other_low - high)
    return float(KDTree(other.points @ axes.T).query(one.points @ axes.T)[0].min())


def ends_along(start: Array, end: Array, viewer: Viewer, along: Along | None = None) -> Array:
    """(2, 3): the line from a point towards another, with only the components that are measured."""
    axes = _kept_axes(viewer, along)
    return np.array([start, start + (end - start) @ axes.T @ axes])


def gap_ends(one: Spot, other: Spot, viewer: Viewer, along: Along | None = None) -> Array:
    """(2, 3): the line whose length `gap_m` gives."""
    axes = _kept_axes(viewer, along)
    gaps_m, nearest = KDTree(other.points @ axes.T).query(one.points @ axes.T)
    return ends_along(one.points[gaps_m.argmin()], other.points[nearest[gaps_m.argmin()]], viewer, along)


def side_ends(shape: Shape, length_m: float) -> Array:
    """(2, 3): a line through a shape's middle, along the one of its `dimensions` that has this length."""
    narrow = _LEVEL_AXES[np.ptp(shape.vertices[:, :2] @ _LEVEL_AXES.T, axis=0).argmin()]
    axes = np.array([UP, [*narrow, 0.0], [-narrow[1], narrow[0], 0.0]])
    local = shape.vertices @ axes.T
    axis = axes[np.abs(np.ptp(local, axis=0) - length_m).argmin()]
    return (local.min(axis=0) + local.max(axis=0)) / 2 @ axes + np.outer([-0.5, 0.5], length_m * axis)


def dimensions(shape: Shape) -> dict[Dimension, float]:
    """Height is vertical as it stands now. Length and thickness are its longest and shortest side."""
    widths = np.ptp(shape.vertices[:, :2] @ _LEVEL_AXES.T, axis=0)
    # Of the rectangles round a footprint, the one that is narrowest has the sides that people would measure.
    turn = int(np.argmin(widths))
    short, long = float(widths[turn]), float(widths[(turn + 90) % 180])
    height = shape.top - shape.bottom
    # A sofa is as wide as its longer level side, and a knife, which lies, as its shorter one.
    lies = height < LOW * short or (long > SLENDER * short and height < ABOUT_EQUAL * short)
    return {
        "height": height,
        "length": max(long, height),
        "width": short if lies else long,
        "depth": height if lies else short,
        "thickness": min(short, height),
        "volume": short * long * height,
    }


def is_beyond(one: Spot, other: Spot, axis: Array) -> bool:
    """Whether its centre lies clearly on that side: over halfway from the other's centre to its edge."""
    return bool(one.center @ axis > (other.center @ axis + other.span(axis)[1]) / 2)


def is_between(one: Spot, first: Spot, second: Spot) -> bool:
    """Whether it lies along the way from one to the other, and off it by under a quarter of its length."""
    way, offset = second.center - first.center, one.center - first.center
    share = float(offset @ way) / max(float(way @ way), 1e-12)
    return bool(0 < share < 1 and np.linalg.norm(offset - share * way) < np.linalg.norm(way) / 4)
