"""A picture, its depth and its camera, from arrays or from files as people have them."""

import os
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from PIL import ExifTags, Image, ImageOps

from sofar_agent.errors import InputError
from sofar_agent.perception.photo.camera_file import Calibration, read_camera
from sofar_agent.perception.photo.camera_formats import read_array
from sofar_agent.perception.photo.distortion import Undistortion
from sofar_agent.perception.photo.planes import Plane, find_planes, point_map
from sofar_agent.perception.photo.plausibility import UNIT_ADVICE, doubt_depth_unit, doubt_pose
from sofar_agent.spatial.camera import Intrinsics, depth_in_metres
from sofar_agent.spatial.poses import Array

MAX_PIXELS = 64_000_000
MIN_SIDE_PX = 32
MAX_ASPECT = 8
WORKING_PX = 1280
"""A longer side is scaled down to this. No model here reads more."""
FORMATS = ("PNG", "JPEG", "WEBP", "BMP", "TIFF", "GIF", "PPM", "AVIF")
DEFAULT_FOCAL_35MM = 28.0
FILM_DIAGONAL_MM = 43.27
EVIDENT_DEPTH_M = (0.12, 12.0)
"""A typical depth outside this range more likely means another unit, unless the unit is stated."""
MIN_MEASURED_SHARE = 0.02
MIN_SHIFT_PX = 0.5
"""A lens that moves no pixel this far is not worth the blur of resampling."""
ASSUMED_UNIT = (
    "Depth is read as millimetres. For another unit, such as a RealSense D405's 0.1 mm, set depth_unit_m in "
    "the camera file."
)
NOTED_LOSS, MAX_LOSS = 0.01, 0.7
"""Shares of a picture that correcting its lens leaves out. A circular fisheye loses about half."""

EstimateDepth = Callable[[Array], Array]
"""From (H, W, 3) colour to (H, W) metres."""
Source = str | os.PathLike[str] | Array | Image.Image
CameraSource = str | os.PathLike[str] | Mapping[str, Any] | Array


@dataclass(frozen=True, eq=False)
class Photo:
    """At the working size, and free of lens distortion."""

    color: Array
    depth: Array | None
    """Metres, with 0 for holes."""
    intrinsics: Intrinsics
    camera_to_world: Array | None = None
    file_size: tuple[int, int] = (0, 0)
    """The width and height of the upright picture as it was given."""
    notes: tuple[str, ...] = ()
    """What was assumed, for the user to hear."""
    undistortion: Undistortion | None = None
    """How the lens's distortion was taken out, if it had any."""

    @property
    def file_scale(self) -> float:
        """Pixels of the given picture for each working pixel, before the lens is corrected."""
        return self.file_size[0] / (self.undistortion.raw if self.undistortion else self.intrinsics).width

    def file_mask(self, mask: Array) -> Array:
        """Carry a mask of this picture into the pixels of the picture as it was given."""
        raw = self.undistortion.raw_mask(mask) if self.undistortion else mask
        return np.array(Image.fromarray(raw).resize(self.file_size, Image.Resampling.NEAREST))

    def file_box(self, mask: Array) -> list[int]:
        """The left, top, right and bottom of a mask of this picture, in the picture as it was given."""
        if self.undistortion:
            columns, rows = np.rint(self.undistortion.raw_pixels(mask)).T
        else:
            columns, rows = np.flatnonzero(mask.any(axis=0)), np.flatnonzero(mask.any(axis=1))
        box = np.array([columns.min(), rows.min(), columns.max() + 1, rows.max() + 1])
        return np.rint(box * self.file_scale).astype(int).tolist()


def read_photo(
    image: Source,
    depth: Source | None = None,
    camera: CameraSource | None = None,
    estimate: EstimateDepth | None = None,
) -> Photo:
    """Read and check the three, and bring them to the working size. Raises InputError, with the cause."""
    picture = _read_picture(image)
    focal_mm = picture.getexif().get_ifd(ExifTags.IFD.Exif).get(ExifTags.Base.FocalLengthIn35mmFilm)
    picture = _as_rgb(ImageOps.exif_transpose(picture))
    if min(picture.size) < max(MIN_SIDE_PX, max(picture.size) / MAX_ASPECT):
        raise InputError(
            f"{_called(image, 'The array')} is {picture.width}x{picture.height}. Give a picture of at "
            f"least {MIN_SIDE_PX} pixels a side, and at most {MAX_ASPECT} times as long as it is wide."
        )
    values = None if depth is None else _read_depth(depth, picture.size)
    calibration, lens_notes = _calibration(camera, picture.size, focal_mm)
    lens = calibration.intrinsics.resized(round(picture.width * min(1, WORKING_PX / max(picture.size))))
    color = np.array(picture.resize((lens.width, lens.height), Image.Resampling.LANCZOS))
    depth_name, metres = "the depth array" if depth is None else _called(depth, "the depth array"), None
    if values is not None:
        # A blend of two depths would hang in the air between them.
        whole = Image.fromarray(_in_metres(values, calibration.depth_unit_m, depth_name))
        metres = np.array(whole.resize((lens.width, lens.height), Image.Resampling.NEAREST))
    photo = _undistorted(Photo(color, metres, lens, file_size=picture.size), calibration)
    planes = [] if photo.depth is None else find_planes(point_map(photo.depth, photo.intrinsics))
    photo = _posed(_with_unit_checked(photo, calibration, planes, depth_name), calibration, planes)
    if values is not None:
        is_assumed = calibration.depth_unit_m is None and values.dtype.kind in "iu"
        return _noted(photo, *lens_notes, *[ASSUMED_UNIT] * is_assumed)
    if estimate is None:
        return _noted(photo, "There is no depth, so lengths are unknown. Give --depth, or set depth_model.")
    photo = replace(photo, depth=estimate(photo.color))
    return _noted(photo, "Depth is estimated from colour, so lengths are rough.", *lens_notes)


def _noted(photo: Photo, *notes: str) -> Photo:
    return replace(photo, notes=(*photo.notes, *notes))


def _undistorted(photo: Photo, calibration: Calibration) -> Photo:
    """The same view through a pinhole, which is what all later geometry assumes."""
    if calibration.distortion is None:
        return photo
    undistortion = Undistortion.fit(calibration.distortion, photo.intrinsics, WORKING_PX)
    pinhole, lost_share = undistortion.pinhole, undistortion.lost_share
    if lost_share > MAX_LOSS or min(pinhole.width, pinhole.height) < MIN_SIDE_PX:
        raise InputError(
            f"The distortion coefficients in {calibration.name} describe no lens that could take this "
            "picture. Check `distortion_model`, and that they are in OpenCV's order: k1, k2, p1, p2, k3."
        )
    if undistortion.shift_px < MIN_SHIFT_PX:
        return photo
    note = (
        f"Lens distortion was corrected with the {calibration.distortion.model} model. If the picture is "
        "rectified already, add `rectified: true` to the camera file."
    )
    if lost_share > NOTED_LOSS:
        note += f" The outer {lost_share:.0%} of the picture cannot be corrected, and is left out."
    color = undistortion.color(photo.color)
    depth = None if photo.depth is None else undistortion.depth(photo.depth)
    return _noted(
        replace(photo, color=color, depth=depth, intrinsics=pinhole, undistortion=undistortion), note
    )


def _with_unit_checked(photo: Photo, calibration: Calibration, planes: list[Plane], name: str) -> Photo:
    """An absurd scale is refused if the unit was assumed, and noted if it was stated."""
    if photo.depth is None:
        return photo
    if not photo.depth.any():
        raise InputError(f"{name} has depth only where the lens cannot be corrected. Give another frame.")
    doubt = doubt_depth_unit(photo.depth, planes, calibration.pose, name)
    if doubt and doubt.is_certain and calibration.depth_unit_m is None:
        raise InputError(doubt.message)
    return _noted(photo, doubt.message) if doubt else photo


def _posed(photo: Photo, calibration: Calibration, planes: list[Plane]) -> Photo:
    """Give the photo its camera's pose, unless that makes the scene absurd."""
    pose = calibration.pose
    if pose is None:
        return photo
    doubt = doubt_pose(pose, planes, calibration.name)
    if doubt and pose.is_optional:
        return _noted(photo, f"{doubt.message} It is left out, so results are in the camera's frame.")
    if doubt and doubt.is_certain and not pose.is_vouched:
        raise InputError(f"{doubt.message} If it is right as it is, add `camera_axes: opencv`.")
    photo = replace(photo, camera_to_world=pose.camera_to_world)
    return _noted(photo, doubt.message) if doubt else photo


def _called(source: Source, otherwise: str) -> str:
    """How an error names an input."""
    return os.fspath(source) if isinstance(source, str | os.PathLike) else otherwise


def _read_picture(source: Source) -> Image.Image:
    if isinstance(source, str | os.PathLike):
        return _open(Path(source), "picture")
    if isinstance(source, Image.Image):
        return source
    pixels = np.asarray(source)
    is_picture = pixels.ndim == 2 or (pixels.ndim == 3 and pixels.shape[2] in (3, 4))
    if not is_picture or pixels.dtype != np.uint8 or not 0 < pixels.size <= 4 * MAX_PIXELS:
        raise InputError(
            f"The picture is an array of {pixels.dtype} with shape {pixels.shape}. Give (H, W, 3) uint8 in "
            f"RGB order, with at most {MAX_PIXELS // 10**6} million pixels."
        )
    return Image.fromarray(pixels)


def _open(path: Path, what: str) -> Image.Image:
    if not path.is_file():
        raise InputError(f"The {what} {path} does not exist. Check its path.")
    too_large = InputError(
        f"{path} is over the limit of {MAX_PIXELS // 10**6} million pixels. Scale it down."
    )
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path, formats=FORMATS) as picture:
            if picture.width * picture.height > MAX_PIXELS:
                raise too_large
            picture.load()
            picture.getexif().get_ifd(ExifTags.IFD.Exif)
            return picture
    except Image.DecompressionBombError:
        raise too_large from None
    except (OSError, ValueError, SyntaxError) as error:
        raise InputError(
            f"The {what} {path} is damaged or in an unknown format. Save it as "
            f"{'PNG or JPEG' if what == 'picture' else '16-bit PNG or .npy'}."
        ) from error


def _as_rgb(picture: Image.Image) -> Image.Image:
    if picture.mode.startswith(("I", "F")):
        # Pillow would clip these at 255, and a 12-bit camera fills few of its 16 bits.
        levels = np.nan_to_num(np.asarray(picture, dtype=np.float32), posinf=0).clip(min=0)
        picture = Image.fromarray(np.rint(levels * 255 / max(levels.max(), 1e-9)).astype(np.uint8))
    # A renderer may leave the fourth channel empty.
    if picture.has_transparency_data and (clear := picture.convert("RGBA")).getchannel("A").getbbox():
        picture = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), clear)
    return picture.convert("RGB")


def _calibration(
    camera: CameraSource | None, size: tuple[int, int], focal_mm: object
) -> tuple[Calibration, tuple[str, ...]]:
    if camera is not None:
        return read_camera(camera, *size), ()
    stated = float(focal_mm) if isinstance(focal_mm, int | float) and focal_mm > 0 else None
    focal_px = (stated or DEFAULT_FOCAL_35MM) / FILM_DIAGONAL_MM * float(np.hypot(*size))
    note = (
        f"There is no camera file, so the focal length is {'read from EXIF as' if stated else 'taken to be'} "
        f"{stated or DEFAULT_FOCAL_35MM:g} mm on 35 mm film ({focal_px:.0f} pixels). "
        "Give --camera for true sizes."
    )
    return Calibration(Intrinsics(*size, focal_px, focal_px, (size[0] - 1) / 2, (size[1] - 1) / 2)), (note,)


def _read_depth(source: Source, size: tuple[int, int]) -> Array:
    path = _called(source, "array")
    if not isinstance(source, str | os.PathLike):
        values = np.asarray(source).squeeze()
    elif path.lower().endswith(".npy") and Path(path).is_file():
        values = read_array(Path(path), MAX_PIXELS).squeeze()
    else:
        values = np.asarray(ImageOps.exif_transpose(_open(Path(path), "depth file")))
    if values.dtype.kind not in "biuf":
        raise InputError(
            f"The depth {path} holds {values.dtype}. Give integers in millimetres, or floats in metres."
        )
    if values.dtype.itemsize == 1:
        raise InputError(
            f"The depth {path} is an 8-bit picture, which shows depth but has lost its lengths. Give the "
            "16-bit PNG in millimetres, or an .npy in metres."
        )
    if values.ndim != 2:
        raise InputError(f"The depth {path} has shape {values.shape}. Depth has one number for each pixel.")
    if values.shape[::-1] != size:
        advice = (
            "One of them is turned, perhaps by the picture's EXIF tag. Turn the depth to match."
            if values.shape == size
            else "Align depth to colour, at the same size."
        )
        raise InputError(
            f"The sizes differ: the depth {path} is {values.shape[1]}x{values.shape[0]}, and the picture is "
            f"{size[0]}x{size[1]}. {advice}"
        )
    return values


def _in_metres(values: Array, unit_m: float | None, path: str) -> Array:
    measured = values[np.isfinite(values) & (values > 0) & (values != np.iinfo(np.uint16).max)]
    if measured.size < MIN_MEASURED_SHARE * values.size:
        raise InputError(f"{path} holds almost no positive depth. Give another frame, or leave --depth out.")
    typical, is_integer = float(np.median(measured)), values.dtype.kind in "iu"
    if (
        unit_m is None
        and not EVIDENT_DEPTH_M[0] <= typical / (1000 if is_integer else 1) <= EVIDENT_DEPTH_M[1]
    ):
        raise InputError(
            f"The units of {path} are ambiguous. Its typical value is {typical:g}, which is unlikely in "
            f"{'millimetres, as integers' if is_integer else 'metres, as floats'} are read. {UNIT_ADVICE}"
        )
    try:
        return depth_in_metres(values, unit_m)
    except InputError as error:
        raise InputError(
            f"The typical value in {path} is {typical:g}, which is no camera's depth in units of {unit_m} m. "
            f"{UNIT_ADVICE}"
        ) from error
