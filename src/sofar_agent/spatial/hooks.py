"""Pegs that things hang from, and the loops that they hang by, from points alone."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy import ndimage, sparse
from scipy.spatial import cKDTree

from sofar_agent.spatial.clouds import clusters, voxel_downsample
from sofar_agent.spatial.poses import UP, Array, perpendicular, unit
from sofar_agent.spatial.scene_graph import Body
from sofar_agent.spatial.shapes import COMPASS

VOXEL_M, AROUND_M = 0.004, 0.025
SLENDER_M = 0.0052
"""Within `AROUND_M`, a rod's points spread less than this across it. Those at a board's edge spread more."""
LEAST_HEIGHT_M, LEAST_LENGTH_M = 0.1, 0.02
SLOPES_RAD = np.radians([-8, 60])
"""A load slides off a peg that points down more, and does not go on to one that points up more."""
PIXEL_M, LEAST_HOLE_M = 0.0015, 0.006
RING_M, THICKEST_M = 0.01, 0.035
"""A hole with a longer bore is a gap in what was seen, or one that no peg would pass."""
OFF_CENTRE = 0.45
"""A loop lies at least this share of the way from its object's centre to the outline."""


@dataclass(frozen=True, eq=False)
class Peg:
    tip: Array
    axis: Array
    """From its root to its tip."""
    length_m: float
    radius_m: float

    def gaps(self, points: Array) -> Array:
        """How far points lie from its middle line."""
        along_m = np.clip((points - self.tip) @ self.axis, -self.length_m, 0)
        return np.linalg.norm(points - self.tip - np.outer(along_m, self.axis), axis=1)


@dataclass(frozen=True, eq=False)
class Loop:
    """A hole right through an object, such as a mug's handle leaves."""

    center: Array
    axis: Array
    """Through it, either way."""
    radius_m: float
    """Of the largest circle that fits in it."""


@lru_cache(maxsize=4)
def find_pegs(holder: Body) -> list[Peg]:
    """The slender rods that stand out from an object, with one end free."""
    points = voxel_downsample(holder.points, VOXEL_M)
    points = points[points[:, 2] > holder.shape.bottom + LEAST_HEIGHT_M - AROUND_M]
    slender = points[_spreads_across(points) < SLENDER_M] if len(points) else points
    pegs = [_peg(slender[group], points) for group in clusters(slender, 2.5 * VOXEL_M) if len(group) > 10]
    return [peg for peg in pegs if peg is not None and peg.tip[2] > holder.shape.bottom + LEAST_HEIGHT_M]


def find_loop(body: Body) -> Loop | None:
    """The widest hole that shows in an object's outline, from any level direction or from above."""
    ways = [*np.column_stack([COMPASS[:24], np.zeros(24)]), UP]
    loops = [loop for way in ways if (loop := _hole(body, way)) is not None]
    if not loops:
        return None
    widest = max(loops, key=lambda loop: loop.radius_m)
    # A hole looks as wide from several directions, and the true one is in the middle of those.
    same = [
        loop.axis * np.sign(loop.axis @ widest.axis)
        for loop in loops
        if np.linalg.norm(loop.center - widest.center) < widest.radius_m
        and abs(loop.axis @ widest.axis) > 0.6
    ]
    return _hole(body, unit(np.mean(same, axis=0))) or widest


def _spreads_across(points: Array) -> Array:
    """For each point, the second largest standard deviation of the points around it."""
    first, second = cKDTree(points).query_pairs(AROUND_M, output_type="ndarray").T
    links = sparse.coo_matrix((np.ones(len(first)), (first, second)), shape=(len(points),) * 2).tocsr()
    links = links + links.T + sparse.identity(len(points))
    counts = links @ np.ones((len(points), 1))
    means = links @ points / counts
    squares = links @ np.einsum("ni,nj->nij", points, points).reshape(-1, 9) / counts
    variances = np.linalg.eigvalsh(squares.reshape(-1, 3, 3) - np.einsum("ni,nj->nij", means, means))
    return np.sqrt(np.maximum(variances[:, 1], 0))


def _peg(rod: Array, points: Array) -> Peg | None:
    middle, axis = rod.mean(axis=0), np.linalg.eigh(np.cov(rod.T))[1][:, 2]
    length_m = float(np.ptp(rod @ axis))
    ends = [middle + way * ((rod - middle) @ way).max() for way in (axis, -axis)]
    crowds = [
        np.sum(((points - end) @ way > VOXEL_M) & (np.linalg.norm(points - end, axis=1) < 1.5 * AROUND_M))
        for end, way in zip(ends, (axis, -axis), strict=True)
    ]
    tip, axis = (ends[0], axis) if crowds[0] < crowds[1] else (ends[1], -axis)
    is_free = min(crowds) < 4 < max(crowds)
    if length_m < LEAST_LENGTH_M or not is_free or not SLOPES_RAD[0] < np.arcsin(axis[2]) < SLOPES_RAD[1]:
        return None
    side = unit(np.cross(UP, axis))
    across = np.array([side, np.cross(axis, side)])
    low, high = np.quantile((rod - tip) @ across.T, [0.03, 0.97], axis=0)
    radius_m = float(high[0] - low[0]) / 2
    # Cameras see its upper side, so its middle line lies a radius below that.
    tip = tip + np.array([(low[0] + high[0]) / 2, high[1] - radius_m]) @ across
    return Peg(tip, axis, length_m + AROUND_M, radius_m)


def _hole(body: Body, way: Array) -> Loop | None:
    """The widest hole in an object's silhouette along one direction."""
    first = perpendicular(way)
    across = np.array([first, np.cross(way, first)])
    flat = body.points @ across.T
    corner = flat.min(axis=0) - 3 * PIXEL_M
    pixels = np.rint((flat - corner) / PIXEL_M).astype(int)
    filled = np.zeros(pixels.max(axis=0) + 4, bool)
    filled[tuple(pixels.T)] = True
    walls = ndimage.binary_dilation(filled, iterations=2)
    radii_m = ndimage.distance_transform_edt(~filled) * PIXEL_M * (ndimage.binary_fill_holes(walls) & ~walls)
    if radii_m.max() < LEAST_HOLE_M:
        return None
    labels = ndimage.label(radii_m > radii_m.max() - PIXEL_M / 2)[0]
    middle = corner + np.argwhere(labels == labels.flat[radii_m.argmax()]).mean(axis=0) * PIXEL_M
    outward = middle - across @ body.shape.center
    if np.linalg.norm(outward) < OFF_CENTRE * body.shape.extent(unit(outward) @ across):
        return None  # It is wall that no camera saw.
    # The inner side of the ring is the object's body, so only the outer side tells where its plane is.
    is_ring = (np.linalg.norm(flat - middle, axis=1) < radii_m.max() + 2 * RING_M) & (
        (flat - middle) @ outward > 0
    )
    near_m, far_m = np.quantile(body.points[is_ring] @ way, [0.05, 0.95])
    if far_m - near_m > THICKEST_M:
        return None
    return Loop(middle @ across + way * (near_m + far_m) / 2, way, float(radii_m.max()))
