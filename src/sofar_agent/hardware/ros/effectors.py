"""A gripper behind a ROS 2 action, and a vacuum valve behind a service."""

import time
from concurrent.futures import wait

from sofar_agent.errors import InputError, TrackingError
from sofar_agent.hardware.ports import EffectorState
from sofar_agent.hardware.real.jaws import EMPTY_WIDTH_M, check_arrival, wanted_width_m
from sofar_agent.hardware.robot_state import GripRecord
from sofar_agent.hardware.ros.joint_states import JointStates
from sofar_agent.hardware.ros.messages import Message
from sofar_agent.hardware.ros.rosbridge import Rosbridge
from sofar_agent.motion.robots.hands import EffectorCommand, ParallelJaw

GRIPPER_ACTIONS = ("GripperCommand", "ParallelGripperCommand")
BOOL = "std_msgs/msg/Bool"
MAX_TRAVEL_S, PERIOD_S = 10.0, 0.05
STILL_SHARE, STILL_S, MAX_SETTLE_S = 0.005, 0.06, 1.0


class RosGripper:
    """`ends` are the values of its `joint` when it is closed, and when it is open."""

    def __init__(
        self,
        bridge: Rosbridge,
        jaw: ParallelJaw,
        force_n: float,
        *,
        action: str,
        action_type: str,
        joint_states: str,
        joint: str,
        ends: tuple[float, float],
    ) -> None:
        self._bridge, self._jaw, self._force_n = bridge, jaw, force_n
        self._action, self._action_type, self._joint = action, action_type, joint
        self._closed, self._travel = ends[0], ends[1] - ends[0]
        self._joints = JointStates(bridge, joint_states, [joint])
        self._record = GripRecord(bridge.url + action)

    def state(self) -> EffectorState:
        width_m = self._width_m()
        is_stopped_short = (
            self._jaw.width_at(0) + EMPTY_WIDTH_M < width_m < self._jaw.max_width_m - EMPTY_WIDTH_M / 2
        )
        return EffectorState(self._jaw.opened(width_m).joints, self._record.is_gripping and is_stopped_short)

    def command(self, command: EffectorCommand) -> None:
        width_m = wanted_width_m(self._jaw, command)
        if self.state().holding and command.grip:
            return
        # If the link fails on the way, the fingers may well have something.
        self._record.note(command.grip or self._record.is_gripping)
        kind = f"control_msgs/action/{self._action_type}"
        _, result = self._bridge.send_goal(self._action, kind, self._goal(width_m))
        end = time.monotonic() + MAX_TRAVEL_S
        while not wait([result], PERIOD_S).done and time.monotonic() < end:
            self._joints.positions()
        # Most controllers abort a goal when the fingers stall, and go on pressing. That is a grip.
        if not (ending := self._bridge.link.finish(result)).get("result"):
            raise TrackingError(
                f"{self._action} refused to move the fingers ({str(ending.get('values'))[:200]}). Check that "
                "its controller is active and its `action_type`, then resume the run."
            )
        self._joints.await_rest(STILL_SHARE * abs(self._travel), STILL_S, MAX_SETTLE_S)
        if not command.grip:
            check_arrival(self._width_m(), width_m)
            self._record.note(False)

    def _width_m(self) -> float:
        return self._jaw.width_at((self._joints.mended_positions()[0] - self._closed) / self._travel)

    def _goal(self, width_m: float) -> Message:
        position = self._closed + self._travel * self._jaw.travel_for(width_m)
        if self._action_type == "GripperCommand":
            return {"command": {"position": position, "max_effort": self._force_n}}
        return {"command": {"name": [self._joint], "position": [position], "effort": [self._force_n]}}


class RosValve:
    """A `std_srvs/SetBool` service, and perhaps a `std_msgs/Bool` topic for the vacuum switch."""

    def __init__(self, bridge: Rosbridge, service: str, sealed_topic: str | None) -> None:
        self._bridge, self._service = bridge, service
        self._is_sealed: bool | None = None
        if sealed_topic is not None:
            first = bridge.first_messages({sealed_topic: BOOL}, bridge.link.timeouts.connect_s)
            if not first:
                raise InputError(
                    f"Nothing is published on {sealed_topic}. Check the effector's `sealed_topic`."
                )
            self._hear(first[sealed_topic])
            bridge.subscribe(sealed_topic, BOOL, self._hear)

    def switch(self, is_on: bool) -> None:
        self._bridge.mend()
        reply = self._bridge.call(self._service, {"data": is_on}, self._bridge.link.timeouts.connect_s)
        if not reply["success"]:
            raise ConnectionError(f"{self._service} failed ({reply['message'][:200]})")

    def is_sealed(self) -> bool | None:
        self._bridge.mend()
        return self._is_sealed

    def _hear(self, message: Message) -> None:
        self._is_sealed = bool(message["data"])
