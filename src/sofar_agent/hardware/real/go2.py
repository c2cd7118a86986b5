"""The Unitree GO2's sport mode and LiDAR, through unitree_sdk2py. The world is its odometry's frame."""

import threading
import time
from collections import deque
from typing import Any

import numpy as np

from sofar_agent.errors import TrackingError
from sofar_agent.hardware.real.base import PERIOD_S, STILL, RealBase, Velocity
from sofar_agent.hardware.real.link import Link, sdk
from sofar_agent.hardware.real.pose_history import PoseHistory
from sofar_agent.spatial.poses import UP, Array, invert, pose_from_quat, transform

ADVICE = "Check the network interface and the cable, and that the robot is on and in sport mode."
STATE_TOPIC, CLOUD_TOPIC = "rt/sportmodestate", "rt/utlidar/cloud_deskewed"
MODE_FAULTS = {5: "lying down", 6: "standing with locked joints", 7: "in damping mode", 10: "sitting"}
CODE_FAULTS = {
    1001: "in damping mode",
    1002: "standing with locked joints",
    1004: "lying down",
    2006: "lying down",
    1007: "sitting",
}
"""Newer firmware leaves `mode` at 0, and reports its posture in `error_code`."""
SWEEP_S = 0.4
"""One message covers only a part of the room."""
OWN_REACH_M = (0.36, 0.18)
"""Ahead and aside. Points within this are its own legs."""
FLOAT32 = 7


def _module(name: str) -> Any:
    return sdk(f"unitree_sdk2py.{name}", "go2")


def _trunk_to_world(state: Any) -> Array:
    # The odometry's height drifts, and the height over the feet does not.
    return pose_from_quat((*state.position[:2], state.body_height), np.roll(state.imu_state.quaternion, -1))


class Go2(RealBase):
    """By itself, the robot holds a command for 1 s."""

    def __init__(self, link: Link, interface: str, max_speed_m_s: float, max_turn_rad_s: float) -> None:
        self._link, self._heard, self._poses = link, threading.Event(), PoseHistory()
        self._state: Any = None
        self._subscriber: Any = None
        self._heard_at = -np.inf
        link.connect(lambda: self._open(interface), ADVICE)
        super().__init__(link, max_speed_m_s, max_turn_rad_s)

    def body_to_world(self, time_s: float | None = None) -> Array:
        """The trunk, which pitches and rolls with the gait."""
        state = self._fresh_state()
        return _trunk_to_world(state) if time_s is None else self._poses.at(time_s)

    def floor_z_m(self) -> float:
        """In the odometry's own frame."""
        state = self._fresh_state()
        return state.position[2] - state.body_height

    def close(self) -> None:
        super().close()
        self._link.close(self._subscriber.Close)

    def _bad_posture(self) -> str | None:
        return MODE_FAULTS.get(self._state.mode) or CODE_FAULTS.get(self._state.error_code)

    def _send(self, velocity: Velocity) -> None:
        if code := self._link.call(lambda: self._client.Move(*velocity)):
            raise self._link.lost(f"a command could not be sent (code {code})")

    def _brake(self) -> None:
        try:
            # StopMove waits for a reply, which may be slow. A velocity of zero goes at once.
            self._link.call(lambda: self._client.Move(*STILL))
            self._link.call(self._client.StopMove)
        except TrackingError:
            self._link.bypass(lambda: self._client.Move(*STILL))

    def _fresh_state(self) -> Any:
        if (age_s := time.monotonic() - self._heard_at) > self._link.timeouts.read_s:
            raise self._link.lost(f"it has sent no odometry for {age_s:.1f} s")
        return self._state

    def _open(self, interface: str) -> None:
        channel = _module("core.channel")
        channel.ChannelFactoryInitialize(0, interface)
        self._client = _module("go2.sport.sport_client").SportClient()
        self._client.SetTimeout(0.8 * self._link.timeouts.read_s)
        self._client.Init()
        self._subscriber = channel.ChannelSubscriber(
            STATE_TOPIC, _module("idl.unitree_go.msg.dds_").SportModeState_
        )
        self._subscriber.Init(self._hear)
        if not self._heard.wait(0.9 * self._link.timeouts.connect_s):
            self._subscriber.Close()
            raise TimeoutError("it sent no odometry")

    def _hear(self, state: Any) -> None:
        self._poses.add(state.stamp.sec + 1e-9 * state.stamp.nanosec, _trunk_to_world(state))
        self._state, self._heard_at = state, time.monotonic()
        self._heard.set()


class Go2Lidar:
    def __init__(self, link: Link, base: Go2) -> None:
        self._link, self._base = link, base
        self._clouds: deque[tuple[float, Any]] = deque(maxlen=16)
        kind = _module("idl.sensor_msgs.msg.dds_").PointCloud2_
        self._subscriber = _module("core.channel").ChannelSubscriber(CLOUD_TOPIC, kind)
        link.connect(lambda: self._subscriber.Init(self._hear), ADVICE)

    def scan(self) -> Array:
        """(N, 3) world points from the last sweep."""
        end = time.monotonic() + SWEEP_S + self._link.timeouts.read_s
        while not (recent := [cloud for at, cloud in self._clouds.copy() if at > time.monotonic() - SWEEP_S]):
            if time.monotonic() > end:
                self._base.stop()
                raise self._link.lost(f"it sends nothing on {CLOUD_TOPIC}")
            time.sleep(PERIOD_S)
        try:
            points = np.concatenate([_points(cloud) for cloud in recent])
        except (KeyError, TypeError, ValueError) as error:
            raise self._link.lost(f"its points cannot be read ({error})") from error
        points = points[np.isfinite(points).all(axis=1)] - UP * self._base.floor_z_m()
        around = transform(invert(self._base.base_to_world()), points)
        return points[np.any(np.abs(around[:, :2]) > OWN_REACH_M, axis=1)]

    def close(self) -> None:
        self._link.close(self._subscriber.Close)

    def _hear(self, cloud: Any) -> None:
        self._clouds.append((time.monotonic(), cloud))


def _points(cloud: Any) -> Array:
    offsets = {field.name: field.offset for field in cloud.fields if field.datatype == FLOAT32}
    number, data = ">f4" if cloud.is_bigendian else "<f4", bytes(cloud.data)
    shape, strides = (cloud.height, cloud.width), (cloud.row_step, cloud.point_step)
    if not data:
        return np.zeros((0, 3))
    return np.column_stack(
        [np.ndarray(shape, number, data, offsets[axis], strides).ravel() for axis in "xyz"]
    )
