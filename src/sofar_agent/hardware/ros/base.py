"""A base that takes `cmd_vel` and publishes its odometry."""

import contextlib
import threading
import time

from sofar_agent.errors import InputError, TrackingError
from sofar_agent.hardware.real.base import STILL, RealBase, Velocity
from sofar_agent.hardware.real.pose_history import PoseHistory
from sofar_agent.hardware.ros.last_will import LastWill
from sofar_agent.hardware.ros.messages import Message, pose_of, stamp_s
from sofar_agent.hardware.ros.rosbridge import Rosbridge
from sofar_agent.spatial.poses import Array

ODOMETRY = "nav_msgs/msg/Odometry"
TWISTS = {False: "geometry_msgs/msg/Twist", True: "geometry_msgs/msg/TwistStamped"}
"""By whether it is stamped."""
ODOMETRY_PERIOD_S = 0.01


class RosBase(RealBase):
    def __init__(
        self,
        bridge: Rosbridge,
        max_speed_m_s: float,
        max_turn_rad_s: float,
        *,
        cmd_vel: str,
        stamped: bool,
        odometry: str,
    ) -> None:
        self._bridge, self._cmd_vel, self._is_stamped, self._odometry = bridge, cmd_vel, stamped, odometry
        self._poses, self._heard, self._will = PoseHistory(), threading.Event(), LastWill(bridge.url)
        bridge.subscribe(odometry, ODOMETRY, self._hear, period_s=ODOMETRY_PERIOD_S)
        if not self._heard.wait(bridge.link.timeouts.connect_s):
            raise InputError(
                f"Nothing is published on {odometry} at {bridge.url}. Check the base's `odometry`."
            )
        bridge.advertise(cmd_vel, TWISTS[stamped])
        super().__init__(bridge.link, max_speed_m_s, max_turn_rad_s)

    def body_to_world(self, time_s: float | None = None) -> Array:
        if self._velocity is None and self._bridge.fault is not None:
            self._heard.clear()
            self._bridge.reconnect()
            self._heard.wait(self._link.timeouts.read_s)
        pose, heard_s = self._latest
        if (age_s := time.monotonic() - heard_s) > self._link.timeouts.read_s:
            raise self._link.lost(f"{self._odometry} has been silent for {age_s:.1f} s")
        return pose if time_s is None else self._poses.at(time_s)

    def close(self) -> None:
        super().close()
        self._will.close()

    def _send(self, velocity: Velocity) -> None:
        advertisement = {"op": "advertise", "topic": self._cmd_vel, "type": TWISTS[self._is_stamped]}
        self._will.set(advertisement, self._command(STILL))
        self._bridge.send(self._command(velocity))

    def _brake(self) -> None:
        with contextlib.suppress(TrackingError):
            self._bridge.mend()
            self._bridge.send(self._command(STILL))
            self._will.set()

    def _command(self, velocity: Velocity) -> Message:
        twist = {"linear": {"x": velocity[0], "y": velocity[1]}, "angular": {"z": velocity[2]}}
        # rosbridge stamps a header that comes without a stamp, by the robot's own clock.
        message = {"header": {}, "twist": twist} if self._is_stamped else twist
        return {"op": "publish", "topic": self._cmd_vel, "msg": message}

    def _hear(self, message: Message) -> None:
        pose = pose_of(message["pose"]["pose"]["position"], message["pose"]["pose"]["orientation"])
        self._poses.add(stamp_s(message), pose)
        self._latest = pose, time.monotonic()
        self._heard.set()
