"""The calibration file, and the pose that a cell gives each of its cameras."""

import zlib
from datetime import date
from pathlib import Path

import numpy as np
from pydantic import Field

from sofar_agent.errors import InputError
from sofar_agent.files import read_document, write_whole
from sofar_agent.hardware.calibration.lens import read_lens
from sofar_agent.hardware.calibration.solve import Solution
from sofar_agent.hardware.cell_file import Cell, as_mount
from sofar_agent.motion.robots.descriptions import Config, Mount
from sofar_agent.outputs import is_json_with, refuse_to_replace
from sofar_agent.spatial.poses import Array, quat_xyzw

VERSION = 1


class Calibration(Config):
    version: int = Field(ge=VERSION, le=VERSION)
    pose: Mount
    made_for: dict[str, str]
    """The parts of the cell file that the pose depends on."""
    made_on: date
    views: int
    left_out: int
    scatter_m: float
    reprojection_px: float | None
    """None for a fit to the arm's own shape."""
    error_m: float
    error_rad: float


def calibration_path(cell: Cell, camera: str) -> Path:
    """A rehearsal has a file of its own, so that it never replaces the real camera's."""
    path = cell.beside(cell.cameras[camera].calibration or Path(f"{cell.path.stem}.{camera}.json"))
    return path.with_name(f"{path.stem}.sim.json") if cell.is_simulated else path


def check_calibration_path(cell: Cell, camera: str) -> None:
    """Raise InputError if saving a calibration would replace a file that is not one."""
    path = calibration_path(cell, camera)
    if not is_json_with(path, "version", "pose", "made_for"):
        refuse_to_replace(path.parent, [path.name])


def save_calibration(cell: Cell, camera: str, solution: Solution) -> Calibration:
    figures = ("views", "left_out", "scatter_m", "reprojection_px", "error_m", "error_rad")
    stored = Calibration(
        version=VERSION,
        pose=as_mount(solution.camera_to_mount),
        made_for=_basis(cell, camera),
        made_on=date.today(),
        **{name: getattr(solution, name) for name in figures},
    )
    check_calibration_path(cell, camera)
    path = calibration_path(cell, camera)
    path.parent.mkdir(parents=True, exist_ok=True)
    write_whole(path, stored.model_dump_json(indent=2) + "\n")
    return stored


def camera_pose(cell: Cell, camera: str) -> Array:
    """In the frame that it is mounted in: by its calibration, or else as the cell file states it."""
    path, given = calibration_path(cell, camera), cell.cameras[camera]
    remedy = f"Run `sofar calibrate {cell.path} --camera {camera}`."
    if not path.exists():
        if given.pose is not None and given.calibration is None:
            return given.pose.pose
        if given.mount == "base":
            raise InputError(
                f"Measure where the camera {camera!r} is on the base, and give that as its `pose`."
            )
        raise InputError(f"The camera {camera!r} is not calibrated: there is no {path}. {remedy}")
    stored = read_document(path, Calibration)
    for part, value in _basis(cell, camera).items():
        if stored.made_for.get(part) != value:
            raise InputError(f"{path} was made before the {part} changed, so it no longer holds. {remedy}")
    return stored.pose.pose


def rough_pose(cell: Cell, camera: str) -> Array:
    """Where a fit with no board starts: a calibration that still holds, or else the cell file's `pose`."""
    try:
        return camera_pose(cell, camera)
    except InputError:
        if (given := cell.cameras[camera].pose) is None:
            raise InputError(
                f"With no board, the camera {camera!r} needs a rough `pose` in {cell.path}, right within "
                "about 5 cm and 5°. Measure it, or calibrate with the board."
            ) from None
        return given.pose


def _basis(cell: Cell, name: str) -> dict[str, str]:
    camera, arm, effector = cell.cameras[name], cell.arm, cell.effector
    basis = {"camera's mount": camera.mount, "camera's serial number": camera.serial or ""}
    if camera.is_on_ros and camera.topics:
        basis["camera's topic"] = camera.topics.color or ""
    if camera.is_webcam and not cell.is_simulated:
        lens = read_lens(cell, name)
        basis["webcam's device"] = str(camera.device)
        basis["webcam's lens"] = f"{zlib.crc32(repr((lens.intrinsics, lens.distortion)).encode()):08x}"
    if arm is not None:
        basis["arm's driver"] = arm.driver
        if camera.mount == "wrist":
            basis["effector"] = (
                f"{effector.kind} {effector.length_m:g} {arm.flange or ''} {_text(arm.mount)}".strip()
            )
            if effector.kind == "jaw" and not effector.is_franka_hand:
                jaw = effector.name or effector.root or f"{effector.opening_m:g}"
                basis["effector"] += f" {jaw}"
        else:
            basis["arm's base"] = _text(arm.base)
    return basis


def _text(mount: Mount | None) -> str:
    values = () if mount is None else (*mount.position, *quat_xyzw(mount.pose))
    return " ".join(f"{value + 0.0:g}" for value in np.round(values, 5))
