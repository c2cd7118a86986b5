"""Cleaning a camera's frames, with the table or the floor as a ruler."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from sofar_agent.errors import InputError
from sofar_agent.perception.tabletop.denoising import smoothed, without_flying_pixels
from sofar_agent.perception.tabletop.foreground import is_exact
from sofar_agent.perception.tabletop.levelling import TableFit, fit_table, levelled, remaining_noise_m
from sofar_agent.spatial.camera import Frame
from sofar_agent.spatial.poses import Array
from sofar_agent.spatial.scene_graph import Workspace
from sofar_agent.spatial.sensor_model import SensorModel

BAND_M, FAR_BAND_M = 0.015, 0.06
"""How far from its place the table is looked for, and then, in a camera's first frame, if it is not there."""
MAX_RISE_M, MAX_TILT_RAD = 0.025, np.radians(2.5)
"""A pose that is off by more than this is no small error of calibration."""
ALIGNED_SHARE = 0.35
"""Of the error in a camera's pose: about what is left of it after alignment."""
Mask = Callable[[Array], Array]


def _everywhere(points: Array) -> Array:
    return np.ones(len(points), bool)


class FrameCleaner:
    """Frames from an exact camera, as a simulator may have, pass through it unchanged."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._noise_m: dict[str, tuple[float, float]] = {}
        """For each camera that has seen the table: its noise at 1 m, before and after smoothing."""
        self._exact: set[str] = set()

    def clean(self, frame: Frame, is_free: Mask = _everywhere) -> Frame:
        """The frame without flying pixels, smoothed and levelled, with the noise that is left.

        `is_free` says which points lie outside the known objects. Raises InputError if a camera's first frame
        shows that its pose is far off.
        """
        name, table_z_m = frame.camera, self._workspace.table_z_m
        is_first = name not in self._noise_m
        if frame.is_aligned or not frame.depth.any():
            return frame
        if is_first and (name in self._exact or is_exact(frame, self._workspace)):
            self._exact.add(name)
            return frame
        fit = fit_table(frame, self._workspace, BAND_M, is_free)
        if is_first and (fit is None or not _is_small_error(frame, fit, table_z_m)):
            fit = fit_table(frame, self._workspace, FAR_BAND_M, is_free)
        if fit is not None and not _is_small_error(frame, fit, table_z_m):
            if is_first and fit.on_table.mean() > 0.2:
                raise InputError(_miscalibrated(frame, fit, table_z_m))
            fit = None
        if fit is None and is_first and not frame.sensor.noise_m:
            return frame

        raw_m, left_m = self._noise_m.get(name, (frame.sensor.noise_m,) * 2)
        raw_m = raw_m if fit is None else max(fit.noise_m, frame.sensor.noise_m)
        range_m = float(np.median(frame.depth[frame.depth > 0][::50])) if fit is None else fit.range_m
        depth = without_flying_pixels(frame.depth, frame.intrinsics.fx, raw_m)
        frame = replace(frame, depth=smoothed(depth, frame.intrinsics.fx, raw_m, range_m))
        if fit is not None:
            frame = levelled(frame, fit, table_z_m)
            left_m = remaining_noise_m(frame, fit, table_z_m)
        self._noise_m[name] = raw_m, left_m
        slack_m = ALIGNED_SHARE * pose_error(frame.sensor).shift_at(range_m)
        return replace(frame, sensor=replace(frame.sensor, noise_m=left_m), slack_m=slack_m, is_aligned=True)


def pose_error(sensor: SensorModel) -> SensorModel:
    """Levelling a noisy frame leaves an error of its own, even if the pose was exact."""
    return sensor if sensor.position_error_m else SensorModel(position_error_m=0.001, angle_error_rad=0.001)


def _is_small_error(frame: Frame, fit: TableFit, table_z_m: float) -> bool:
    return abs(fit.rise_m(frame, table_z_m)) < MAX_RISE_M and fit.tilt_rad(frame) < MAX_TILT_RAD


def _miscalibrated(frame: Frame, fit: TableFit, table_z_m: float) -> str:
    return (
        f"The camera {frame.camera!r} sees the table {100 * abs(fit.rise_m(frame, table_z_m)):.1f} cm from "
        f"its place, and tilted by {np.degrees(fit.tilt_rad(frame)):.1f}°. That is too much to correct. "
        "Calibrate the camera again, or mend the table's height in the workspace."
    )
