"""Flexiv Rizon arms through flexivrdk 1.x in a child process, and a valve on their digital ports."""

import threading
from dataclasses import dataclass
from typing import Any

import numpy as np

from sofar_agent.errors import InputError
from sofar_agent.hardware.child import Child, ChildEndedError
from sofar_agent.hardware.real import flexiv_bridge
from sofar_agent.hardware.real.arm import PERIOD_S, Reading
from sofar_agent.motion.robots.robot_model import RobotModel
from sofar_agent.spatial.poses import Array

ADVICE = (
    "Check the serial number, the RDK licence, and that flexivrdk's version matches the robot's software."
)
HEADROOM = (1.5, 4.0)
"""Its own motion generator may use this many times the planned speed and acceleration, to keep up."""
FAULTS = {
    "READY": None,
    "ESTOP_NOT_RELEASED": "its emergency stop is pressed. Release it",
    "MINOR_FAULT": "it has a fault, such as a collision. Clear that in Flexiv Elements",
    "IN_MANUAL_MODE": "it is in manual mode. Switch it to auto (remote)",
    "IN_AUTO_MODE": "it is not in remote mode. Switch it to auto (remote)",
}


class FlexivServo:
    def __init__(self, python: str, model: RobotModel, watchdog_s: float) -> None:
        self._python, self._turn = python, threading.RLock()
        self._bounds = [
            (HEADROOM[0] * model.max_speed).tolist(),
            (HEADROOM[1] * model.max_acceleration).tolist(),
        ]
        self.ranges: Array | None = None
        self._inputs: list[bool] = []
        try:
            self._child = Child(python, flexiv_bridge.__file__, str(watchdog_s))
        except OSError as error:
            raise self._no_sdk() from error

    def connect(self, serial: str) -> "FlexivServo":
        self.ranges = np.array(self.ask("connect", serial)).T
        self.read()
        return self

    def ask(self, method: str, *arguments: Any) -> Any:
        try:
            with self._turn:
                return self._child.ask(method, *arguments)
        except ChildEndedError as error:
            if error.status == flexiv_bridge.NO_SDK:
                raise self._no_sdk() from error
            raise

    def read(self) -> Reading:
        state = self.ask("read")
        self._inputs = state["inputs"]
        other = f"it is {state['status'].lower().replace('_', ' ')}. See Flexiv Elements"
        joints, speeds, force = (np.array(state[key]) for key in ("joints", "speeds", "force"))
        return Reading(joints, speeds, force, state["stamp"], FAULTS.get(state["status"], other))

    def inputs(self) -> list[bool]:
        """While the arm is busy enabling or braking, its last reading has to do."""
        if self._turn.acquire(timeout=PERIOD_S):
            try:
                self.read()
            finally:
                self._turn.release()
        return self._inputs

    def prepare(self) -> None:
        self.ask("enable")

    def engage(self) -> None:
        self.ask("engage")

    def send(self, joints: Array) -> None:
        self.ask("send", joints.tolist(), *self._bounds)

    def halt(self) -> None:
        self.ask("halt")

    def close(self) -> None:
        """The end of its input tells the child to stop the arm and leave."""
        self._child.close()

    def kill(self) -> None:
        self._child.kill()

    def _no_sdk(self) -> InputError:
        return InputError(
            f"{self._python} is not a Python with flexivrdk. Install 'flexivrdk<2' in Python 3.10 or 3.12, "
            "and name that interpreter in SOFAR_FLEXIV_PYTHON."
        )


@dataclass(frozen=True)
class FlexivValve:
    servo: FlexivServo
    output: int
    sealed_input: int | None

    def switch(self, is_on: bool) -> None:
        self.servo.ask("output", self.output, is_on)

    def is_sealed(self) -> bool | None:
        return None if self.sealed_input is None else bool(self.servo.inputs()[self.sealed_input])
