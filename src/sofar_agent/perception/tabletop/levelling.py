"""Using the table as a ruler: it shows a frame's noise, its warp, and the error in its height and tilt."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from PIL import Image
from scipy import ndimage

from sofar_agent.spatial.camera import Frame
from sofar_agent.spatial.poses import UP, Array, make_pose, transform, unit
from sofar_agent.spatial.rotation import shortest_rotation
from sofar_agent.spatial.scene_graph import Workspace

SAMPLES_ACROSS = 107
MIN_SAMPLES = 150
BEYOND_WORKSPACE_M = 0.1
WARP_SIGMA = 7.0
"""In samples. What varies more slowly than this across the picture is warp, and the rest is noise."""
ROUNDS = 5
MAD_TO_SIGMA = 1.4826


@dataclass(frozen=True, eq=False)
class TableFit:
    """The table as one frame shows it. Noise and warp are in inverse depth, which is metres at 1 m."""

    plane: Array
    """In the camera's frame: its dot product with a pixel's ray is the inverse depth of the table there."""
    on_table: Array
    """Which of the sampled pixels show it."""
    warp: Array
    noise_m: float
    range_m: float

    def tilt_rad(self, frame: Frame) -> float:
        """How far from level it seems."""
        return float(np.arccos(np.clip(-frame.camera_to_world[2, :3] @ unit(self.plane), -1, 1)))

    def rise_m(self, frame: Frame, table_z_m: float) -> float:
        """How much higher the camera is believed to be than the table shows it to be."""
        return float(frame.camera_to_world[2, 3] - table_z_m - 1 / np.linalg.norm(self.plane))


def fit_table(
    frame: Frame, workspace: Workspace, band_m: float, is_free: Callable[[Array], Array]
) -> TableFit | None:
    """Find the table within `band_m` of where it should be. None if too little of it shows.

    `is_free` says which points lie outside the objects that are known, as a flat one could pass for it.
    """
    rays, depth = _samples(frame)
    points = transform(frame.camera_to_world, rays * depth[..., None])
    heights = points[..., 2] - workspace.table_z_m
    near = (depth > 0) & (np.abs(heights) < band_m) & workspace.contains(points, -BEYOND_WORKSPACE_M)
    near[near] = is_free(points[near])
    if near.sum() < MIN_SAMPLES:
        return None
    inverse = np.divide(1, depth, out=np.zeros_like(depth), where=depth > 0)
    on_table = near & (np.abs(heights - np.median(heights[near])) < band_m / 2)
    for _ in range(ROUNDS):
        plane = np.linalg.lstsq(rays[on_table], inverse[on_table], rcond=None)[0]
        errors = inverse - rays @ plane
        on_table = near & (np.abs(errors) <= 2.5 * _sigma(errors[on_table]) + 1e-6)
    weight = ndimage.gaussian_filter(on_table.astype(float), WARP_SIGMA)
    # Far from any of the table, the warp is unknown and fades to nothing.
    warp = ndimage.gaussian_filter(errors * on_table, WARP_SIGMA) / (weight + 0.02)
    ripples = (errors - warp)[near]
    noise_m = _sigma(ripples[np.abs(ripples) <= 4 * _sigma((errors - warp)[on_table]) + 1e-6])
    return TableFit(plane, on_table, warp, noise_m, float(np.median(depth[on_table])))


def levelled(frame: Frame, fit: TableFit, table_z_m: float) -> Frame:
    """The frame with its warp taken out, and its camera moved so that the table is level and in place."""
    size = (frame.intrinsics.width, frame.intrinsics.height)
    warp = np.asarray(Image.fromarray(fit.warp.astype(np.float32)).resize(size, Image.Resampling.BILINEAR))
    rotation, eye = frame.camera_to_world[:3, :3], frame.camera_to_world[:3, 3]
    rotation = shortest_rotation(rotation @ unit(fit.plane), -UP) @ rotation
    pose = make_pose(rotation, eye - UP * fit.rise_m(frame, table_z_m))
    return replace(frame, depth=frame.depth / (1 - warp * frame.depth), camera_to_world=pose)


def remaining_noise_m(frame: Frame, fit: TableFit, table_z_m: float) -> float:
    """The noise at 1 m that is left on the table of a levelled frame."""
    rays, depth = _samples(frame)
    kept = fit.on_table & (depth > 0)
    expected = -rays[kept] @ frame.camera_to_world[2, :3] / (frame.camera_to_world[2, 3] - table_z_m)
    # The fit left the tails out, so this would come out a little low.
    return 1.1 * _sigma(1 / depth[kept] - expected) if kept.any() else fit.noise_m


def _samples(frame: Frame) -> tuple[Array, Array]:
    """The rays and depths of an even grid of pixels."""
    lens = frame.intrinsics
    stride = max(1, round(lens.width / SAMPLES_ACROSS))
    rows, columns = np.mgrid[stride // 2 : lens.height : stride, stride // 2 : lens.width : stride]
    return lens.rays(columns, rows), frame.depth[rows, columns].astype(float)


def _sigma(errors: Array) -> float:
    return MAD_TO_SIGMA * float(np.median(np.abs(errors)))
