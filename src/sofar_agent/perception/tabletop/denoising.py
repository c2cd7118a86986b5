"""Cleaning a depth picture: dropping flying pixels, and smoothing noise without rounding edges."""

from collections.abc import Callable
from functools import partial

import numpy as np

from sofar_agent.spatial.poses import Array

STEEPEST_PX = 5.0
"""A surface that falls away by more than this many pixel widths in one pixel is an edge."""
SMOOTHING_REACH = 2.5
"""In standard deviations of the noise. Detail that is finer than this was never there."""
MIN_NEIGHBOURS, MIN_ALIKE = 4, 2
DIRECTIONS = ((0, 1), (1, 0), (1, 1), (1, -1))
STRIP_PIXELS = 40_000
"""A picture is filtered in strips of about this size, which stay in the processor's cache."""

Neighbours = Callable[[int, int], Array]
"""Gives each pixel's neighbour at an offset in rows and columns, and 0 past the picture's edge."""


def without_flying_pixels(depth: Array, focal_px: float, noise_m: float) -> Array:
    """Make holes of the pixels that hang between a near surface and a far one, and of lone specks.

    `noise_m` is the standard deviation at 1 m.
    """
    kept = _filtered(depth, 1, partial(_is_on_surface, focal_px=focal_px, noise_m=noise_m))
    counts = np.pad(kept.astype(np.uint8), 1, "edge")
    counts = counts[:-2] + counts[1:-1] + counts[2:]
    counts = counts[:, :-2] + counts[:, 1:-1] + counts[:, 2:]
    return depth * (kept & (counts >= MIN_NEIGHBOURS))


def _is_on_surface(depths: Neighbours, focal_px: float, noise_m: float) -> Array:
    depth = depths(0, 0)
    jump_m = depth * np.float32(STEEPEST_PX / focal_px) + np.float32(2 * noise_m) * depth**2
    nearer_m, farther_m = depth - jump_m, depth + jump_m / 2
    flying = np.zeros(depth.shape, bool)
    for rows, columns in DIRECTIONS[:2]:
        one, other = depths(rows, columns), depths(-rows, -columns)
        for near, far in ((one, other), (other, one)):
            flying |= (near > 0) & (near < nearer_m) & ((far == 0) | (far > farther_m))
    # Its neighbours may fly too, or be holes. Even a wire goes on to two sides.
    alike = np.zeros(depth.shape, np.uint8)
    for rows, columns in DIRECTIONS:
        for sign in (1, -1):
            alike += (np.abs(depths(sign * rows, sign * columns) - depth) < jump_m).view(np.uint8)
    return (depth > 0) & ~flying & (alike >= MIN_ALIKE)


def smoothed(depth: Array, focal_px: float, noise_m: float, range_m: float) -> Array:
    """Average each pixel with those pairs of opposite neighbours that lie on its own surface."""
    inverse = np.divide(1, depth, out=np.zeros_like(depth), where=depth > 0)
    reach_px = round(SMOOTHING_REACH * noise_m * range_m * focal_px)
    for step_px in sorted({max(1, reach_px // 3), max(1, reach_px)}):
        inverse = _filtered(inverse, step_px, partial(_averaged, step_px=step_px, noise_m=noise_m))
    return np.divide(1, inverse, out=np.zeros_like(depth), where=depth > 0)


def _averaged(inverses: Neighbours, step_px: int, noise_m: float) -> Array:
    total = inverses(0, 0).copy()
    twice, pairs = 2 * total, np.zeros(total.shape, np.uint8)
    for rows, columns in DIRECTIONS:
        one, other = (
            inverses(step_px * rows, step_px * columns),
            inverses(-step_px * rows, -step_px * columns),
        )
        # On a plane, however slanted, a pair's mean inverse depth is that of the pixel between them.
        pair = one + other
        fits = (np.abs(pair - twice) < np.float32(6 * noise_m)) & (np.minimum(one, other) > 0)
        pair *= fits
        total += pair
        pairs += fits.view(np.uint8)
    return total / (2 * pairs + 1)


def _filtered(image: Array, reach_px: int, work: Callable[[Neighbours], Array]) -> Array:
    """Apply a filter that looks `reach_px` to each side."""
    height, width = image.shape
    padded, strip_rows = np.pad(image, reach_px), max(1, STRIP_PIXELS // width)

    def neighbours(top: int, rows: int, columns: int) -> Array:
        return padded[top + reach_px + rows :, reach_px + columns :][: min(strip_rows, height - top), :width]

    return np.concatenate([work(partial(neighbours, top)) for top in range(0, height, strip_rows)])
