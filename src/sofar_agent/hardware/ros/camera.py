"""An RGB-D camera on ROS 2 topics. Pictures are large, so it subscribes only while it takes one."""

import threading
import time
from collections.abc import Callable
from functools import partial

from sofar_agent.errors import InputError, TrackingError
from sofar_agent.hardware.ros.camera_topics import TRANSPORTS, CameraTopics
from sofar_agent.hardware.ros.messages import CAMERA_INFO, COMPRESSED_IMAGE, IMAGE, Message, stamp_s
from sofar_agent.hardware.ros.rosbridge import Rosbridge
from sofar_agent.hardware.ros.shots import MAX_SKEW_S, Pairing, Shot
from sofar_agent.spatial.camera import Frame
from sofar_agent.spatial.poses import Array
from sofar_agent.spatial.sensor_model import SensorModel

PERIOD_S = 0.005


class RosCamera:
    """`locate` gives its pose in the world at a `time.monotonic()`."""

    def __init__(
        self,
        name: str,
        bridge: Rosbridge,
        topics: CameraTopics,
        sensor: SensorModel,
        locate: Callable[[float], Array],
        camera_to_tcp: Array | None,
    ) -> None:
        self.name, self.sensor, self.camera_to_tcp = name, sensor, camera_to_tcp
        self._bridge, self._topics, self._locate, self._turn = bridge, topics, locate, threading.Lock()
        try:
            self._take()
        except TrackingError as error:
            raise InputError(f"{error} Check the camera's `topics` too.") from error

    def capture(self, width: int | None = None) -> Frame:
        shot, exposed_s = self._take()
        return shot.as_frame(self.name, self._locate(exposed_s), self.sensor, width)

    def _take(self) -> tuple[Shot, float]:
        topics, bridge, exposure = self._topics, self._bridge, _Exposure(self._topics)
        assert topics.color and topics.depth and topics.info
        kinds = {
            topic: COMPRESSED_IMAGE if topic.endswith(TRANSPORTS) else IMAGE for topic in exposure.images
        }
        with self._turn:
            bridge.mend()
            try:
                for topic, kind in {topics.info: CAMERA_INFO, **kinds}.items():
                    bridge.subscribe(topic, kind, partial(exposure.hear, topic))
                end = time.monotonic() + bridge.link.timeouts.connect_s
                while not exposure.is_whole:
                    if bridge.fault or time.monotonic() > end:
                        raise bridge.link.lost(bridge.fault or exposure.lack())
                    time.sleep(PERIOD_S)
            finally:
                for topic in (*kinds, topics.info):
                    bridge.unsubscribe(topic)
        return exposure.shot()


class _Exposure:
    """Gathers the messages for one picture."""

    def __init__(self, topics: CameraTopics) -> None:
        self._topics, self._pairing = topics, Pairing(topics)
        self.images = [topic for topic in (topics.color, topics.depth) if topic]
        self._heard: set[str] = set()
        self._info: Message | None = None
        self._offset_s = float("inf")
        """From the camera's clock to ours, by the message that came quickest."""

    @property
    def is_whole(self) -> bool:
        return self._info is not None and self._pairing.is_settled

    def hear(self, topic: str, message: Message) -> None:
        if topic == self._topics.info:
            self._info = message
        # The first image on each topic may have been exposed while the robot still moved.
        elif topic in self._heard:
            self._pairing.add(topic, message)
        if message_s := stamp_s(message):
            self._offset_s = min(self._offset_s, time.monotonic() - message_s)
        self._heard.add(topic)

    def lack(self) -> str:
        silent = [topic for topic in (*self.images, self._topics.info) if topic and topic not in self._heard]
        if silent:
            return f"nothing comes on {' or '.join(silent)}"
        return f"its colour and depth are not stamped within {MAX_SKEW_S} s of each other"

    def shot(self) -> tuple[Shot, float]:
        """The picture, and the `time.monotonic()` of its exposure."""
        assert self._pairing.best is not None
        color, depth = self._pairing.best
        exposed_s = min(stamp_s(depth) + self._offset_s, time.monotonic())
        return Shot.of(self._topics, color, depth, self._info), exposed_s
