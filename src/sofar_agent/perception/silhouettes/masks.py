"""Which pixels of a colour picture show the bare table.

The table's colour is learnt from each picture, so exposure may change from one to the next. What differs from
it is a silhouette. SAM then fills in the parts of an object that have the table's colour, and drops shadows.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image
from scipy import ndimage

from sofar_agent.perception.photo.segmenter import Segmenter
from sofar_agent.spatial.camera import Frame
from sofar_agent.spatial.filters import local_max, local_min, opened
from sofar_agent.spatial.poses import Array
from sofar_agent.spatial.scene_graph import Workspace

if TYPE_CHECKING:
    from sofar_agent.perception.models.sam import Sam

WIDTH_PX, SAM_PX = 640, 448
TO_OPPONENTS = np.array([(1 / 3, 1 / 3, 1 / 3), (1, -1, 0), (0.5, 0.5, -1)], np.float32)
"""From the logarithms of red, green and blue to brightness and two hues. A shadow changes only the first."""
LEAST_SPREADS = np.array([0.02, 0.008, 0.01], np.float32)
"""However plain the table is, it is taken to vary by this much."""
SIGMAS, FIT_SIGMAS, FIT_ROUNDS, FIT_STRIDE = 4.5, 3.0, 4, 6
MIN_TABLE_SHARE = 0.03
"""A picture in which less than this could be bare table tells nothing."""
DEEPEST_SHADOW = np.log(0.4)
MIN_BLOB_PX, MAX_BLOBS, JOINING_PX, WINDOW_MARGIN_PX = 60, 24, 3, 20
OUTLINED_SHARE = 0.7
"""SAM's mask is used only if it takes in this much of what is surely no shadow."""


@dataclass(frozen=True, eq=False)
class Silhouettes:
    """One view. Its masks have the size of `frame`."""

    frame: Frame
    table: Array
    """Pixels that show the bare table. Nothing stands on their rays."""
    robot: Array
    over_workspace: Array
    shadowy: Array
    """Pixels that have the table's hue, and are darker."""

    @cached_property
    def objects(self) -> Array:
        """Pixels that show neither the table nor the robot."""
        return ~self.table & ~self.robot


def shrunk(frame: Frame) -> Frame:
    """The frame at the size at which silhouettes are found."""
    lens = frame.intrinsics.resized(min(WIDTH_PX, frame.intrinsics.width))
    color = Image.fromarray(frame.color).resize((lens.width, lens.height), Image.Resampling.BOX)
    return replace(frame, color=np.asarray(color), depth=np.zeros(color.size[::-1]), intrinsics=lens)


def table_depth(frame: Frame, table_z_m: float) -> Array:
    """(H, W): the depth at which each pixel's ray meets the table's plane, or 0 if it does not."""
    descent = -_ray_components(frame, 2)
    height_m = np.float32(frame.camera_to_world[2, 3] - table_z_m)
    return np.divide(height_m, descent, out=np.zeros_like(descent), where=descent > 0.05).clip(min=0)


def by_colour(frame: Frame, workspace: Workspace, robot: Array, known: Array) -> Silhouettes | None:
    """Tell the table by its colour. None if too little of it shows.

    `robot` and `known` mask the robot and the objects that are expected, which the colour is not learnt from.
    """
    depth, eye = table_depth(frame, workspace.table_z_m), frame.camera_to_world[:3, 3]
    hits = np.stack([eye[axis] + depth * _ray_components(frame, axis) for axis in (0, 1)], axis=-1)
    over_workspace = (depth > 0) & workspace.contains(hits)
    bare = over_workspace & ~robot & ~known
    if bare.mean() < MIN_TABLE_SHARE:
        return None
    smooth = ndimage.uniform_filter(frame.color.astype(np.float32), (3, 3, 1))
    errors = _errors(np.log(smooth + 8) @ TO_OPPONENTS.T, bare)
    hue_errors = np.hypot(errors[0][..., 1], errors[0][..., 2])
    differs = np.hypot(errors[0][..., 0], hue_errors) > SIGMAS
    shadowy = differs & (hue_errors < SIGMAS) & (errors[1] < 0) & (errors[1] > DEEPEST_SHADOW)
    differs = opened(differs, 3)
    return Silhouettes(frame, (depth > 0) & ~differs & ~robot, robot, over_workspace, shadowy)


def outlined(view: Silhouettes, load_sam: Callable[[], "Sam"], known: Array) -> Silhouettes:
    """The view with SAM's outline round each silhouette in the workspace that `known` does not mask."""
    labels, _ = ndimage.label(local_max(view.objects & view.over_workspace, JOINING_PX))
    sizes = np.bincount(labels[view.objects & ~known], minlength=2)[1:]
    blobs = [
        view.objects & (labels == index + 1)
        for index in np.argsort(-sizes)[:MAX_BLOBS]
        if sizes[index] >= MIN_BLOB_PX
    ]
    if not blobs:
        return view
    left, top, right, bottom = (
        _box(np.any(blobs, axis=0)) + WINDOW_MARGIN_PX * np.array([-1, -1, 1, 1])
    ).clip(0)
    window = np.s_[top:bottom, left:right]
    segmenter, table = Segmenter(view.frame.color[window], load_sam, SAM_PX), view.table.copy()
    for blob in (whole[window] for whole in blobs):
        mask, shadowy = segmenter.within(_box(blob).astype(float)).mask, view.shadowy[window]
        solid = blob & ~shadowy
        if mask[solid if solid.any() else blob].mean() > OUTLINED_SHARE:
            table[window] |= blob & shadowy & ~local_max(mask, 1)
            table[window] &= ~local_min(mask, 1)
    return replace(view, table=table)


def _ray_components(frame: Frame, axis: int) -> Array:
    """(H, W): each pixel's ray along one axis of the world."""
    lens, (x, y, z) = frame.intrinsics, frame.camera_to_world[axis, :3]
    across = (x * (np.arange(lens.width) - lens.cx) / lens.fx).astype(np.float32)
    down = (y * (np.arange(lens.height) - lens.cy) / lens.fy + z).astype(np.float32)
    return down[:, None] + across


def _errors(colours: Array, bare: Array) -> tuple[Array, Array]:
    """How each pixel differs from the table: (H, W, 3) in standard deviations, and (H, W) in brightness.

    The table's colour may change slowly across the picture, as it does under a lamp or towards a lens's rim.
    """
    y, x = np.meshgrid(*(np.linspace(-1, 1, side, dtype=np.float32) for side in bare.shape), indexing="ij")
    terms = np.stack([np.ones_like(x), x, y, x * x, x * y, y * y], axis=-1)
    grid = np.s_[::FIT_STRIDE, ::FIT_STRIDE]
    sample, sample_terms = colours[grid][bare[grid]], terms[grid][bare[grid]]
    errors = sample - np.median(sample, axis=0)
    fits = np.ones(len(sample), bool)
    for _ in range(FIT_ROUNDS):
        spreads = np.maximum(1.48 * np.median(np.abs(errors[fits]), axis=0), LEAST_SPREADS)
        fits = np.abs(errors / spreads).max(axis=1) < FIT_SIGMAS
        weights = np.linalg.lstsq(sample_terms[fits], sample[fits], rcond=None)[0]
        errors = sample - sample_terms @ weights
    fitted = sample_terms[fits] @ weights
    differences = colours - np.clip(terms @ weights, fitted.min(axis=0), fitted.max(axis=0))
    return differences / spreads, differences[..., 0]


def _box(mask: Array) -> Array:
    """Left, top, right and bottom."""
    rows, columns = np.flatnonzero(mask.any(axis=1)), np.flatnonzero(mask.any(axis=0))
    return np.array([columns[0], rows[0], columns[-1] + 1, rows[-1] + 1])
