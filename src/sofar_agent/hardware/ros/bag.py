"""ROS 1, ROS 2 and MCAP bags, read through rosbags."""

import contextlib
import dataclasses
import sqlite3
import threading
import time
from collections.abc import Callable, Collection, Generator, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from sofar_agent.errors import InputError
from sofar_agent.hardware.real.link import sdk
from sofar_agent.hardware.ros.camera_topics import CameraFinder, CameraTopics
from sofar_agent.hardware.ros.messages import CAMERA_INFO, COMPRESSED_IMAGE, IMAGE, Message
from sofar_agent.hardware.ros.shots import MAX_SKEW_S, Pairing, Shot
from sofar_agent.hardware.ros.tf import TF_TOPICS, TransformTree
from sofar_agent.spatial.camera import Frame
from sofar_agent.spatial.poses import Array
from sofar_agent.spatial.sensor_model import SensorModel

SUFFIXES = (".bag", ".db3", ".mcap")
MAX_CAMERA_TOPICS = 200
MAX_UNPAIRED = 300
"""If no colour and depth match among this many images, their stamps are from different clocks."""
TF_WINDOW_S = 2.0
REALSENSE_TOPIC = "/file_version"


def is_bag(path: Path) -> bool:
    """A ROS 2 bag is a folder, or the one file in it."""
    return path.suffix.lower() in SUFFIXES or path.is_dir()


def is_realsense_recording(path: Path) -> bool:
    """A `.db3` that RealSense's own library wrote. Only that library can align its depth."""
    if path.suffix.lower() != ".db3" or not path.is_file():
        return False
    address = f"{path.resolve().as_uri()}?mode=ro"
    with contextlib.suppress(sqlite3.Error), contextlib.closing(sqlite3.connect(address, uri=True)) as base:
        return bool(base.execute("SELECT 1 FROM topics WHERE name = ?", (REALSENSE_TOPIC,)).fetchone())
    return False


class Bag:
    """One camera in a bag. Times are seconds from the bag's start. Any fault raises InputError."""

    def __init__(self, path: Path, wanted: CameraTopics, how_to_choose: str) -> None:
        self._path = path
        if not path.exists():
            raise InputError(f"The bag {path} does not exist. Check its path.")
        if path.is_dir() and not (path / "metadata.yaml").is_file():
            raise InputError(f"The folder {path} has no metadata.yaml. Give a ROS 2 bag's folder, or a file.")
        reading, types = sdk("rosbags.highlevel", "bags"), sdk("rosbags.typesys", "bags")
        with self._reading():
            # Bags from before ROS 2 Iron do not define their messages.
            self._reader = reading.AnyReader(
                [path], default_typestore=types.get_typestore(types.Stores.LATEST)
            )
            self._reader.open()
        try:
            self._samples = self._first_messages()
            self.topics = CameraFinder(self._samples).only_camera(wanted, str(path), how_to_choose)
        except BaseException:
            self.close()
            raise

    @property
    def duration_s(self) -> float:
        return float(self._reader.duration / 1e9)

    def shot(self, from_s: float) -> tuple[Shot, float] | None:
        """The first picture from a time on, and its own time. None if there is no more."""
        topics, pairing = self.topics, Pairing(self.topics)
        info, time_s = self._samples.get(topics.info or ""), from_s
        with contextlib.closing(self._messages({topics.color, topics.depth}, from_s)) as messages:
            for topic, image, time_s in messages:
                if topics.depth is None:
                    return Shot.of(topics, image, None, info), time_s
                pairing.add(topic, image)
                if pairing.is_settled or pairing.count > MAX_UNPAIRED:
                    break
        if pairing.best is None and pairing.count and from_s == 0:
            raise InputError(
                f"In {self._path}, {topics.color} and {topics.depth} are never stamped within {MAX_SKEW_S} s "
                "of each other. Record both from one camera, by one clock."
            )
        return pairing.best and (Shot.of(topics, *pairing.best, info), time_s)

    def pose(self, frame: str, within: str, time_s: float) -> Array:
        """The pose of one frame in another, by the transforms that were last recorded at that time."""
        tree, (static, moving) = TransformTree(), TF_TOPICS
        for _, message, _ in self._messages({static}):
            tree.add(message)
        for _, message, heard_s in self._messages({moving}, time_s - TF_WINDOW_S, time_s + TF_WINDOW_S):
            if heard_s > time_s and tree.joins(frame, within):
                break
            tree.add(message)
        return tree.pose(frame, within)

    def close(self) -> None:
        self._reader.close()

    def _first_messages(self) -> dict[str, Message]:
        kinds = (IMAGE, COMPRESSED_IMAGE, CAMERA_INFO)
        topics = sorted({line.topic for line in self._reader.connections if line.msgtype in kinds})
        if len(topics) > MAX_CAMERA_TOPICS:
            raise InputError(
                f"{self._path} has {len(topics)} camera topics, over the limit of {MAX_CAMERA_TOPICS}."
            )
        return {topic: first for topic in topics for _, first, _ in islice(self._messages({topic}), 1)}

    def _messages(
        self, topics: Collection[str | None], from_s: float = 0.0, until_s: float | None = None
    ) -> Generator[tuple[str, Message, float], None, None]:
        reader = self._reader
        lines = [line for line in reader.connections if line.topic in topics]
        if not lines:
            return  # The library would read every topic.
        start = reader.start_time + round(1e9 * max(from_s, 0))
        stop = None if until_s is None else reader.start_time + round(1e9 * until_s)
        with self._reading():
            for line, time_ns, raw in reader.messages(lines, start, stop):
                message = _as_dictionary(reader.deserialize(raw, line.msgtype))
                yield line.topic, message, (time_ns - reader.start_time) / 1e9

    @contextlib.contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # Each format and compression has errors of its own.
            raise InputError(
                f"The bag {self._path} cannot be read: {str(error).rstrip('.') or type(error).__name__}. If "
                "its recording was cut off, mend it with `rosbag reindex` or `ros2 bag reindex`."
            ) from error


class BagCamera:
    """Plays a bag's pictures in order, and then from the start again."""

    def __init__(
        self,
        name: str,
        bag: Bag,
        sensor: SensorModel,
        locate: Callable[[float], Array],
        camera_to_tcp: Array | None,
    ) -> None:
        self.name, self.sensor, self.camera_to_tcp = name, sensor, camera_to_tcp
        self._bag, self._locate, self._next_s, self._turn = bag, locate, 0.0, threading.Lock()

    def capture(self, width: int | None = None) -> Frame:
        with self._turn:
            found = self._bag.shot(self._next_s) or self._bag.shot(0)
            assert found is not None
            shot, time_s = found
            self._next_s = time_s + 1e-6
        return shot.as_frame(self.name, self._locate(time.monotonic()), self.sensor, width)

    def close(self) -> None:
        self._bag.close()


def _as_dictionary(value: Any) -> Any:
    """As rosbridge would send it. ROS 1 spells a camera's matrices in capitals."""
    if dataclasses.is_dataclass(value):
        return {name.lower(): _as_dictionary(member) for name, member in vars(value).items()}
    return list(map(_as_dictionary, value)) if isinstance(value, list) else value
