"""A cloud reduced to an even, centred sample with normals: what candidates and descriptors are made from."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import cKDTree

from sofar_agent.errors import InputError
from sofar_agent.spatial.poses import Array

MIN_POINTS = 32
MAX_USED_POINTS = 5000
CELLS = 800
"""About how many points describe a surface. Thin objects so get a finer grid than bulky ones."""
NORMAL_NEIGHBOURS = 10
STRAY_GAP = 3.5
"""A point is a stray when its third neighbour is this many times further away than is usual."""
FAR_OFF = 4
"""A point this many times further out than nearly all others belongs to something else."""
LINE_THICKNESS = 1e-4
"""Below this share of its length, a cloud has no width."""
FLAT_THICKNESS = 1e-3


@dataclass(frozen=True, eq=False)
class Surface:
    """In the cloud's principal frame, scaled to radius one, so turning the cloud changes only `to_cloud`."""

    points: Array
    normals: Array
    """Unit vectors whose sign means nothing."""
    roughness: Array
    """0 where the neighbourhood is a plane, up to 1 where it has no normal."""
    tree: cKDTree
    to_cloud: Array
    """Orthogonal (3, 3): `directions @ to_cloud` are in the frame of the cloud."""

    @property
    def trust(self) -> Array:
        """A weight for each normal."""
        return 1 / (1 + (self.roughness / 0.25) ** 2)


def usable_points(points: Array) -> Array:
    """The finite rows of an (N, 3) cloud, or an error that says why it has no shape."""
    cloud = np.asarray(points)
    if cloud.ndim != 2 or cloud.shape[1] != 3 or cloud.dtype.kind not in "fiu":
        raise InputError(f"A cloud must be N×3 numbers, not {cloud.dtype} of shape {cloud.shape}.")
    finite = np.flatnonzero(np.isfinite(cloud).all(axis=1))
    if len(finite) > 4 * MAX_USED_POINTS:
        finite = np.random.default_rng(0).choice(finite, 4 * MAX_USED_POINTS, replace=False)
    cloud = cloud[finite].astype(float)
    distinct = len(np.unique(cloud, axis=0))
    if distinct < MIN_POINTS:
        raise InputError(
            f"The cloud has {distinct} distinct finite points, and a shape needs at least {MIN_POINTS}. "
            "Look from closer, or sample the surface more densely."
        )
    cloud = cloud[near_points(cloud)] - np.median(cloud, axis=0)
    cloud /= np.abs(cloud).max() or 1
    spread = np.linalg.svd(cloud - cloud.mean(axis=0), compute_uv=False)
    if spread[1] <= LINE_THICKNESS * spread[0]:
        raise InputError("The cloud is only a line or a dot. Give one object's surface.")
    return cloud


def near_points(points: Array) -> Array:
    """The indices of the rows that are finite, and not far off from all the rest."""
    finite = np.flatnonzero(np.isfinite(points).all(axis=1))
    cloud = np.asarray(points, float)[finite]
    reach = np.abs(cloud - np.median(cloud, axis=0)).max(axis=1)
    return finite[reach <= FAR_OFF * np.quantile(reach, 0.98)]


def is_flat(cloud: Array) -> bool:
    spread = np.linalg.eigvalsh(np.cov(cloud.T))
    return bool(spread[0] < FLAT_THICKNESS**2 * spread[2])


def sample_surface(points: Array, rng: np.random.Generator) -> Surface:
    """One resampling of a cloud of finite points."""
    if len(points) > MAX_USED_POINTS:
        points = points[rng.choice(len(points), MAX_USED_POINTS, replace=False)]
    points = np.asfortranarray(points)  # Sums down a column are then several times quicker.
    centred = points - points.mean(axis=0)
    frame = _principal_frame(centred)
    cells = _cell_means((frame @ centred.T).T, rng)
    gaps, nearest = _tree(cells).query(cells, k=min(NORMAL_NEIGHBOURS, len(cells)))
    gaps = gaps[:, :4].max(axis=1)
    kept = gaps <= STRAY_GAP * np.median(gaps)
    cells -= cells[kept].mean(axis=0)
    even_frame = _principal_frame(cells[kept])
    cells = cells @ even_frame.T / (np.linalg.norm(cells[kept], axis=1).max() + 1e-30)
    cells, neighbours = cells[kept], cells[nearest[kept]]
    neighbours -= neighbours.mean(axis=1, keepdims=True)
    spreads, axes = np.linalg.eigh(neighbours.transpose(0, 2, 1) @ neighbours)
    roughness = np.sqrt(np.clip(spreads[:, 0] / (spreads[:, 1] + 1e-12), 0, 1))
    return Surface(cells, axes[:, :, 0], roughness, _tree(cells), even_frame @ frame)


def _tree(points: Array) -> cKDTree:
    return cKDTree(points, balanced_tree=False, compact_nodes=False)


def _principal_frame(centred: Array) -> Array:
    """Rows from the longest axis to the shortest, each signed by the cloud's skew to turn with it."""
    axes = np.linalg.eigh(centred.T @ centred)[1].T[::-1]
    along = axes @ centred.T
    return axes * np.where((along * along * along).sum(axis=1) < 0, -1.0, 1.0)[:, None]


def _cell_means(points: Array, rng: np.random.Generator) -> Array:
    """Averaging in a grid evens out density, which cameras vary, and takes off some noise."""
    shift = rng.random(3)
    wanted = max(min(CELLS, len(points) * 0.6), MIN_POINTS)
    cell = np.median(np.linalg.norm(points, axis=1)) / 7 + 1e-9

    def keys() -> Array:
        return np.floor(points / cell + shift) @ np.array([1.0, 2.0**16, 2.0**32])

    for _ in range(3):
        cell *= np.sqrt(np.count_nonzero(np.diff(np.sort(keys()))) / wanted + 1 / wanted)
    index = np.unique(keys(), return_inverse=True)[1]
    sums = np.column_stack([np.bincount(index, column) for column in points.T])
    return sums / np.bincount(index)[:, None]
