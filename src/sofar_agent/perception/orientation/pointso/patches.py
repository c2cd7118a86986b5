"""From a cloud to the patches that the network reads. A cloud here is (N, 6): xyz, then colour 0-255."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import cKDTree

from sofar_agent.errors import InputError
from sofar_agent.perception.orientation.pointso.config import PointSOConfig
from sofar_agent.spatial.poses import Array

GREY = 128.0  # Stands in for a missing colour.
MIN_POINTS = 32
MAX_POINTS = 20_000_000


@dataclass(frozen=True, eq=False)
class Patches:
    """One cloud's input to the network, in float32."""

    groups: Array
    """(patches, patch_size, 6), with xyz measured from the patch's centre."""
    centres: Array
    """(patches, 3)."""


def coloured_cloud(points: Array, colors: Array | None = None) -> Array:
    """Checked points and colours as one cloud, without the rows that hold NaN or infinity."""
    points = np.asarray(points)
    if points.ndim != 2 or points.shape[1] != 3 or points.dtype.kind not in "fiu":
        raise InputError(f"Points must be an N×3 array of numbers, not {points.dtype} {points.shape}.")
    if len(points) > MAX_POINTS:
        raise InputError(f"The cloud has {len(points):,} points. Thin it to {MAX_POINTS:,} or fewer.")
    if colors is not None and np.shape(colors) != points.shape:
        raise InputError(f"Colours must have the points' shape, {points.shape}, not {np.shape(colors)}.")
    cloud = np.empty((len(points), 6), dtype=np.result_type(points, np.float32))
    cloud[:, :3] = points
    cloud[:, 3:] = GREY if colors is None else colors
    finite = np.isfinite(cloud)
    if not finite.all():
        cloud = cloud[finite.all(axis=1)]
    if len(cloud) < MIN_POINTS:
        raise InputError(
            f"The cloud has {len(cloud)} finite points, and PointSO needs {MIN_POINTS}. Give a denser one."
        )
    return cloud


def resample(cloud: Array, count: int, rng: np.random.Generator) -> Array:
    """`count` rows in random order, repeated only if there are too few."""
    return cloud[rng.choice(len(cloud), count, replace=len(cloud) < count)]


def normalise(cloud: Array) -> Array:
    """A float32 copy with xyz centred on its mean and scaled into the unit ball. Colour is untouched."""
    xyz = cloud[:, :3].astype(np.float64)
    xyz -= xyz.mean(axis=0)
    radius = np.linalg.norm(xyz, axis=1).max()
    if not np.ptp(xyz, axis=0).any() or not 0 < radius < np.inf:
        raise InputError("The cloud has no measurable size. Give points spread over the object's surface.")
    return np.hstack([xyz / radius, cloud[:, 3:]]).astype(np.float32)


def farthest_points(xyz: Array, count: int) -> Array:
    """Indices of `count` points, from index 0, each the farthest from those before it."""
    axes = np.ascontiguousarray(xyz.T)  # Summing three long rows is far quicker than N short ones.
    chosen = np.zeros(count, dtype=np.intp)
    nearest = np.full(len(xyz), np.inf, dtype=axes.dtype)
    for step in range(1, count):
        offsets = axes - axes[:, chosen[step - 1], None]
        offsets *= offsets
        np.minimum(nearest, offsets.sum(axis=0), out=nearest)
        chosen[step] = nearest.argmax()
    return chosen


def make_patches(cloud: Array, config: PointSOConfig) -> Patches:
    """Farthest-point centres of a normalised cloud, each with its nearest neighbours.

    Sampling starts at index 0, which after `resample` is a random point. For training, use
    `make_patches(normalise(resample(cloud, config.points, rng)), config)`.
    """
    if len(cloud) < config.patch_size:
        raise InputError(f"The cloud has {len(cloud)} points, and a patch needs {config.patch_size}.")
    cloud = np.asarray(cloud, dtype=np.float32)
    xyz = cloud[:, :3]
    centres = xyz[farthest_points(xyz, config.patches)]
    _, neighbours = cKDTree(xyz).query(centres, k=config.patch_size)
    groups = cloud[np.reshape(neighbours, (config.patches, config.patch_size))]
    groups[..., :3] -= centres[:, None]
    return Patches(groups, centres)
