"""Cleaning a depth picture: dropping flying pixels, and smoothing noise without rounding edges."""

import numpy as np
from scipy import ndimage

from sofar_agent.spatial.poses import Array

STEEPEST_PX = 5.0
"""A surface that falls away by more than this many pixel widths in one pixel is an edge."""
SMOOTHING_REACH = 2.5
"""In standard deviations of the noise. Detail that is finer than this was never there."""
MIN_NEIGHBOURS, MIN_ALIKE = 4, 2
DIRECTIONS = ((0, 1), (1, 0), (1, 1), (1, -1))


def without_flying_pixels(depth: Array, focal_px: float, noise_m: float) -> Array:
    """Make holes of the pixels that hang between a near surface and a far one, and of lone specks.

    `noise_m` is the standard deviation at 1 m.
    """
    jump_m = depth * np.float32(STEEPEST_PX / focal_px) + np.float32(2 * noise_m) * depth**2
    flying = np.zeros(depth.shape, bool)
    for rows, columns in DIRECTIONS[:2]:
        one, other = _shifted(depth, rows, columns), _shifted(depth, -rows, -columns)
        for near, far in ((one, other), (other, one)):
            flying |= (near > 0) & (near < depth - jump_m) & ((far == 0) | (far > depth + jump_m / 2))
    # Its neighbours may fly too, or be holes. Even a wire goes on to two sides.
    alike = np.zeros(depth.shape, np.uint8)
    for rows, columns in DIRECTIONS:
        for sign in (1, -1):
            alike += np.abs(_shifted(depth, sign * rows, sign * columns) - depth) < jump_m
    flying |= alike < MIN_ALIKE
    kept = (depth > 0) & ~flying
    neighbours = ndimage.uniform_filter(kept.astype(np.uint8) * np.uint8(27), 3)
    return np.where(kept & (neighbours >= 3 * MIN_NEIGHBOURS), depth, 0)


def smoothed(depth: Array, focal_px: float, noise_m: float, range_m: float) -> Array:
    """Average each pixel with those pairs of opposite neighbours that lie on its own surface."""
    inverse = np.divide(1, depth, out=np.zeros_like(depth), where=depth > 0)
    reach_px = round(SMOOTHING_REACH * noise_m * range_m * focal_px)
    for step_px in sorted({max(1, reach_px // 3), max(1, reach_px)}):
        total, count = inverse.copy(), np.ones_like(inverse)
        for rows, columns in np.array(DIRECTIONS) * step_px:
            one, other = _shifted(inverse, rows, columns), _shifted(inverse, -rows, -columns)
            # On a plane, however slanted, a pair's mean inverse depth is that of the pixel between them.
            pair = one + other
            fits = (np.abs(pair - 2 * inverse) < 6 * noise_m) & (np.minimum(one, other) > 0)
            total += pair * fits
            count += np.float32(2) * fits
        inverse = total / count
    return np.divide(1, inverse, out=np.zeros_like(depth), where=depth > 0)


def _shifted(image: Array, rows: int, columns: int) -> Array:
    """Each pixel's neighbour at an offset, and 0 past the edge."""
    height, width = image.shape
    result = np.zeros_like(image)
    target = np.s_[max(-rows, 0) : height - max(rows, 0), max(-columns, 0) : width - max(columns, 0)]
    result[target] = image[max(rows, 0) : height + min(rows, 0), max(columns, 0) : width + min(columns, 0)]
    return result
