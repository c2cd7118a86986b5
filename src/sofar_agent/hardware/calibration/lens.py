"""A webcam's focal length and distortion, from views of the board, and the file that keeps them."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from sofar_agent.errors import InputError
from sofar_agent.files import write_whole
from sofar_agent.hardware.calibration.board import opencv
from sofar_agent.hardware.cell_file import Cell
from sofar_agent.outputs import is_json_with, refuse_to_replace
from sofar_agent.perception.photo.camera_file import Calibration, read_camera
from sofar_agent.spatial.camera import Intrinsics
from sofar_agent.spatial.poses import Array

MIN_VIEWS = 10
MAX_REPROJECTION_PX = 1.5
MAX_FOCAL_ERROR = 0.01
"""As a share, at two standard errors."""
MIN_TILT_RAD = np.radians(25)
"""Between some two views. From parallel ones, a longer lens looks like a further board."""
MIN_SPAN = 0.7
"""The corners must reach across this much of the picture each way, or its rim is only guessed at."""


@dataclass(frozen=True)
class Lens:
    intrinsics: Intrinsics
    distortion: tuple[float, ...]
    """k1, k2, p1, p2 and k3."""
    reprojection_px: float


def solve_lens(views: Sequence[tuple[Array, Array]], size: tuple[int, int]) -> Lens:
    """Each view is the board's corners (N, 3) and their pixels. Raises InputError if they are too poor."""
    if len(views) < MIN_VIEWS:
        raise InputError(f"There are {len(views)} views of the board, and a lens needs {MIN_VIEWS}.")
    points, pixels = ([view[part].astype(np.float32) for view in views] for part in (0, 1))
    if np.any(np.ptp(np.concatenate(pixels), axis=0) < MIN_SPAN * np.array(size)):
        raise InputError("The board kept to one part of the picture. Show it at each edge too.")
    error_px, matrix, distortion, turns, _, spreads, *_ = opencv().calibrateCameraExtended(
        points, pixels, size, None, None
    )
    if error_px > MAX_REPROJECTION_PX:
        raise InputError(
            f"The views disagree by {error_px:.1f} px. Keep the board flat and still. A fisheye lens needs a "
            "camera file from another program."
        )
    normals = Rotation.from_rotvec(np.reshape(turns, (-1, 3))).apply((0, 0, 1))
    is_tilted = (normals @ normals.T).min() < np.cos(MIN_TILT_RAD)
    if not (is_tilted and 2 * spreads.ravel()[0] < MAX_FOCAL_ERROR * matrix[0, 0]):
        raise InputError("The views do not settle the focal length. Tilt the board by 20° or more each way.")
    intrinsics = Intrinsics(*size, *matrix[(0, 1, 0, 1), (0, 1, 2, 2)].tolist())
    return Lens(intrinsics, tuple(distortion.ravel().tolist()), float(error_px))


def lens_path(cell: Cell, camera: str) -> Path:
    return cell.beside(cell.cameras[camera].lens or Path(f"{cell.path.stem}.{camera}.lens.json"))


def check_lens_path(cell: Cell, camera: str) -> None:
    """Raise InputError if saving a lens would replace a file that is not one of ours."""
    path = lens_path(cell, camera)
    if not is_json_with(path, "fx", "fy", "distortion_coefficients"):
        refuse_to_replace(path.parent, [path.name])


def save_lens(cell: Cell, camera: str, lens: Lens) -> Path:
    check_lens_path(cell, camera)
    path = lens_path(cell, camera)
    keys = asdict(lens.intrinsics) | {"distortion_coefficients": lens.distortion}
    path.parent.mkdir(parents=True, exist_ok=True)
    write_whole(path, json.dumps(keys, indent=2) + "\n")
    return path


def read_lens(cell: Cell, camera: str) -> Calibration:
    path = lens_path(cell, camera)
    if not path.exists():
        raise InputError(
            f"The lens of the webcam {camera!r} is not calibrated: there is no {path}. Run `sofar calibrate "
            f"{cell.path} --camera {camera} --lens`."
        )
    return read_camera(path, *cell.cameras[camera].size)
