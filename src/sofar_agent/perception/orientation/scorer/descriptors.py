"""What an object looks like along each candidate axis, in numbers that do not change with spin about it."""

from dataclasses import dataclass

import numpy as np

from sofar_agent.perception.orientation.scorer.candidates import (
    MAX_AXES,
    SOURCES,
    cross_axes,
    mirror_gaps,
    propose_axes,
)
from sofar_agent.perception.orientation.scorer.surface import Surface, sample_surface
from sofar_agent.spatial.poses import Array

SLICE_EDGES = np.array([0.03, 0.08, 0.15, 0.23, 0.31, 0.4, 0.5, 0.6, 0.69, 0.77, 0.85, 0.92, 0.97])
"""Shares of the object's length. Slices are thinner at the ends, where tips, rims and caps are."""
SLICES = len(SLICE_EDGES) + 1
RINGS = 6
SLICE_FEATURES = RINGS + 20
"""The last one, the slope of the wall, changes sign when the axis is reversed."""
AXIS_FEATURES = len(SOURCES) + 12
FEATURES = SLICES * SLICE_FEATURES + AXIS_FEATURES

_SLICE_OF_PERCENT = np.searchsorted(SLICE_EDGES, (np.arange(101) + 0.5) / 100)


@dataclass(frozen=True, eq=False)
class Described:
    axes: Array
    """(MAX_AXES, 3), in the cloud's frame, and zero past the last candidate."""
    features: Array
    """(MAX_AXES, FEATURES): the slices from the axis's negative end to its positive one, then the whole."""


def describe(points: Array, rng: np.random.Generator) -> Described:
    """Candidate axes and their descriptors, from one resampling of a cloud of finite points."""
    surface = sample_surface(points, rng)
    candidates = propose_axes(surface)
    features = np.hstack([*_profiles(surface, candidates.axes), candidates.support])
    padding = ((0, MAX_AXES - len(features)), (0, 0))
    axes = candidates.axes @ surface.to_cloud
    return Described(np.pad(axes, padding), np.pad(features.astype(np.float32), padding))


def reversal() -> tuple[Array, Array]:
    """`features[..., order] * signs` describes the opposite direction."""
    slices = np.arange(SLICES * SLICE_FEATURES).reshape(SLICES, SLICE_FEATURES)
    order = np.concatenate([slices[::-1].ravel(), np.arange(slices.size, FEATURES)])
    signs = np.ones(FEATURES, np.float32)
    signs[slices[:, -1]] = -1
    return order, signs


def _profiles(surface: Surface, axes: Array) -> tuple[Array, Array]:
    frames = np.stack([*cross_axes(surface.points, axes), axes])
    x, y, z = frames @ surface.points.T
    normals = frames @ surface.normals.T
    length, wide, narrow = np.ptp(z, axis=1), np.ptp(x, axis=1), np.ptp(y, axis=1)
    # Centring on the outline, not on the points, makes a half-seen object look more like a whole one.
    x = x - (x.min(axis=1) + wide / 2)[:, None]
    y = y - (y.min(axis=1) + narrow / 2)[:, None]
    reach = np.sqrt((x * x + y * y).max(axis=1)) + 1e-6
    percent = (z - z.min(axis=1, keepdims=True)) / (length[:, None] + 1e-6) * 100
    slices = _Slices(_SLICE_OF_PERCENT[percent.astype(int)])
    profile = _slice_features(slices, x / reach[:, None], y / reach[:, None], normals, surface.roughness)
    gaps = mirror_gaps(surface, axes)
    whole = [
        *(length / 2, wide / 2, narrow / 2, reach),
        *(np.log(extent + 0.02) / 3 for extent in (length, narrow)),
        z.std(axis=1) * 2,
        gaps.mean(axis=1) * 6,
        (gaps < 0.06).mean(axis=1),
        (np.abs(normals[2]) > 0.985).mean(axis=1) ** 0.5,
        (np.abs(normals[2]) < 0.1).mean(axis=1),
        np.full(len(axes), np.median(surface.roughness) * 2),
    ]
    return profile.reshape(len(axes), -1), np.column_stack(whole)


class _Slices:
    """Sums and extremes of (A, N) values over the points in each slice of each axis."""

    def __init__(self, slice_of_point: Array) -> None:
        self.index = slice_of_point + SLICES * np.arange(len(slice_of_point))[:, None]
        self.size = SLICES * len(slice_of_point)
        self.counts = np.bincount(self.index.ravel(), minlength=self.size)

    def mean(self, values: Array) -> Array:
        return np.bincount(self.index.ravel(), values.ravel(), self.size) / np.maximum(self.counts, 1)

    def most(self, values: Array) -> Array:
        result = np.full(self.size, -np.inf)
        np.maximum.at(result, self.index.ravel(), values.ravel())
        return np.where(self.counts > 0, result, 0)


def _slice_features(slices: _Slices, x: Array, y: Array, normals: Array, roughness: Array) -> Array:
    points = x.shape[1]
    ring = np.minimum((np.sqrt(x * x + y * y) * RINGS).astype(int), RINGS - 1)
    rings = np.bincount((slices.index * RINGS + ring).ravel(), minlength=slices.size * RINGS)
    right, left, up, down = (slices.most(values) for values in (x, -x, y, -y))
    middle_x, middle_y = (right - left) / 2, (up - down) / 2
    x, y = x - middle_x[slices.index], y - middle_y[slices.index]
    radius = np.sqrt(x * x + y * y) + 1e-9
    outer = slices.most(radius) + 0.02
    mean_radius = slices.mean(radius)
    cos, sin = x / radius, y / radius
    cos2, sin2 = cos * cos - sin * sin, 2 * cos * sin
    outward = normals[0] * cos + normals[1] * sin
    facing = np.abs(normals[2])
    columns = [
        np.sqrt(slices.counts / points) * 2,
        *((right + left) / 2, (up + down) / 2, np.abs(middle_x), np.abs(middle_y)),
        outer,
        -slices.most(-radius) / outer,
        mean_radius / outer,
        np.sqrt(np.maximum(slices.mean(radius * radius) - mean_radius**2, 0)) / outer * 2,
        np.hypot(slices.mean(cos), slices.mean(sin)),
        np.hypot(slices.mean(cos2), slices.mean(sin2)),
        np.hypot(slices.mean(cos2 * cos2 - sin2 * sin2), slices.mean(2 * cos2 * sin2)),
        np.sqrt(slices.mean(np.abs(x) < 0.3 * ((right + left) / 2)[slices.index])),
        *(slices.mean(facing), slices.mean(facing > 0.94), slices.mean(facing < 0.2)),
        slices.mean(np.abs(normals[1] * cos - normals[0] * sin)),
        slices.mean(np.abs(normals[1])),
        slices.mean(np.broadcast_to(roughness, x.shape)) * 2,
        slices.mean(outward * normals[2]) * 2,
    ]
    return np.column_stack([np.sqrt(rings.reshape(-1, RINGS) / points) * 3, *columns])
