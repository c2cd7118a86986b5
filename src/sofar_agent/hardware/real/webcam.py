"""A plain USB webcam, through OpenCV. It gives colour and no depth."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from sofar_agent.errors import InputError
from sofar_agent.hardware.real.link import Link, sdk
from sofar_agent.perception.photo.camera_file import Calibration
from sofar_agent.perception.photo.distortion import Undistortion
from sofar_agent.spatial.camera import CALIBRATED_SLACK_M, Frame, Intrinsics
from sofar_agent.spatial.poses import Array
from sofar_agent.spatial.sensor_model import SensorModel

FRAME_TIMEOUT_S = 4.0
WARM_UP_FRAMES = 20
"""Automatic exposure needs this many."""
STALE_FRAMES = 5
"""The driver queues four, and one is on the cable. All were exposed before they were asked for."""
ADVICE = "Check that it is plugged in, that you may read it, and that no other program has it."


class VideoStream:
    """A webcam's pictures as its lens bends them. `device` is a path, or OpenCV's number for it."""

    def __init__(self, link: Link, device: Path | int, mode: tuple[int, int, int]) -> None:
        self._link, self._cv2 = link, sdk("cv2", "webcam")
        if isinstance(device, Path) and not device.exists():
            raise InputError(f"There is no webcam at {device}. Plug it in, and look under /dev/v4l/by-id.")
        self._video = link.connect(lambda: self._open(device, *mode), ADVICE)

    def read(self) -> Array:
        """(H, W, 3): a picture that was exposed after this call."""
        return self._link.call(lambda: _take(self._video, STALE_FRAMES), FRAME_TIMEOUT_S)

    def close(self) -> None:
        self._link.close(self._video.release)

    def _open(self, device: Path | int, width: int, height: int, fps: int) -> Any:
        cv2 = self._cv2
        video = cv2.VideoCapture(device if isinstance(device, int) else str(device))
        try:
            if not video.isOpened():
                raise ConnectionError("it does not open as a video device")
            # Uncompressed, two webcams are too much for one USB 2 bus.
            video.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
            video.set(cv2.CAP_PROP_FRAME_WIDTH, width)
            video.set(cv2.CAP_PROP_FRAME_HEIGHT, height)
            video.set(cv2.CAP_PROP_FPS, fps)
            video.set(cv2.CAP_PROP_AUTOFOCUS, 0)  # Focusing changes the focal length.
            rows, columns, _ = _take(video, WARM_UP_FRAMES).shape
            if (columns, rows) != (width, height):
                raise InputError(
                    f"The webcam {device} gives {columns}×{rows}, and not {width}×{height}. Give a `size` "
                    "that it offers."
                )
        except BaseException:
            video.release()
            raise
        return video


class Webcam:
    """`locate` gives its pose in the world at a `time.monotonic()`."""

    sensor = SensorModel(has_depth=False)

    def __init__(
        self,
        name: str,
        stream: VideoStream,
        lens: Calibration,
        locate: Callable[[float], Array],
        camera_to_tcp: Array | None,
    ) -> None:
        self.name, self.camera_to_tcp, self._stream, self._locate = name, camera_to_tcp, stream, locate
        self._pinhole = lens.intrinsics
        # At its own focal length, a wide lens loses its corners and leaves no blank ones.
        bent = lens.distortion
        self._undistortion = None if bent is None else Undistortion(bent, self._pinhole, self._pinhole)

    def capture(self, width: int | None = None) -> Frame:
        color, lens = self._stream.read(), self._pinhole
        camera_to_world = self._locate(time.monotonic())
        if self._undistortion is not None:
            color = self._undistortion.color(color)
        step = max(1, lens.width // (width or lens.width))
        color = np.ascontiguousarray(color[::step, ::step])
        scaled = (value / step for value in (lens.fx, lens.fy, lens.cx, lens.cy))
        lens, depth = (
            Intrinsics(color.shape[1], color.shape[0], *scaled),
            np.zeros(color.shape[:2], np.float32),
        )
        return Frame(
            self.name, color, depth, lens, camera_to_world, slack_m=CALIBRATED_SLACK_M, sensor=self.sensor
        )


def _take(video: Any, skipped: int) -> Array:
    for _ in range(skipped):
        video.grab()
    is_read, bgr = video.read()
    if not is_read:
        raise ConnectionError("it gives no picture")
    return np.ascontiguousarray(bgr[..., ::-1])
