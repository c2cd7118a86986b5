"""`Solid`: a body of voxels, and how a camera would see it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import ndimage

from sofar_agent.spatial.camera import Frame
from sofar_agent.spatial.poses import Array, invert, transform
from sofar_agent.spatial.shapes import Shape

VOXEL_M = 0.002
TETRAHEDRON = np.array([(1, 1, 1), (1, -1, -1), (-1, 1, -1), (-1, -1, 1)])
"""Four of a cube's corners, so that even one voxel has a volume."""
NEAREST_M = 0.03
FLAT_M = 0.005
"""What is no higher than this is a mark on the table, or a shadow."""


@dataclass(frozen=True, eq=False)
class Solid:
    filled: Array
    """(X, Y, Z) booleans. The lowest layer lies on the table."""
    corner: Array
    """The lowest corner of that grid, in the world."""

    @cached_property
    def centers(self) -> Array:
        """(N, 3): the middle of each voxel."""
        return self._centers(self.filled)

    @cached_property
    def surface(self) -> Array:
        """(N, 3): those of the outer voxels."""
        return self._centers(self.filled & ~ndimage.binary_erosion(self.filled))

    @cached_property
    def shape(self) -> Shape:
        return _hull_of(self.surface)

    @property
    def is_flat(self) -> bool:
        return bool(self.surface[:, 2].max() - self.corner[2] < FLAT_M)

    def blocks(self, side_m: float) -> list[Shape]:
        """Its parts over a grid of about this size. Unlike `shape`, they leave its gaps free."""
        low, size = self.surface.min(axis=0)[:2], np.ptp(self.surface, axis=0)[:2] + VOXEL_M
        counts = np.ceil(size / side_m)
        cells = np.floor((self.surface[:, :2] - low) / size * counts) @ (counts[1], 1)
        return [_hull_of(self.surface[cells == cell]) for cell in np.unique(cells)]

    def moved(self, change: Array) -> "Solid":
        """After a rigid change in the world, on the same table."""
        surface = transform(change, self.surface)
        corner = np.append(surface[:, :2].min(axis=0) - VOXEL_M, self.corner[2])
        counts = np.maximum(np.ceil((surface.max(axis=0) - corner) / VOXEL_M).astype(int) + 1, 1)
        centers = corner + (np.argwhere(np.ones(counts, bool)) + 0.5) * VOXEL_M
        before = (transform(invert(change), centers) - self.corner) / VOXEL_M - 0.5
        filled = ndimage.map_coordinates(self.filled, before.T, order=0, mode="grid-constant")
        return Solid(filled.reshape(counts), corner)

    def cut_at(self, z_m: float) -> "Solid":
        """Without what lies above a height."""
        layers = max(1, int(np.ceil((z_m - self.corner[2]) / VOXEL_M)))
        return Solid(self.filled[:, :, :layers], self.corner)

    def depth_in(self, frame: Frame) -> Array:
        """(H, W): its depth in a frame's pixels, and infinity beside it."""
        depth = np.full(frame.depth.shape, np.inf, np.float32)
        rows, columns, depths, _ = pixels_of(self.surface, frame)
        if not len(depths):
            return depth
        np.minimum.at(depth, (rows, columns), depths.astype(np.float32))
        # Each voxel is drawn as a square that is wide enough to leave no gaps, and the steps are smoothed.
        size = 2 * int(0.6 * VOXEL_M * frame.intrinsics.fx / np.quantile(depths, 0.1) + 0.5) + 1
        window = np.s_[
            max(rows.min() - size, 0) : rows.max() + size, max(columns.min() - size, 0) : columns.max() + size
        ]
        nearest = ndimage.minimum_filter(depth[window], size)
        shows = np.isfinite(nearest)
        share = ndimage.uniform_filter(shows.astype(np.float32), size)
        smooth = ndimage.uniform_filter(np.where(shows, nearest, 0), size) / np.maximum(share, 1e-6)
        nearest = np.where(np.abs(smooth - nearest) < VOXEL_M, smooth, nearest)
        depth[window] = nearest + VOXEL_M / 2
        return depth

    def _centers(self, voxels: Array) -> Array:
        return self.corner + (np.argwhere(voxels) + 0.5) * VOXEL_M


def _hull_of(centers: Array) -> Shape:
    return Shape.of((centers[:, None] + VOXEL_M / 2 * TETRAHEDRON).reshape(-1, 3))


def pixels_of(points: Array, frame: Frame) -> tuple[Array, Array, Array, Array]:
    """The rows, columns and depths of the points that fall in a picture, and a mask of which those are."""
    pixels, depths = frame.project(points)
    columns, rows = np.rint(np.clip(pixels, -1, 1e5)).astype(int).T
    inside = (depths > NEAREST_M) & (columns >= 0) & (rows >= 0)
    inside &= (columns < frame.intrinsics.width) & (rows < frame.intrinsics.height)
    return rows[inside], columns[inside], depths[inside], inside
