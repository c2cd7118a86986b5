"""Point clouds, (N, 3) in metres: thinning, clustering, boxes and registration."""

import numpy as np
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components
from scipy.spatial import cKDTree

from sofar_agent.spatial.poses import Array, make_pose, transform
from sofar_agent.spatial.rotation import kabsch


def voxel_indices(points: Array, voxel_m: float) -> Array:
    """The index of the first point in each occupied voxel, in their original order."""
    if len(points) == 0:
        return np.zeros(0, dtype=int)
    by_axis = np.ascontiguousarray(points.T)
    cells = ((by_axis - by_axis.min(axis=1, keepdims=True)) / voxel_m).astype(np.int64)
    keys = np.ravel_multi_index(tuple(cells), tuple(cells.max(axis=1) + 1))
    return np.sort(np.unique(keys, return_index=True)[1])


def voxel_downsample(points: Array, voxel_m: float) -> Array:
    return points[voxel_indices(points, voxel_m)]


def at_most(points: Array, count: int) -> Array:
    """An even, repeatable subset."""
    if len(points) <= count:
        return points
    return points[np.random.default_rng(0).choice(len(points), count, replace=False)]


def quick_tree(points: Array) -> cKDTree:
    """A tree for finding neighbours. An unbalanced one is quicker to build, and as quick to search."""
    return cKDTree(points, balanced_tree=False)


def clusters(points: Array, link_m: float) -> list[Array]:
    """Indices of the groups that chains of steps up to `link_m` connect, largest first."""
    if len(points) == 0:
        return []
    pairs = quick_tree(points).query_pairs(link_m, output_type="ndarray")
    links = coo_matrix((np.ones(len(pairs), bool), tuple(pairs.T)), shape=(len(points),) * 2)
    _, labels = connected_components(links, directed=False)
    groups = np.split(np.argsort(labels, kind="stable"), np.cumsum(np.bincount(labels))[:-1])
    return sorted(groups, key=len, reverse=True)


def distances(points: Array, others: Array, limit_m: float = np.inf) -> Array:
    """From each of `points` to the nearest of `others`; infinite past `limit_m`."""
    return quick_tree(others).query(points, distance_upper_bound=limit_m)[0]


def local_axes(points: Array, at: Array, neighbours: int = 16) -> Array:
    """Principal axes of the surface around each of `at`, (K, 3, 3) in columns. The first is its normal."""
    _, nearest = quick_tree(points).query(at, k=min(neighbours, len(points)))
    patches = points[nearest] - points[nearest].mean(axis=1, keepdims=True)
    return np.linalg.eigh(patches.transpose(0, 2, 1) @ patches)[1]


def register(
    source: Array, target: Array, guess: Array, iterations: int = 20, reach_m: float = 0.003
) -> Array:
    """Refine `source_to_target` by trimmed ICP. Matches within `reach_m` always count."""
    tree, sample, pose = cKDTree(target), at_most(source, 600), guess
    for _ in range(iterations):
        moved = transform(pose, sample)
        gaps, nearest = tree.query(moved)
        # Points far from their match lie on sides that the target does not show.
        keep = gaps <= max(1.5 * np.median(gaps), reach_m)
        ours, theirs = moved[keep], target[nearest[keep]]
        rotation = kabsch(ours - ours.mean(axis=0), theirs - theirs.mean(axis=0))
        pose = make_pose(rotation, theirs.mean(axis=0) - rotation @ ours.mean(axis=0)) @ pose
    return pose
