"""One moment of a ROS camera: colour and depth that were taken together, and the lens that took them."""

from collections import deque
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from sofar_agent.errors import InputError
from sofar_agent.hardware.ros.camera_topics import CameraTopics
from sofar_agent.hardware.ros.messages import Message, camera_keys, frame_of, pixels_of, stamp_s
from sofar_agent.perception.photo.camera_file import read_camera
from sofar_agent.perception.photo.distortion import Distortion, Undistortion
from sofar_agent.spatial.camera import CALIBRATED_SLACK_M, Frame, Intrinsics, depth_in_metres
from sofar_agent.spatial.poses import Array
from sofar_agent.spatial.sensor_model import SensorModel

TOGETHER_S, MAX_SKEW_S = 0.02, 0.2
KEPT_IMAGES = 8
STRAIGHT_ENOUGH_PX = 0.25


class Pairing:
    """Hears colour and depth images, and keeps the pair whose stamps are nearest."""

    def __init__(self, topics: CameraTopics) -> None:
        self._heard: dict[str | None, deque[Message]] = {
            topic: deque(maxlen=KEPT_IMAGES) for topic in (topics.color, topics.depth)
        }
        self._topics, self._skew_s = topics, MAX_SKEW_S
        self.best: tuple[Message, Message] | None = None
        self.count = 0
        """Images heard since both topics began."""

    @property
    def is_settled(self) -> bool:
        """Whether waiting longer would bring no better pair."""
        return self._skew_s < TOGETHER_S or (self.best is not None and self.count > KEPT_IMAGES)

    def add(self, topic: str, image: Message) -> None:
        self._heard[topic].append(image)
        colors, depths = self._heard[self._topics.color], self._heard[self._topics.depth]
        self.count += bool(colors and depths)
        for color in colors:
            for depth in depths:
                if (skew_s := abs(stamp_s(color) - stamp_s(depth))) < self._skew_s:
                    self.best, self._skew_s = (color, depth), skew_s


@dataclass(frozen=True, eq=False)
class Shot:
    color: Array
    depth: Array | None
    """Integer millimetres, or float metres."""
    camera: dict[str, Any] | None
    """A camera file's keys."""
    frame: str
    """The colour lens's name in TF."""

    @classmethod
    def of(cls, topics: CameraTopics, color: Message, depth: Message | None, info: Message | None) -> "Shot":
        """Raises InputError if an image is damaged."""
        keys = None if info is None else camera_keys(info, rectified=topics.is_rectified)
        depths = None if depth is None else _pixels(topics.depth, depth)
        if keys is not None and depths is not None:
            # ROS fixes the units, so they are not a guess.
            keys["depth_unit_m"] = 1.0 if depths.dtype.kind == "f" else 0.001
        return cls(_pixels(topics.color, color), depths, keys, frame_of(color))

    def as_frame(self, name: str, camera_to_world: Array, sensor: SensorModel, width: int | None) -> Frame:
        """With the lens corrected, and thinned to no less than `width`."""
        if self.depth is None or self.camera is None:
            raise InputError(f"The camera {name!r} needs depth and a `CameraInfo` besides its colour.")
        if self.color.ndim != 3 or self.depth.shape != self.color.shape[:2]:
            raise InputError(
                f"The camera {name!r} gave colour {self.color.shape} and depth {self.depth.shape}. Check its "
                "`topics`, and align depth to colour."
            )
        color, depth = self.color, depth_in_metres(self.depth)
        calibration = read_camera(self.camera, depth.shape[1], depth.shape[0])
        lens = calibration.intrinsics
        if calibration.distortion and (undistortion := _undistortion(calibration.distortion, lens)):
            color, depth, lens = undistortion.color(color), undistortion.depth(depth), undistortion.pinhole
        step = max(1, lens.width // (width or lens.width))
        color, depth = np.ascontiguousarray(color[::step, ::step]), depth[::step, ::step]
        scaled = (value / step for value in (lens.fx, lens.fy, lens.cx, lens.cy))
        lens = Intrinsics(depth.shape[1], depth.shape[0], *scaled)
        return Frame(name, color, depth, lens, camera_to_world, slack_m=CALIBRATED_SLACK_M, sensor=sensor)


@lru_cache(maxsize=6)
def _undistortion(distortion: Distortion, lens: Intrinsics) -> Undistortion | None:
    undistortion = Undistortion.fit(distortion, lens, max(lens.width, lens.height))
    return undistortion if undistortion.shift_px > STRAIGHT_ENOUGH_PX else None


def _pixels(topic: str | None, image: Message) -> Array:
    try:
        return pixels_of(image)
    except ValueError as error:
        raise InputError(f"An image on {topic} cannot be read: {error}.") from error
