"""From a region of the picture to its points and its shape."""

import numpy as np
from scipy import ndimage

from sofar_agent.perception.photo.furniture import is_furniture
from sofar_agent.perception.photo.layout import Layout
from sofar_agent.perception.photo.regions import Region
from sofar_agent.perception.photo.steps import surface_labels
from sofar_agent.perception.tabletop.completion import complete
from sofar_agent.perception.tabletop.foreground import VOXEL_M, Cloud
from sofar_agent.spatial.camera import Frame
from sofar_agent.spatial.clouds import at_most, voxel_indices
from sofar_agent.spatial.poses import UP, Array, unit
from sofar_agent.spatial.scene_graph import Body
from sofar_agent.spatial.shapes import Shape
from sofar_agent.spatial.supports import STANDING_M, support_under

MAX_POINTS, MIN_POINTS = 12_000, 12
MIN_MEASURED_SHARE = 0.1
RIM_SHARE = 0.003
"""Of the picture's longer side: how far a mask drawn from colour may spill over a step in depth."""
MIN_CORE_SHARE, FLAT_RATIO = 0.1, 0.05
GAP_WIDTHS = 0.25
"""Depths that lie this share of a thing's width apart from the rest are seen through it or past it."""
SPREAD_QUARTILES = 1.5


def is_measured(frame: Frame, region: Region) -> bool:
    """Glass, black screens and whatever is too near leave holes."""
    return bool(np.count_nonzero(frame.depth[region.mask]) >= max(MIN_MEASURED_SHARE * region.area, 1))


def lift(frame: Frame, region: Region, *, exact: bool = False) -> Cloud:
    """Its points in the level frame. An `exact` mask was drawn from depth, and needs no trimming.

    One that is not measured takes the depth around it, which keeps its direction from the camera.
    """
    if is_measured(frame, region):
        mask = region.mask & (frame.depth > 0)
        rows, columns = np.nonzero(mask if exact else _trimmed(mask, region, frame))
        depths = frame.depth[rows, columns]
    else:
        rows, columns = np.nonzero(region.mask)
        nearest = ndimage.distance_transform_edt(
            frame.depth == 0, return_distances=False, return_indices=True
        )
        depths = np.full(len(rows), np.median(frame.depth[tuple(nearest[:, rows, columns])]))
    points = frame.unproject(rows, columns, depths)
    keep = at_most(voxel_indices(points, VOXEL_M), MAX_POINTS)
    # A hull needs a few points, however small the speck.
    keep = (
        keep if len(keep) >= MIN_POINTS else np.resize(np.arange(len(points)), max(MIN_POINTS, len(points)))
    )
    to_eye = unit(frame.camera_to_world[:3, 3] - points[keep])
    return Cloud(points[keep], frame.color[rows[keep], columns[keep]], to_eye)


def _seen_shape(points: Array, layout: Layout) -> Shape:
    shape = Shape.of(points)
    # Strays decide the centroid of a hull that is noisy or flat.
    if not layout.is_sharp(points):
        return Shape(shape.vertices, points.mean(axis=0))
    if shape.size[2] < FLAT_RATIO * shape.size[1]:
        along = shape.vertices @ shape.box[0].T
        return Shape(shape.vertices, (along.min(axis=0) + along.max(axis=0)) / 2 @ shape.box[0])
    if is_furniture(shape):
        # From above, a table is a top and two legs, whose hull is a wedge.
        return Shape.of(np.concatenate([shape.vertices, shape.vertices * (1, 1, 0) + UP * shape.bottom]))
    return shape


def body_of(label: str, points: Array, layout: Layout) -> Body:
    """A small thing on a support reaches down to it. Of anything else, only what is seen is known."""
    shape = _seen_shape(points, layout)
    if not layout.is_sharp(points) or is_furniture(shape):
        return Body(label, points, shape)
    support = support_under(shape, layout.supports)
    if support is None or shape.bottom > support.z_m + STANDING_M or shape.top < support.z_m + 0.001:
        return Body(label, points, shape)
    return complete(label, points, [layout.frame], support.z_m)


def _trimmed(mask: Array, region: Region, frame: Frame) -> Array:
    """Without the pixels that show what is behind or before it."""
    depths = frame.depth[mask]
    rim = 2 * round(RIM_SHARE * max(mask.shape)) + 1
    core = ndimage.minimum_filter(region.mask, rim) & mask
    if core.sum() > max(mask.sum() / 5, MIN_POINTS):
        labels, depths = surface_labels(mask, frame), frame.depth[core]
        mask = mask.copy()
        mask[mask.copy()] = (np.bincount(labels, core[mask]) > MIN_CORE_SHARE * np.bincount(labels))[labels]
        mask |= core
    inner = np.sort(depths)
    width_m = np.ptp(region.box.reshape(2, 2), axis=0).max() * np.median(inner) / frame.intrinsics.fx
    body = max(np.split(inner, np.flatnonzero(np.diff(inner) > GAP_WIDTHS * width_m) + 1), key=len)
    low, middle, high = np.quantile(body, [0.25, 0.5, 0.75])
    reach = min(SPREAD_QUARTILES * (high - low) + width_m / 10, width_m)
    near, far = max(low - reach, body[0] - width_m / 20), min(high + reach, body[-1] + width_m / 20)
    return mask & (frame.depth >= min(near, middle)) & (frame.depth <= max(far, middle))
