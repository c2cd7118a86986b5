"""One demonstration, held in memory until it is known to be worth keeping."""

import io
from dataclasses import dataclass

import numpy as np
from PIL import Image

from sofar_agent.hardware.real.link import sdk
from sofar_agent.spatial.poses import Array

EXTRA = "record"
CODEC, PIXEL_FORMAT = "h264", "yuv420p"
ENCODER_OPTIONS = {"g": "2", "crf": "23", "preset": "veryfast"}
"""Training reads frames in any order, so every other one is a key frame, as in LeRobot's own videos."""
SAMPLE_STEP_PX = 16


@dataclass(frozen=True, eq=False)
class Video:
    mp4: bytes
    width: int
    height: int
    colours: Array
    """(N, 3) from 0 to 1: a sample of its pixels, for the statistics that a policy is normalised by."""


@dataclass(frozen=True, eq=False)
class Episode:
    task: str
    robot: str
    fps: int
    names: list[str]
    """Of the columns of `states` and `actions`, which have a row for each frame."""
    states: Array
    actions: Array
    videos: dict[str, Video]


class VideoEncoder:
    """Compresses a camera's pictures as they come. The first one sets the video's shape."""

    def __init__(self, fps: int, width_px: int) -> None:
        self._av, self._file, self._width_px = sdk("av", EXTRA), io.BytesIO(), width_px
        self._container = self._av.open(self._file, "w", format="mp4")
        self._stream = self._container.add_stream(CODEC, rate=fps, options=ENCODER_OPTIONS)
        self._colours: list[Array] = []

    def add(self, color: Array) -> None:
        """Append an (H, W, 3) picture."""
        stream = self._stream
        if not self._colours:
            # The codec needs even sides.
            stream.width = self._width_px // 2 * 2
            stream.height = round(stream.width * color.shape[0] / color.shape[1] / 2) * 2
            stream.pix_fmt = PIXEL_FORMAT
        picture = np.asarray(Image.fromarray(color).resize((stream.width, stream.height)))
        self._colours.append(picture[::SAMPLE_STEP_PX, ::SAMPLE_STEP_PX].reshape(-1, 3))
        self._container.mux(stream.encode(self._av.VideoFrame.from_ndarray(picture, format="rgb24")))

    def finish(self) -> Video:
        width, height = self._stream.width, self._stream.height
        self._container.mux(self._stream.encode())
        self._container.close()
        return Video(self._file.getvalue(), width, height, np.concatenate(self._colours) / 255)
