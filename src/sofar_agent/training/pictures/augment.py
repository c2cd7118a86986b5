"""The many ways in which a camera's picture of a real thing differs from a render of a generated one."""

from dataclasses import replace

import numpy as np
from scipy import ndimage

from sofar_agent.evals.datasets.corruptions import jittered, radius_of, single_view
from sofar_agent.perception.orientation.pictures.cutouts import Cutout
from sofar_agent.perception.orientation.pictures.rendering import render
from sofar_agent.spatial.poses import Array, unit

GREY_SHARE, PARTIAL_SHARE, SPARSE_SHARE, HIDDEN_SHARE, RAGGED_SHARE = 0.12, 0.12, 0.25, 0.2, 0.35
MIN_SHOWN_PX = 60


def repainted(cloud: Array, rng: np.random.Generator) -> Array:
    """Other colours for its parts, with the blotches, stripes and grain that real things have."""
    points = (cloud[:, :3] - cloud[:, :3].mean(axis=0)).astype(np.float32) / radius_of(cloud)
    colors = cloud[:, 3:].astype(np.float32)
    if rng.random() < GREY_SHARE:
        return np.hstack([cloud[:, :3], np.full_like(colors, rng.uniform(110, 210))])
    if rng.random() < 0.6:
        colors = colors[:, rng.permutation(3)]
        colors = 255 - colors if rng.random() < 0.4 else colors
    for _ in range(rng.integers(0, 4)):
        # Paint is mostly mirrored from left to right.
        places = np.column_stack([points[:, 0], np.abs(points[:, 1]), points[:, 2]])
        patch = _waves(places, np.exp(rng.uniform(0.5, 2.8)), rng) > rng.uniform(0.4, 1.6)
        colors[patch] += rng.uniform(0.5, 1) * (rng.uniform(0, 255, 3) - colors[patch])
    grain = _waves(points, np.exp(rng.uniform(2, 4.2)), rng) * rng.uniform(0, 0.15)
    return np.hstack([cloud[:, :3], (colors * (1 + grain[:, None])).clip(0, 255)])


def varied_cutout(cloud: Array, axes: Array, rng: np.random.Generator) -> Cutout:
    """A view along the given camera axes: as if of a whole scan, of a partial cloud, or from a camera."""
    if rng.random() < SPARSE_SHARE:
        cloud = cloud[: int(np.exp(rng.uniform(np.log(4000), np.log(20_000))))]
    if rng.random() < PARTIAL_SHARE:
        cloud = jittered(single_view(cloud[:20_000], rng), rng.uniform(0, 0.01) * radius_of(cloud), rng)
    light = unit(rng.normal(0, 0.5, 3) - (0, 0, 0.9))
    seen = render(cloud[:, :3], cloud[:, 3:], axes, light, rng.uniform(0.3, 0.9))
    if rng.random() < HIDDEN_SHARE:
        seen = _behind_a_neighbour(seen, rng)
    if rng.random() < RAGGED_SHARE:
        seen = _with_stereo_outline(seen, rng)
    return _through_a_lens(seen, rng)


def _waves(points: Array, frequency: float, rng: np.random.Generator) -> Array:
    """Smooth noise with a spread of about one."""
    ways = (rng.standard_normal((3, 4)) * frequency).astype(np.float32)
    return np.sin(points @ ways + rng.uniform(0, 7, 4).astype(np.float32)) @ np.full(4, 0.7, np.float32)


def _behind_a_neighbour(seen: Cutout, rng: np.random.Generator) -> Cutout:
    rows, columns = np.indices(seen.mask.shape)
    middle = rng.uniform(-0.3, 1.3, 2) * seen.mask.shape
    gaps = np.hypot(rows - middle[0], columns - middle[1])
    mask = seen.mask & (gaps > np.quantile(gaps[seen.mask], rng.uniform(0.05, 0.35)))
    return replace(seen, mask=mask) if mask.sum() > MIN_SHOWN_PX else seen


def _with_stereo_outline(seen: Cutout, rng: np.random.Generator) -> Cutout:
    """An outline drawn from noisy depth bites into the object here, and takes in some of the table there."""
    outside_px, nearest = ndimage.distance_transform_edt(~seen.mask, return_indices=True)
    wobble = ndimage.gaussian_filter(rng.standard_normal(seen.mask.shape), rng.uniform(2, 5))
    edge_px = outside_px - ndimage.distance_transform_edt(seen.mask)
    mask = edge_px < rng.uniform(0, 2) + wobble / wobble.std() * rng.uniform(0.5, 2)
    table = rng.uniform(40, 230) + rng.normal(0, 20, 3)
    color = np.where(seen.mask[..., None], seen.color, table)
    return Cutout(color, mask, seen.points[tuple(nearest)], seen.axes) if mask.sum() > MIN_SHOWN_PX else seen


def _through_a_lens(seen: Cutout, rng: np.random.Generator) -> Cutout:
    blur_px = rng.choice([0, 0, 0.5, 0.9, 1.4])
    color = ndimage.gaussian_filter(seen.color, (blur_px, blur_px, 0))
    grey = color.mean(axis=2, keepdims=True)
    color = (
        (grey + (color - grey) * rng.uniform(0.5, 1.1)) * rng.uniform(0.6, 1.15) * rng.uniform(0.93, 1.07, 3)
    )
    noise = rng.standard_normal(color.shape, np.float32) * rng.uniform(0, 4)
    return replace(seen, color=(color + noise).clip(0, 255))
