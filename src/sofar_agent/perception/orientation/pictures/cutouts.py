"""One object cut out of a picture, and the small square views of it that the patch model reads."""

from dataclasses import dataclass

import numpy as np
from PIL import Image
from scipy import ndimage

from sofar_agent.spatial.camera import Frame
from sofar_agent.spatial.clouds import at_most, distances
from sofar_agent.spatial.poses import Array

VIEW_PX, GRID = 224, 16
"""The side of a view, in pixels and in patches."""
MARGIN = 1.12
MIN_COVER = 0.03
"""A patch counts if the object covers this share of it."""
LIGHT_BACKDROP, DARK_BACKDROP, LIGHT_OBJECT = 225, 80, 150
MIN_SHOWN_PX, BORDER_PX = 150, 6
ON_SURFACE_M = 0.003


@dataclass(frozen=True, eq=False)
class View:
    picture: Array
    """(VIEW_PX, VIEW_PX, 3) uint8."""
    patches: Array
    """(K,): which of the patches, counted row by row, show the object."""
    points: Array
    """(K, 3): where each of those is."""
    axes: Array
    """(3, 3), whose columns are the picture's right, its down and the way that the camera looks."""

    def quarter_turns(self) -> list["View"]:
        """Itself, and then turned anticlockwise by one, two and three quarters."""
        views = [self]
        for _ in range(3):
            last = views[-1]
            rows, columns = np.divmod(last.patches, GRID)
            right, down, ahead = last.axes.T
            axes = np.column_stack([down, -right, ahead])
            views.append(View(np.rot90(last.picture), (GRID - 1 - columns) * GRID + rows, last.points, axes))
        return views


@dataclass(frozen=True, eq=False)
class Cutout:
    color: Array
    """(H, W, 3), from 0 to 255."""
    mask: Array
    points: Array
    """(H, W, 3), which are read only under the mask."""
    axes: Array
    """As for a `View`."""

    def view(self, up: Array | None = None) -> View:
        """The object alone on a plain backdrop, rolled so that the direction `up` points up the picture."""
        roll = 0.0 if up is None else float(np.arctan2(up @ self.axes[:, 0], -up @ self.axes[:, 1]))
        turn = np.array([[np.cos(roll), np.sin(roll)], [-np.sin(roll), np.cos(roll)]])
        rows, columns = np.nonzero(self.mask)
        pixels = (np.column_stack([columns, rows]) + 0.5) @ turn.T
        side = MARGIN * (np.ptp(pixels, axis=0).max() + 1)
        corner = (pixels.min(axis=0) + pixels.max(axis=0) - side) / 2

        across, down = ((pixels - corner) / side * GRID).astype(int).T
        patch = down * GRID + across
        counts = np.bincount(patch, minlength=GRID**2)
        sums = np.column_stack([np.bincount(patch, along, GRID**2) for along in self.points[self.mask].T])
        shown = np.flatnonzero(counts >= min(MIN_COVER * (side / GRID) ** 2, counts.max()))

        to_cutout = np.column_stack([turn.T * side / VIEW_PX, turn.T @ corner])
        axes = np.column_stack([self.axes[:, :2] @ turn.T, self.axes[:, 2]])
        return View(self._picture(to_cutout, side), shown, sums[shown] / counts[shown, None], axes)

    def _picture(self, to_cutout: Array, side_px: float) -> Array:
        backdrop = DARK_BACKDROP if self.color[self.mask].mean() > LIGHT_OBJECT else LIGHT_BACKDROP
        cover = ndimage.gaussian_filter(self.mask.astype(np.float32), 0.5)[..., None] * self.mask[..., None]
        alone = Image.fromarray((self.color * cover + backdrop * (1 - cover)).astype(np.uint8))
        # An affine transform does not average what it shrinks, so that is left to a resize.
        scale = int(np.ceil(side_px / VIEW_PX / 1.25))
        affine = (to_cutout / (scale, scale, 1)).ravel().tolist()
        size, fill = (scale * VIEW_PX,) * 2, (backdrop,) * 3
        large = alone.transform(
            size, Image.Transform.AFFINE, affine, Image.Resampling.BICUBIC, fillcolor=fill
        )
        return np.asarray(large.reduce(scale))


def cut_from_frame(frame: Frame, points: Array, mask: Array | None = None) -> Cutout | None:
    """An object as a camera saw it, or None if too little of it shows.

    Without a mask, the object is the pixels whose depth lies on its points.
    """
    pixels, depths = frame.project(at_most(points, 4000))
    if mask is not None:
        pixels = np.argwhere(mask)[:, ::-1]
    low = np.maximum(pixels.min(axis=0) - BORDER_PX, 0)
    high = np.minimum(pixels.max(axis=0) + BORDER_PX, frame.depth.shape[::-1])
    if depths.min() <= 0 or np.any(high - low < 2 * BORDER_PX):
        return None
    window = slice(int(low[1]), int(high[1])), slice(int(low[0]), int(high[0]))
    frame = frame.cropped(*window)
    mask = _on_points(frame, points, float(np.median(depths))) if mask is None else mask[window]
    if np.count_nonzero(mask) < MIN_SHOWN_PX:
        return None

    # A hole, or what shows past an edge, takes the object's usual depth.
    is_near = (frame.depth > depths.min() - ON_SURFACE_M) & (frame.depth < depths.max() + ON_SURFACE_M)
    seen = np.zeros((*mask.shape, 3), np.float32)
    rows, columns = np.nonzero(mask)
    seen[mask] = frame.unproject(rows, columns, np.where(is_near, frame.depth, np.median(depths))[mask])
    return Cutout(frame.color, mask, seen, frame.camera_to_world[:3, :3])


def _on_points(frame: Frame, points: Array, range_m: float) -> Array:
    reach_m = ON_SURFACE_M + frame.slack_m / 2 + float(frame.sensor.noise_at(range_m))
    measured = frame.depth > 0
    seen = frame.unproject(*np.nonzero(measured))
    mask = measured.copy()
    # The table is as near to the object's lowest points as their own neighbours are.
    mask[measured] = (distances(seen, points, reach_m) < reach_m) & (seen[:, 2] > points[:, 2].min())
    mask |= ndimage.binary_closing(mask, iterations=2)
    return mask | (ndimage.binary_fill_holes(mask) & ~measured)
