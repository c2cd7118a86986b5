"""Carving visual hulls: the space over a table that no ray to the bare table passes through.

A hull is never smaller than its object, but for errors of calibration. It fills hollows, and cameras that
look down leave a roof on it. So each is cut at the lowest height at which it still fills its silhouettes.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np
from scipy import ndimage

from sofar_agent.perception.silhouettes.masks import Silhouettes
from sofar_agent.perception.silhouettes.solid import VOXEL_M, Solid, pixels_of
from sofar_agent.spatial.camera import Frame
from sofar_agent.spatial.clouds import at_most
from sofar_agent.spatial.filters import local_max
from sofar_agent.spatial.poses import Array
from sofar_agent.spatial.scene_graph import Workspace

CELL_VOXELS = 4
"""Space is first carved in cells that are this many voxels wide."""
CELL_M = CELL_VOXELS * VOXEL_M
LONE_VIEW_M = 0.15
"""A silhouette that no second view bears out is taken to stand at most this high."""
FOOT_M, MIN_VOXELS = 0.012, 80
"""A solid must come this near to the table, and be this large."""
FRINGE_M = 0.005
"""A silhouette may reach this far past a known solid, because of errors of calibration."""
FILLED_SHARE = 0.985
DOME_SHARE = 0.25
"""This much of the roof is kept, since a ball's top bulges above all its outlines as seen from above."""
MIN_OWN_M2 = 4e-5
"""Where two objects' silhouettes cross, a ghost is left. A real solid has this much silhouette to itself."""

SLIDES_M, SLIDE_COST = np.linspace(-0.015, 0.015, 11), 2.0
MISFIT_SHARE = 0.3
"""From a new side, this much of a hull may stand out past its object's silhouette."""
MIN_SHOWN = 0.7
"""The shares of a solid that lie before silhouettes must add up to this, over all views."""


@dataclass(frozen=True, eq=False)
class Evidence:
    """A view, with the silhouettes of the solids that are known already set aside."""

    view: Silhouettes
    known: Array

    @cached_property
    def unexplained(self) -> Array:
        return self.view.objects & ~self.known

    @cached_property
    def into_table_px(self) -> Array:
        return ndimage.distance_transform_cdt(self.view.table, "chessboard")

    @cached_property
    def from_unexplained_px(self) -> Array:
        steps = ndimage.distance_transform_cdt(~self.unexplained, "chessboard")
        return steps if self.unexplained.any() else np.full(steps.shape, np.inf)


def covered(solids: Sequence[Solid], frame: Frame) -> Array:
    """(H, W): the pixels that some solids account for."""
    mask = np.zeros(frame.depth.shape, bool)
    for solid in solids:
        rows, columns, depths, _ = pixels_of(solid.surface, frame)
        if len(depths):
            own = np.zeros_like(mask)
            own[rows, columns] = True
            reach_px = int(FRINGE_M * frame.intrinsics.fx / np.median(depths)) + 1
            mask |= local_max(own, reach_px)
    return mask


def share_seen_through(solid: Solid, view: Silhouettes) -> float:
    """The share of a solid's outer voxels that lie before the bare table."""
    rows, columns, _, _ = pixels_of(solid.surface, view.frame)
    return float(view.table[rows, columns].sum() / len(solid.surface))


def found_again(solid: Solid, views: Sequence[Silhouettes]) -> Solid | None:
    """A solid that has been put somewhere, slid to fit the silhouettes. None if it does not fit."""
    if not solid.filled.any():
        return None
    sample = at_most(solid.surface, 800)

    def cost(shift: Array) -> float:
        shares = [view.table[pixels_of(sample + shift, view.frame)[:2]].sum() / len(sample) for view in views]
        return float(np.mean(shares) + SLIDE_COST * np.linalg.norm(shift))

    best = min(np.array(list(product(SLIDES_M, SLIDES_M, [0.0]))), key=cost)
    slid = Solid(solid.filled, solid.corner + best)
    shown = sum(view.objects[pixels_of(sample + best, view.frame)[:2]].sum() for view in views) / len(sample)
    fits = all(share_seen_through(slid, view) < MISFIT_SHARE for view in views)
    return slid if fits and shown > MIN_SHOWN else None


def carve(evidence: Sequence[Evidence], workspace: Workspace) -> list[Solid]:
    """The visual hulls of the silhouettes that no known solid explains."""
    corner = np.array([workspace.x_m[0], workspace.y_m[0], workspace.table_z_m])
    counts = np.ceil(np.array([np.ptp(workspace.x_m), np.ptp(workspace.y_m), workspace.height_m]) / CELL_M)
    cells = _left_standing(np.ones(counts.astype(int), bool), corner, CELL_M, evidence)
    solids = []
    for rough, rough_corner in _standing_parts(cells, corner, CELL_M):
        voxels = rough.repeat(CELL_VOXELS, 0).repeat(CELL_VOXELS, 1).repeat(CELL_VOXELS, 2)
        voxels = _left_standing(voxels, rough_corner, VOXEL_M, evidence)
        parts = _standing_parts(ndimage.binary_opening(voxels, np.ones((2, 2, 1))), rough_corner, VOXEL_M)
        solids += [Solid(*part) for part in parts if part[0].sum() >= MIN_VOXELS]
    return solids


def trimmed(hulls: Sequence[Solid], evidence: Sequence[Evidence]) -> list[Solid]:
    """The hulls without ghosts, each cut at the height that its silhouettes call for."""
    kept = sorted(hulls, key=lambda hull: len(hull.centers))
    solids = []
    for hull in list(kept):
        others = [other for other in kept if other is not hull]
        heights_m = [z_m for one in evidence if (z_m := _needed_z_m(hull, others, one)) is not None]
        if not heights_m:
            kept.remove(hull)
        elif len(heights_m) == 1:
            solids.append(hull)  # From one view alone, anything would pass for a flat mark.
        else:
            least_m = max(heights_m)
            dome_m = 0.0 if hull.cut_at(least_m).is_flat else DOME_SHARE * (hull.shape.top - least_m)
            solids.append(hull.cut_at(least_m + dome_m))
    return [solid for solid in solids if solid.filled.any()]


def _left_standing(grid: Array, corner: Array, side_m: float, evidence: Sequence[Evidence]) -> Array:
    """The cubes of a grid through which no view sees the table, and which lie before silhouettes."""
    indices = np.argwhere(grid)
    points, votes = corner + (indices + 0.5) * side_m, np.zeros(len(indices), int)
    reach_m = 0.0 if side_m == VOXEL_M else 0.75 * side_m
    for one in evidence:
        rows, columns, depths, inside = pixels_of(points, one.view.frame)
        reaches_px = reach_m * one.view.frame.intrinsics.fx / depths
        votes[inside] += one.from_unexplained_px[rows, columns] <= reaches_px
        inside[inside] = one.into_table_px[rows, columns] > reaches_px
        indices, points, votes = indices[~inside], points[~inside], votes[~inside]
    is_low = points[:, 2] < corner[2] + LONE_VIEW_M
    left = np.zeros_like(grid)
    left[tuple(indices[votes + is_low >= 2].T)] = True
    return left


def _standing_parts(grid: Array, corner: Array, side_m: float) -> Iterator[tuple[Array, Array]]:
    """Each connected part that stands on the table, as a grid of its own with its corner."""
    labels, _ = ndimage.label(grid)
    for label, (xs, ys, zs) in enumerate(ndimage.find_objects(labels), 1):
        if zs.start * side_m < FOOT_M:
            yield labels[xs, ys, : zs.stop] == label, corner + side_m * np.array([xs.start, ys.start, 0])


def _needed_z_m(hull: Solid, others: Sequence[Solid], evidence: Evidence) -> float | None:
    """How high a hull must be to fill the silhouette that only it explains. None if there is none."""
    frame = evidence.view.frame
    rows, columns, depths, inside = pixels_of(hull.surface, frame)
    own = (evidence.unexplained & ~covered(others, frame))[rows, columns]
    if not own.any():
        return None
    pixel_m = float(np.median(depths)) / frame.intrinsics.fx
    step = int(1.5 * VOXEL_M / pixel_m) + 1
    bins, members = np.unique(
        (rows // step * frame.intrinsics.width + columns // step)[own], return_inverse=True
    )
    if len(bins) * (step * pixel_m) ** 2 < MIN_OWN_M2:
        return None
    lowest_m = np.full(len(bins), np.inf)
    np.minimum.at(lowest_m, members, hull.surface[inside][own, 2])
    return float(np.quantile(lowest_m, FILLED_SHARE))
