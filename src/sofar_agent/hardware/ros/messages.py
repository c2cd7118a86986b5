"""ROS messages, as dictionaries from a bag or from rosbridge, read into arrays. A fault raises ValueError."""

import base64
import io
import struct
from typing import Any

import numpy as np
from PIL import Image

from sofar_agent.spatial.poses import Array, pose_from_quat

Message = dict[str, Any]

IMAGE, COMPRESSED_IMAGE = "sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage"
CAMERA_INFO = "sensor_msgs/msg/CameraInfo"
MAX_PIXELS = 64_000_000
COLOR_CHANNELS = {
    "rgb8": (3, [0, 1, 2]),
    "bgr8": (3, [2, 1, 0]),
    "rgba8": (4, [0, 1, 2]),
    "bgra8": (4, [2, 1, 0]),
}
"""How many channels each encoding has, and which are red, green and blue."""
DEPTH_TYPES = {"16UC1": "u2", "mono16": "u2", "32FC1": "f4"}
DEPTH_HEADER = struct.Struct("<4xff")
"""What `compressedDepth` puts before its PNG: the two numbers by which float depth was quantised."""


def stamp_s(message: Message) -> float:
    stamp = message["header"]["stamp"]
    return float(stamp["sec"] + 1e-9 * stamp["nanosec"])


def frame_of(message: Message) -> str:
    return str(message["header"]["frame_id"]).lstrip("/")


def vector_of(vector: Message) -> Array:
    """rosbridge writes null for what is no number, which becomes NaN again."""
    return np.array([vector[axis] for axis in "xyz"], float)


def pose_of(position: Message, rotation: Message) -> Array:
    return pose_from_quat(vector_of(position), [rotation[axis] for axis in "xyzw"])


def pixels_of(image: Message) -> Array:
    """(H, W, 3) RGB for colour. (H, W) for depth, as integer millimetres or float metres."""
    data = base64.b64decode(image["data"]) if isinstance(image["data"], str) else bytes(image["data"])
    return _decompressed(data, image["format"]) if "format" in image else _unpacked(data, image)


def camera_keys(info: Message, *, rectified: bool) -> dict[str, Any]:
    """A `CameraInfo`, with a camera file's keys."""
    return {
        "width": info["width"],
        "height": info["height"],
        "camera_matrix": list(info["k"]),
        "projection_matrix": list(info["p"]) if any(info["p"]) else None,
        "distortion_model": info["distortion_model"],
        "distortion_coefficients": list(info["d"]),
        "rectified": rectified,
    }


def _unpacked(data: bytes, image: Message) -> Array:
    encoding, height, width, step = (image[key] for key in ("encoding", "height", "width", "step"))
    if encoding not in COLOR_CHANNELS | DEPTH_TYPES:
        raise ValueError(f"its encoding is {encoding!r}, and not {', '.join(COLOR_CHANNELS | DEPTH_TYPES)}")
    _check_size(width, height)
    count, channels = COLOR_CHANNELS.get(encoding, (1, 0))
    number = np.dtype("<>"[bool(image["is_bigendian"])] + DEPTH_TYPES.get(encoding, "u1"))
    if step < width * count * number.itemsize or len(data) < height * step:
        raise ValueError(
            f"its {len(data)} bytes, at {step} a row, are too few for {width}x{height} {encoding}"
        )
    strides = (step, count * number.itemsize, number.itemsize)
    pixels = np.ndarray((height, width, count), number, data, strides=strides)
    return pixels[..., channels].astype(number.newbyteorder("="))


def _decompressed(data: bytes, kind: str) -> Array:
    if "rvl" in kind:
        raise ValueError("it is compressed as RVL, and not as PNG")
    is_depth = "compressedDepth" in kind
    try:
        with Image.open(io.BytesIO(data[DEPTH_HEADER.size * is_depth :]), formats=("JPEG", "PNG")) as picture:
            _check_size(*picture.size)
            if picture.mode in ("L", "1"):
                raise ValueError("it is grey, and so neither colour nor depth")
            pixels = np.array(picture if picture.mode.startswith("I") else picture.convert("RGB"))
    except (OSError, SyntaxError, Image.DecompressionBombError) as error:
        raise ValueError(f"it is no whole JPEG or PNG ({error})") from error
    if is_depth and kind.startswith("32FC1"):
        scale, offset = DEPTH_HEADER.unpack_from(data)
        inverse = pixels.astype(np.float32) - offset
        return np.divide(scale, inverse, out=np.zeros_like(inverse), where=pixels > 0)
    return pixels


def _check_size(width: int, height: int) -> None:
    if not 0 < width * height <= MAX_PIXELS:
        raise ValueError(f"it is {width}x{height}, and must have 1 to {MAX_PIXELS // 10**6} million pixels")
