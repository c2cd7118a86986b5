"""Franka arms and their hand: the Panda through panda-python, and the FR3 through franky.

The two speak different protocols, and each library bundles the libfranka for one of them. Both run a joint
impedance controller at 1 kHz in a thread of their own, which is given new targets from here.
"""

import time
from collections.abc import Callable
from typing import Any

import numpy as np

from sofar_agent.errors import LimitError, TrackingError
from sofar_agent.hardware.ports import EffectorState
from sofar_agent.hardware.real.arm import PERIOD_S, STILL_RAD_S, Reading
from sofar_agent.hardware.real.link import Link, sdk
from sofar_agent.motion.robots.hands import EffectorCommand
from sofar_agent.spatial.poses import Array

ADVICE = "Check the address, unlock the joints in Desk, and activate FCI."
STIFFNESS_NM_RAD = np.array([600.0, 600, 600, 600, 250, 150, 50])
DAMPING_NMS_RAD = np.array([50.0, 50, 50, 20, 20, 20, 10])
FR3_RANGES = np.array(
    [
        [-2.7437, -1.7837, -2.9007, -3.0421, -2.8065, 0.5445, -3.0159],
        [2.7437, 1.7837, 2.9007, -0.1518, 2.8065, 4.5169, 3.0159],
    ]
).T
"""Those of its first system version, which every later one allows too."""
BRAKE_AHEAD_S, MAX_BRAKING_S = 0.04, 0.8
FAULTS = {
    "Reflex": "a collision or a limit set off its reflex. Clear what it met",
    "UserStopped": "its stop button is pressed. Release it",
    "Guiding": "it is being guided by hand. Let go of it",
    "Other": "its joints are locked. Unlock them in Desk",
}

MAX_WIDTH_M, EMPTY_WIDTH_M = 0.08, 0.002
"""Empty fingers read a millimetre or more, so anything thinner counts as missed."""
FINGER_SPEED_M_S = 0.08
MAX_FINGER_TRAVEL_S = 15.0
"""Long enough for a homing."""
WIDTH_TOLERANCE_M = 0.005


def _reading(state: Any) -> Reading:
    return Reading(
        joints=np.array(state.q),
        speeds=np.array(state.dq),
        # libfranka counts what the robot applies as positive.
        force=-np.array(state.O_F_ext_hat_K[:3]),
        stamp_s=state.time.to_sec(),
        fault=FAULTS.get(state.robot_mode.name.removeprefix("k")),
    )


def _brake(read: Callable[[], Reading], aim: Callable[[Array, Array], None]) -> None:
    """Come to rest under the controller, because ending it at speed would leave the arm to coast."""
    reading, end = read(), time.monotonic() + MAX_BRAKING_S
    if np.abs(reading.speeds).max() > STILL_RAD_S:
        aim(reading.joints + BRAKE_AHEAD_S * reading.speeds, np.zeros_like(reading.speeds))
    while np.abs(read().speeds).max() > STILL_RAD_S and time.monotonic() < end:
        time.sleep(PERIOD_S)


class PandaServo:
    def __init__(self, host: str) -> None:
        self._controllers = sdk("panda_py.controllers", "panda")
        self._panda = sdk("panda_py", "panda").Panda(host)
        self._controller: Any = None
        self.ranges: Array | None = np.column_stack(
            [self._panda.get_joint_limits_lower(), self._panda.get_joint_limits_upper()]
        )

    def read(self) -> Reading:
        return _reading(self._panda.get_state())

    def prepare(self) -> None:
        if self.read().fault == FAULTS["Reflex"]:
            self._panda.recover()

    def engage(self) -> None:
        self._controller = self._controllers.JointPosition(STIFFNESS_NM_RAD, DAMPING_NMS_RAD)
        self._panda.start_controller(self._controller)

    def send(self, joints: Array, speeds: Array) -> None:
        self._panda.raise_error()
        self._controller.set_control(joints, speeds)

    def halt(self) -> None:
        try:
            _brake(self.read, self._controller.set_control)
        finally:
            self._panda.stop_controller()

    def close(self) -> None:
        # The robot takes one client at a time, and the library hangs up only when it is collected.
        del self._panda, self._controller


class Fr3Servo:
    ranges: Array | None = FR3_RANGES

    def __init__(self, host: str) -> None:
        self._franky = sdk("franky", "fr3")
        self._robot = self._franky.Robot(host, realtime_config=self._franky.RealtimeConfig.Ignore)
        self._motion: Any = None

    def read(self) -> Reading:
        return _reading(self._robot.state)

    def prepare(self) -> None:
        if self.read().fault == FAULTS["Reflex"]:
            self._robot.recover_from_errors()

    def engage(self) -> None:
        self._motion = self._franky.JointImpedanceTrackingMotion(
            stiffness=STIFFNESS_NM_RAD, damping=DAMPING_NMS_RAD
        )
        self._aim(self.read().joints, np.zeros(len(STIFFNESS_NM_RAD)))
        self._robot.move(self._motion, asynchronous=True)

    def send(self, joints: Array, speeds: Array) -> None:
        if not self._robot.is_in_control:
            self._robot.join_motion(PERIOD_S)  # raises whatever ended it
            raise ConnectionError("its controller has ended")
        self._aim(joints, speeds)

    def halt(self) -> None:
        try:
            _brake(self.read, self._aim)
        finally:
            if self._robot.is_in_control:
                self._robot.move(self._franky.TorqueStopMotion(), asynchronous=True)
            self._robot.join_motion(MAX_BRAKING_S)

    def close(self) -> None:
        del self._robot, self._motion

    def _aim(self, joints: Array, speeds: Array) -> None:
        self._motion.set_reference(self._franky.JointReference(q=joints, dq=speeds))


class FrankaHand:
    """It keeps its grip by itself, through a stop, a lost link or the end of this process."""

    def __init__(self, link: Link, host: str, force_n: float, *, fr3: bool) -> None:
        library = sdk("franky", "fr3") if fr3 else sdk("panda_py.libfranka", "panda")
        self._link, self._force_n, self._fr3 = link, force_n, fr3
        self._gripper = link.connect(lambda: library.Gripper(host), "Check that Desk shows the Franka Hand.")

    def state(self) -> EffectorState:
        state = self._link.call(self._read)
        # The hand calls any closure within its tolerance a grasp, even one on nothing.
        return EffectorState((state.width / 2,) * 2, bool(state.is_grasped and state.width > EMPTY_WIDTH_M))

    def command(self, command: EffectorCommand) -> None:
        width_m = sum(command.joints)
        if len(command.joints) != 2 or not 0 <= width_m <= MAX_WIDTH_M + 1e-6:
            raise LimitError(f"The Franka Hand takes two finger positions, at most {MAX_WIDTH_M} m apart.")
        if command.grip and self.state().holding:
            return
        try:
            self._link.call(lambda: self._move(width_m, command.grip), MAX_FINGER_TRAVEL_S)
        except BaseException:
            # Stopping the hand lets go, so fingers that may have closed on something are left alone.
            if not command.grip:
                self._link.bypass(self._gripper.stop)
            raise
        if not command.grip and abs((reached := sum(self.state().joints)) - width_m) > WIDTH_TOLERANCE_M:
            raise TrackingError(
                f"The fingers stopped at {1000 * reached:.0f} mm on their way to {1000 * width_m:.0f} mm. "
                "Free them, then resume the run."
            )

    def close(self) -> None:
        self._link.close(lambda: delattr(self, "_gripper"))

    def _read(self) -> Any:
        return self._gripper.state if self._fr3 else self._gripper.read_once()

    def _move(self, width_m: float, grip: bool) -> None:
        if self._read().max_width < EMPTY_WIDTH_M:
            self._gripper.homing()
        if grip:
            # The object's width is not known, so any width counts as a grasp.
            self._gripper.grasp(width_m, FINGER_SPEED_M_S, self._force_n, MAX_WIDTH_M, MAX_WIDTH_M)
        else:
            self._gripper.move(min(width_m, self._read().max_width), FINGER_SPEED_M_S)
