"""The viewer's camera, live."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np
from PIL import Image

from sofar_agent.app.web.board import Board, jpeg_address, matrix
from sofar_agent.errors import SofarError
from sofar_agent.hardware.ports import Camera
from sofar_agent.spatial.camera import Frame
from sofar_agent.spatial.poses import Array, invert

MOVING_PX, STILL_PX = 640, 1280
MIN_REST_S, REST_RATIO = 0.15, 2.0
"""After a frame, the camera is left alone for this many times as long as that took."""


class CameraFeed:
    """Posts the topic `camera`, with the `poses` of that moment, so that the names keep to the picture."""

    def __init__(self, board: Board, camera: Camera, poses: Callable[[], dict[str, Any]]) -> None:
        self._board, self._camera, self._poses = board, camera, poses
        self._due_s = 0.0
        self._shown: dict[str, Any] = {}

    @property
    def is_due(self) -> bool:
        return self._board.is_watched and time.monotonic() > self._due_s

    def show_if_due(self) -> None:
        if self.is_due:
            self.show(MOVING_PX)

    def show(self, width_px: int = STILL_PX) -> None:
        """Take a frame. A camera that fails is said to have, and ends no turn from here."""
        start_s = time.monotonic()
        try:
            frame = self._camera.capture(width_px)
        except SofarError as error:
            self._board.post("camera", {**self._shown, "fault": str(error)})
        else:
            with suppress(SofarError):
                self._shown = {
                    "image": jpeg_address(Image.fromarray(frame.color), STILL_PX),
                    "aspect": frame.intrinsics.width / frame.intrinsics.height,
                    "projection": matrix(world_to_clip(frame)),
                    "poses": self._poses(),
                }
                self._board.post("camera", self._shown)
        now_s = time.monotonic()
        self._due_s = now_s + max(MIN_REST_S, REST_RATIO * (now_s - start_s))

    def run_until(self, is_over: threading.Event) -> None:
        """Show frames on the calling thread, which a real camera allows if the robot does not carry it."""
        while not is_over.wait(MIN_REST_S / 2):
            self.show_if_due()


def world_to_clip(frame: Frame) -> Array:
    """The 4x4 projection after which x/w and y/w run from -1 to 1, rightwards and upwards in the picture."""
    lens = frame.intrinsics
    across = np.array([lens.fx, 0, lens.cx + 0.5, 0]) * 2 / lens.width
    down = np.array([0, lens.fy, lens.cy + 0.5, 0]) * 2 / lens.height
    ahead = np.array([0, 0, 1.0, 0])
    return np.array([across - ahead, ahead - down, np.zeros(4), ahead]) @ invert(frame.camera_to_world)
