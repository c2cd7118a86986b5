"""Telling apart objects that touch.

Depth finds solid lumps that meet in a crease. That is as true of a hammer's head and handle as of an apple in a
bowl, so SAM says whether the lumps are one thing. Most proposals have one lump, and never need it.
"""

from collections.abc import Sequence
from functools import cached_property
from itertools import combinations
from typing import TYPE_CHECKING

import numpy as np
from scipy.spatial import cKDTree

from sofar_agent.perception import pictures
from sofar_agent.perception.foreground import Cloud
from sofar_agent.spatial.camera import Frame
from sofar_agent.spatial.clouds import at_most, clusters, local_axes, voxel_indices
from sofar_agent.spatial.poses import Array
from sofar_agent.spatial.shapes import Shape

if TYPE_CHECKING:
    from sofar_agent.perception.sam import Sam

VOXEL_M = 0.004
CREASE_REACH_M = 0.012
CREASE_RISE_M = 0.005
LUMP_LINK_M = 0.007
MIN_LUMP_POINTS = 90
MIN_LUMP_THICKNESS_M = 0.012
MAX_LUMPS = 6
NEAR_BEST_QUALITY = 0.02


class Separator:
    def __init__(self, source: str, device: str = "auto") -> None:
        self._source, self._device = source, device

    @cached_property
    def _sam(self) -> "Sam":
        from sofar_agent.perception.sam import Sam

        return Sam(self._source, self._device)

    def __call__(self, cloud: Cloud, frames: Sequence[Frame]) -> list[Cloud]:
        parts = lumps(cloud)
        if len(parts) < 2:
            return [cloud]
        frame = max(
            frames, key=lambda frame: min(frame.sees(part).sum() for part in parts) * frame.intrinsics.fx
        )
        square, to_crop = pictures.close_up(frame, cloud.points, 1.5)

        def in_crop(points: Array) -> Array:
            return (
                np.rint(frame.project(points)[0] @ to_crop[:, :2].T + to_crop[:, 2])
                .astype(int)
                .clip(0, square.width - 1)
            )

        pixels = [in_crop(part[frame.sees(part)]) for part in parts]
        if min(map(len, pixels)) < 10:
            return [cloud]
        masks, quality = self._sam.masks(square, np.array([_innermost(spots) for spots in pixels]))
        covered = np.stack([masks[..., spots[:, 1], spots[:, 0]].mean(axis=-1) for spots in pixels], axis=-1)
        good = quality > quality.max(axis=1, keepdims=True) - NEAR_BEST_QUALITY
        owners = list(range(len(parts)))
        for one, two in combinations(range(len(parts)), 2):
            if any(
                np.any(good[i] & (covered[i, :, one] > 0.5) & (covered[i, :, two] > 0.5)) for i in (one, two)
            ):
                owners = [owners[one] if owner == owners[two] else owner for owner in owners]
        labels = np.repeat(owners, [len(part) for part in parts])[
            cKDTree(np.concatenate(parts)).query(cloud.points)[1]
        ]
        return [cloud[labels == owner] for owner in sorted(set(owners))]


def lumps(cloud: Cloud) -> list[Array]:
    """The solid pieces that are left when the creases are cut out, largest first."""
    thin = cloud[voxel_indices(cloud.points, VOXEL_M)]
    if len(thin) < 2 * MIN_LUMP_POINTS:
        return []
    points, normals = thin.points, local_axes(thin.points, thin.points, 12)[:, :, 0]
    normals *= np.sign(np.einsum("ij,ij->i", normals, thin.to_eye))[:, None]
    first, second = cKDTree(points).query_pairs(CREASE_REACH_M, output_type="ndarray").T
    steps, creased = points[second] - points[first], np.zeros(len(points), bool)
    # In a crease, a neighbour stands in front of the surface.
    creased[first[np.einsum("ij,ij->i", steps, normals[first]) > CREASE_RISE_M]] = True
    creased[second[np.einsum("ij,ij->i", steps, normals[second]) < -CREASE_RISE_M]] = True
    smooth = points[~creased]
    pieces = [smooth[group] for group in clusters(smooth, LUMP_LINK_M) if len(group) >= MIN_LUMP_POINTS]
    return [piece for piece in pieces if Shape.of(at_most(piece, 800)).size[2] > MIN_LUMP_THICKNESS_M][
        :MAX_LUMPS
    ]


def _innermost(pixels: Array) -> Array:
    """A pixel with the most of its kind around it, and so far from any edge."""
    reach = np.ptp(pixels, axis=0).min() / 4 + 1
    return pixels[cKDTree(pixels).query_ball_point(pixels, reach, return_length=True).argmax()]
