"""Cutting a proposal where depth alone cannot tell whether it is one object or several that touch.

Depth finds solid clusters that meet in a crease, and SAM draws the line between them. A hammer's head and
handle are cut as readily as an apple and its plate, so the caller decides by name whether the pieces are
objects.
"""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np
from scipy.spatial import cKDTree

from sofar_agent.perception import pictures
from sofar_agent.perception.tabletop.completion import sample_hull
from sofar_agent.perception.tabletop.foreground import Cloud
from sofar_agent.perception.tabletop.proposals import MIN_POINTS
from sofar_agent.spatial.camera import Frame
from sofar_agent.spatial.clouds import at_most, clusters, distances, local_axes, voxel_indices
from sofar_agent.spatial.poses import Array
from sofar_agent.spatial.shapes import Shape

if TYPE_CHECKING:
    from sofar_agent.perception.models.sam import Sam

VOXEL_M = 0.004
CREASE_REACH_M = 0.016
CREASE_RISE_M = 0.005
LUMP_LINK_M = 0.007
MAX_HOLLOW_SHARE = 0.06
MIN_LUMP_POINTS = 170
MIN_LUMP_THICKNESS_M = 0.016
MAX_LUMPS = 6

Separate = Callable[[Cloud, Sequence[Frame], bool], list[Cloud]]


class Separator:
    def __init__(self, load_sam: Callable[[], "Sam"]) -> None:
        self._load_sam = load_sam

    def __call__(self, cloud: Cloud, frames: Sequence[Frame], insist: bool) -> list[Cloud]:
        """The pieces that a proposal may consist of.

        With `insist` it is cut even if depth shows no crease.
        """
        seeds = solid_clusters(cloud, frames)
        if len(seeds) < 2 and insist:
            seeds = _ends(cloud.points)
        if len(seeds) < 2:
            return [cloud]
        frame = max(frames, key=lambda view: min(view.sees(seed).sum() for seed in seeds))
        square, to_crop = pictures.close_up(frame, cloud.points, 1.5)

        def in_crop(points: Array) -> Array:
            pixels = frame.project(points[frame.sees(points)])[0] @ to_crop[:, :2].T + to_crop[:, 2]
            return np.rint(pixels).astype(int).clip(0, square.width - 1)

        if min(len(in_crop(seed)) for seed in seeds) < 10:
            return [cloud]
        prompts = np.array([_innermost(in_crop(seed)) for seed in seeds])
        masks, quality = self._load_sam().masks(square, prompts)
        # Each seed takes its best mask among those that leave the other seeds out.
        quality = quality - masks[..., prompts[:, 1], prompts[:, 0]].sum(axis=-1).clip(min=1)
        columns, rows = in_crop(cloud.points).T
        inside = masks[np.arange(len(seeds)), quality.argmax(axis=1)][:, rows, columns]
        seen = cloud.points[frame.sees(cloud.points)]
        known = [
            np.concatenate([seed, seen[mine & (inside.sum(axis=0) == 1)]])
            for seed, mine in zip(seeds, inside, strict=True)
        ]
        owners = np.argmin([distances(cloud.points, points) for points in known], axis=0)
        return [cloud[owners == owner] for owner in np.flatnonzero(np.bincount(owners) >= MIN_POINTS)]


def _ends(points: Array) -> list[Array]:
    along = points @ np.linalg.eigh(np.cov(points.T))[1][:, 2]
    low, high = np.quantile(along, [0.25, 0.75])
    return [points[along < low], points[along > high]]


def solid_clusters(cloud: Cloud, frames: Sequence[Frame]) -> list[Array]:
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
    pieces = [smooth[group] for group in clusters(smooth, LUMP_LINK_M) if len(group) >= MIN_LUMP_POINTS][
        :MAX_LUMPS
    ]
    shapes = [Shape.of(at_most(piece, 800)) for piece in pieces] if len(pieces) > 1 else []
    thick = [index for index, shape in enumerate(shapes) if shape.size[2] > MIN_LUMP_THICKNESS_M]
    # Creases also cut a hollow thing into shells, and the cameras see into each of those.
    return (
        [pieces[index] for index in thick] if any(_is_solid(shapes[index], frames) for index in thick) else []
    )


def _is_solid(shape: Shape, frames: Sequence[Frame]) -> bool:
    hull = sample_hull(shape)
    return bool(np.any([frame.sees_through(hull) for frame in frames], axis=0).mean() < MAX_HOLLOW_SHARE)


def _innermost(pixels: Array) -> Array:
    """A pixel with the most of its kind around it, and so far from any edge."""
    reach = np.ptp(pixels, axis=0).min() / 4 + 1
    return pixels[cKDTree(pixels).query_ball_point(pixels, reach, return_length=True).argmax()]
