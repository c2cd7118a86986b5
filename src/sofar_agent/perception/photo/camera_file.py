"""Camera files: our own, a bare 3x3 matrix, or ROS `camera_info`."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import AliasChoices, AliasPath, BaseModel, ConfigDict, Field, RootModel, ValidationError

from sofar_agent.errors import InputError
from sofar_agent.files import explain, read_document, read_text
from sofar_agent.spatial.camera import Intrinsics
from sofar_agent.spatial.poses import Array

MAX_OFF_CENTRE = 0.2
"""As a share of the picture. Intrinsics made for half or twice its size are off by 0.25 or more."""
FOCAL_WIDTHS = (0.1, 50.0)
RIGID_TOLERANCE = 0.01
MATRIX_SUFFIXES = (".txt", ".csv", ".tsv")

Positive = Annotated[float, Field(gt=0)]
Matrix = list[list[float]] | list[float]


class _Ours(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    fx: Positive
    fy: Positive
    cx: float
    cy: float
    width: int | None = None
    height: int | None = None
    depth_unit_m: Positive | None = None
    camera_to_world: Matrix | None = None


class _Ros(BaseModel):
    """A calibration file, or the message as ROS 1 or 2 prints it."""

    model_config = ConfigDict(allow_inf_nan=False)

    matrix: Matrix = Field(
        validation_alias=AliasChoices(AliasPath("camera_matrix", "data"), "camera_matrix", "K", "k")
    )
    width: int | None = Field(None, validation_alias=AliasChoices("image_width", "width"))
    height: int | None = Field(None, validation_alias=AliasChoices("image_height", "height"))
    depth_unit_m: Positive | None = None
    camera_to_world: Matrix | None = None


@dataclass(frozen=True, eq=False)
class Calibration:
    intrinsics: Intrinsics
    depth_unit_m: float | None = None
    camera_to_world: Array | None = None


def read_camera(
    source: str | os.PathLike[str] | Mapping[str, Any] | Array, width: int, height: int
) -> Calibration:
    """The calibration of a picture of this size, from a file, a dictionary of its keys, or a matrix."""
    is_file = isinstance(source, str | os.PathLike)
    path = os.fspath(source) if isinstance(source, str | os.PathLike) else "`camera`"
    given = _parse(Path(path)) if is_file else _from_values(source, path)
    if (given.width or width, given.height or height) != (width, height):
        raise InputError(
            f"{path} is for a picture of size {given.width}x{given.height}, not {width}x{height}. "
            "Give the camera file that was made at the picture's size."
        )
    lens = given if isinstance(given, _Ours) else _lens(given.matrix, path)
    off_centre = max(abs(lens.cx / width - 0.5), abs(lens.cy / height - 0.5))
    if off_centre > MAX_OFF_CENTRE or not FOCAL_WIDTHS[0] < min(lens.fx, lens.fy) / width < FOCAL_WIDTHS[1]:
        raise InputError(
            f"{path} has focal length {lens.fx:g} and centre ({lens.cx:g}, {lens.cy:g}), which do not fit a "
            f"picture of size {width}x{height}. Give them in pixels, at the picture's size."
        )
    pose = None if given.camera_to_world is None else _pose(given.camera_to_world, path)
    return Calibration(
        Intrinsics(width, height, lens.fx, lens.fy, lens.cx, lens.cy), given.depth_unit_m, pose
    )


def read_array(path: Path, max_values: int) -> Array:
    """An `.npy` of numbers. It is mapped, so that its size is known before it is read."""
    try:
        array = np.load(path, mmap_mode="r", allow_pickle=False)
    except (OSError, ValueError, EOFError) as error:
        raise InputError(f"{path} is not a whole .npy array of numbers. Save it with numpy.save.") from error
    if not isinstance(array, np.ndarray) or array.dtype.kind not in "iuf":
        raise InputError(f"{path} is not one array of numbers. Save it with numpy.save.")
    if array.size > max_values:
        raise InputError(f"{path} has {array.size:,} values, over the limit of {max_values:,}.")
    return np.array(array, array.dtype.newbyteorder("="))


def _parse(path: Path) -> _Ours | _Ros:
    if not path.is_file():
        raise InputError(f"The camera file {path} does not exist. Check its path.")
    if path.suffix.lower() == ".npy":
        return _bare(read_array(path, 16).tolist(), path)
    if path.suffix.lower() in MATRIX_SUFFIXES:
        lines = [line.partition("#")[0] for line in read_text(path).splitlines()]
        return _bare(" ".join(lines).translate(str.maketrans(',;[]"', "     ")).split(), path)
    return _from_values(read_document(path, RootModel[Any]).root, str(path))


def _from_values(content: Any, path: str) -> _Ours | _Ros:
    if not isinstance(content, Mapping):
        return _bare(content, path)
    form = _Ros if content.keys() & {"camera_matrix", "K", "k"} else _Ours
    try:
        return form.model_validate(
            {name: v.tolist() if hasattr(v, "tolist") else v for name, v in content.items()}
        )
    except ValidationError as error:
        raise InputError(f"{path}: {explain(error, form)}") from None


def _bare(values: Any, path: Path | str) -> _Ros:
    try:
        return _Ros.model_validate({"K": values})
    except ValueError:
        raise InputError(
            f"{path} holds more than numbers. Give the 3x3 matrix alone, or a .json with fx, fy, cx, cy."
        ) from None


def _square(values: Matrix, side: int) -> Array | None:
    try:
        return np.array(values, dtype=float).reshape(side, side)
    except ValueError:
        return None


def _lens(values: Matrix, path: str) -> _Ours:
    given = _square(values, 3)
    # MATLAB and Open3D write it by columns.
    for matrix in () if given is None else (given, given.T):
        if np.allclose(matrix[2], (0, 0, 1)) and min(matrix[0, 0], matrix[1, 1]) > 0:
            return _Ours(fx=matrix[0, 0], fy=matrix[1, 1], cx=matrix[0, 2], cy=matrix[1, 2])
    raise InputError(f"{path} is not a 3x3 camera matrix. Write it as [[fx, 0, cx], [0, fy, cy], [0, 0, 1]].")


def _pose(values: Matrix, path: str) -> Array:
    pose = _square(values, 4)
    if (
        pose is None
        or not np.allclose(pose[3], (0, 0, 0, 1))
        or not np.allclose(pose[:3, :3] @ pose[:3, :3].T, np.eye(3), atol=RIGID_TOLERANCE)
        or np.linalg.det(pose[:3, :3]) < 0
    ):
        raise InputError(
            f"{path}: camera_to_world is not a rigid 4x4 transform. Write it by rows, ending in [0, 0, 0, 1]."
        )
    return pose
