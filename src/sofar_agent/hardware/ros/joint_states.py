"""The positions that a robot publishes as `JointState`, perhaps from several nodes."""

import time
from collections.abc import Sequence

import numpy as np

from sofar_agent.errors import InputError
from sofar_agent.hardware.ros.messages import Message
from sofar_agent.hardware.ros.rosbridge import Rosbridge
from sofar_agent.spatial.poses import Array

JOINT_STATE = "sensor_msgs/msg/JointState"
PERIOD_S = 0.01


class JointStates:
    def __init__(self, bridge: Rosbridge, topic: str, names: Sequence[str]) -> None:
        """Raises InputError unless each of the joints is heard of in time."""
        self._bridge, self._topic, self._names = bridge, topic, list(names)
        self._heard: dict[str, tuple[float, float]] = {}
        bridge.subscribe(topic, JOINT_STATE, self._hear)
        if not self._await_fresh(bridge.link.timeouts.connect_s):
            missing = ", ".join(name for name in names if name not in self._heard) or "some joints"
            raise InputError(
                f"{topic} at {bridge.url} tells nothing of {missing}. Joints that it names: "
                f"{', '.join(self._heard) or 'none'}. Start the robot's driver, and check the cell's names."
            )

    def positions(self) -> Array:
        """The latest. Raises TrackingError if they are stale."""
        link = self._bridge.link
        if self._bridge.fault is not None:
            raise link.lost(self._bridge.fault)
        if (age_s := self._age_s()) > link.timeouts.read_s:
            raise link.lost(f"{self._topic} has been silent for {age_s:.1f} s")
        positions = np.array([self._heard[name][0] for name in self._names], float)
        if not np.isfinite(positions).all():
            raise link.lost("its joints read as no number")
        return positions

    def mended_positions(self) -> Array:
        """Like `positions`, but a connection that has ended is made again first."""
        if self._bridge.fault is not None:
            self._bridge.reconnect()
            self._await_fresh(self._bridge.link.timeouts.read_s)
        return self.positions()

    def await_rest(self, still: float, still_s: float, patience_s: float) -> None:
        """Return once no joint has moved by `still` for `still_s`, or the patience is spent."""
        end = time.monotonic() + patience_s
        resting, since_s = self.positions(), self._oldest_s()
        while self._oldest_s() - since_s < still_s and time.monotonic() < end:
            time.sleep(PERIOD_S)
            if np.abs((now := self.positions()) - resting).max() > still:
                resting, since_s = now, self._oldest_s()

    def _await_fresh(self, patience_s: float) -> bool:
        began = time.monotonic()
        while self._oldest_s() < began - PERIOD_S:
            if time.monotonic() > began + patience_s:
                return False
            time.sleep(PERIOD_S)
        return True

    def _oldest_s(self) -> float:
        return min(self._heard.get(name, (0.0, -np.inf))[1] for name in self._names)

    def _age_s(self) -> float:
        return time.monotonic() - self._oldest_s()

    def _hear(self, message: Message) -> None:
        now = time.monotonic()
        for name, position in zip(message["name"], message["position"], strict=False):
            self._heard[name] = position, now
