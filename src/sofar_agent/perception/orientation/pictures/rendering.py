"""Pictures of a coloured cloud, as fine as its points allow."""

import numpy as np
from scipy import ndimage

from sofar_agent.perception.orientation.pictures.cutouts import VIEW_PX, Cutout
from sofar_agent.spatial.clouds import at_most
from sofar_agent.spatial.poses import Array, unit
from sofar_agent.spatial.shapes import Shape

COARSE_PX, MIN_PX, BORDER_PX = 24, 28, 3
POINTS_PER_PIXEL = 3.5
"""Counting those at the back. With fewer, the back shows through the front."""
SKIN_PX = 2.5
"""Points this far behind the nearest in a pixel are still of the same surface."""
LIGHT = np.array([0.0, 0.0, -1.0])
"""From the camera, since light from one side would make one roll look more upright than the others."""
AMBIENT = 0.55
FAR = 1e6
MAX_POINTS = 120_000
PLAIN_GREY = 170.0
SEARCH_POINTS, SEARCH_EYES = 2500, 100
SKIN_CELLS = 2.0
ONE_SIDED_SHARE = 0.88
"""A cloud of which one eye sees this share was taken by one camera. Of a whole object, an eye sees half."""


def cutouts_of_cloud(points: Array, colors: Array | None) -> list[Cutout]:
    """Each face of its box, or the one side that a single camera took."""
    colors = np.full(points.shape, PLAIN_GREY) if colors is None else np.nan_to_num(colors)
    cloud = at_most(np.hstack([points, colors]), MAX_POINTS)
    points, colors = cloud[:, :3] - cloud[:, :3].mean(axis=0), cloud[:, 3:]
    sample = at_most(points, SEARCH_POINTS)
    box = Shape.of(sample).box[0]
    eyes = _only_side(sample, box) or [*box[::-1], *-box[::-1]]
    return [render(points, colors, _facing(eye, box)) for eye in eyes]


def _facing(eye: Array, box: Array) -> Array:
    """A camera's axes, in which the box's longest side runs up and down unless it points at the camera."""
    right = unit(np.cross(box[int(abs(eye @ box[0]) > 0.9)], -eye))
    return np.column_stack([right, np.cross(-eye, right), -eye])


def _only_side(points: Array, box: Array) -> list[Array]:
    """The way to the camera that took a cloud, if it has just one layer from there and is no flat thing."""
    sides = np.ptp(points @ box.T, axis=0)
    if sides[2] < 2 * SKIN_CELLS * sides[0] / COARSE_PX:
        return []
    eyes = unit(np.random.default_rng(0).standard_normal((SEARCH_EYES, 3))) @ box
    shares = [_seen_share(points @ _facing(eye, box)) for eye in eyes]
    if max(shares) < ONE_SIDED_SHARE:
        return []
    eye = eyes[int(np.argmax(shares))]
    # It has one layer from behind too. The camera was on the side to which its middle bulges.
    across, along, depth = (points @ _facing(eye, box)).T
    terms = np.column_stack([across**2 + along**2, across, along, np.ones_like(depth)])
    return [eye if np.linalg.lstsq(terms, depth)[0][0] > 0 else -eye]


def _seen_share(local: Array) -> float:
    """The share of points, in a camera's axes, that lie within the nearest layer."""
    cells = (local - local.min(axis=0)) / np.ptp(local, axis=0).max() * (COARSE_PX - 1e-3)
    index = cells[:, 0].astype(int) * COARSE_PX + cells[:, 1].astype(int)
    nearest = np.full(COARSE_PX**2, FAR)
    np.minimum.at(nearest, index, cells[:, 2])
    return float(np.mean(cells[:, 2] < nearest[index] + SKIN_CELLS))


def render(
    points: Array, colors: Array, axes: Array, light: Array = LIGHT, ambient: float = AMBIENT
) -> Cutout:
    """Look at a cloud from far off. The columns of `axes` are right, down and ahead, as is `light`."""
    local = np.asarray(axes.T, np.float32) @ np.asarray(points.T, np.float32)
    low = local.min(axis=1, keepdims=True)
    local -= low
    pixel = _pixel_size(local)
    local /= pixel
    columns, rows = local[:2].astype(np.int32) + BORDER_PX
    shape = (int(rows.max()) + BORDER_PX + 1, int(columns.max()) + BORDER_PX + 1)
    index = rows * shape[1] + columns

    nearest = np.full(shape[0] * shape[1], FAR, np.float32)
    np.minimum.at(nearest, index, local[2])
    # An opening closes the gaps between points, through which the back or the backdrop would show.
    depth = ndimage.grey_opening(nearest.reshape(shape), size=3)
    mask = depth < FAR
    in_front = local[2] < depth.ravel()[index] + SKIN_PX
    color = _mean_colors(index[in_front], colors[in_front], shape)
    shade = ambient + (1.1 - ambient) * np.clip(_normals(depth, mask) @ light, 0, 1)

    grid = np.indices(shape, np.float32)[::-1] - BORDER_PX + 0.5
    seen = np.dstack([*grid, np.where(mask, depth, 0)]) * pixel + low.T
    return Cutout((color * shade[..., None]).clip(0, 255), mask, seen @ axes.T, axes)


def _pixel_size(local: Array) -> float:
    reach = float(local[:2].max()) + 1e-9
    sample = (local[:2, :: max(1, local.shape[1] // 4000)] / reach * (COARSE_PX - 1e-3)).astype(int)
    covered = len(np.unique(sample[0] * COARSE_PX + sample[1])) / COARSE_PX**2
    return reach / float(np.clip(np.sqrt(local.shape[1] / POINTS_PER_PIXEL / covered), MIN_PX, VIEW_PX))


def _mean_colors(index: Array, colors: Array, shape: tuple[int, int]) -> Array:
    """Each pixel's mean colour. One that holds no point takes its neighbours'."""
    layers = [np.bincount(index, values, shape[0] * shape[1]) for values in (*colors.T, None)]
    sums = np.array(layers, np.float32).reshape(4, *shape)
    sums += 0.02 * ndimage.gaussian_filter(sums, (0, 1, 1), truncate=2)
    return np.moveaxis(sums[:3] / (sums[3] + 1e-9), 0, -1)


def _normals(depth: Array, mask: Array) -> Array:
    weight = ndimage.gaussian_filter(mask.astype(np.float32), 1.2)
    smooth = ndimage.gaussian_filter(np.where(mask, depth, 0), 1.2) / (weight + 1e-9)
    down, right = np.gradient(smooth)
    normals = np.dstack([right, down, -np.ones_like(right)])
    return normals / np.linalg.norm(normals, axis=2, keepdims=True)
