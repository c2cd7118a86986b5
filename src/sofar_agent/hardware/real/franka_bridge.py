"""Holds the connection to a Panda, or to a Franka Hand, in a process of its own.

panda-python keeps the interpreter's lock while it waits for the hand, and while it joins a control thread
that needs that lock to report a lost link. Here it can hold up no stop, and can be killed if it hangs.
It runs as a script, and speaks as `hardware/child.py` describes.
"""

import contextlib
import importlib
import json
import os
import queue
import sys
import threading
from typing import Any

STOP_FINGERS = "stop_fingers"
"""This request is obeyed at once, even during another, and gets no reply."""


def arm_state(state: Any) -> dict[str, Any]:
    """Either library's `RobotState`, as plain values."""
    return {
        "joints": list(state.q),
        "speeds": list(state.dq),
        # libfranka counts what the robot applies as positive.
        "force": [-value for value in state.O_F_ext_hat_K[:3]],
        "stamp": state.time.to_sec(),
        "mode": state.robot_mode.name.removeprefix("k"),
    }


class Bridge:
    def __init__(self) -> None:
        self._panda: Any = None
        self._controller: Any = None
        self._hand: Any = None
        self._is_fr3 = False

    def connect_arm(self, host: str) -> list[list[float]]:
        self._panda = importlib.import_module("panda_py").Panda(host)
        return [list(self._panda.get_joint_limits_lower()), list(self._panda.get_joint_limits_upper())]

    def read(self) -> dict[str, Any]:
        return arm_state(self._panda.get_state())

    def recover(self) -> None:
        self._panda.recover()

    def engage(
        self, stiffness: list[float], damping: list[float], torques: list[float], forces: list[float]
    ) -> None:
        self._panda.get_robot().set_collision_behavior(torques, torques, forces, forces)
        self._controller = importlib.import_module("panda_py.controllers").JointPosition(stiffness, damping)
        self._panda.start_controller(self._controller)

    def send(self, joints: list[float]) -> None:
        self._panda.raise_error()
        self._controller.set_control(joints)

    def release(self) -> None:
        self._panda.stop_controller()

    def connect_hand(self, host: str, is_fr3: bool) -> None:
        self._is_fr3 = is_fr3
        self._hand = importlib.import_module("franky" if is_fr3 else "panda_py.libfranka").Gripper(host)

    def read_hand(self) -> dict[str, Any]:
        state = self._hand.state if self._is_fr3 else self._hand.read_once()
        return {"width": state.width, "max_width": state.max_width, "is_grasped": state.is_grasped}

    def home_fingers(self) -> None:
        self._hand.homing()

    def move_fingers(self, width_m: float, speed_m_s: float) -> None:
        self._hand.move(width_m, speed_m_s)

    def grasp(self, width_m: float, speed_m_s: float, force_n: float, tolerance_m: float) -> None:
        self._hand.grasp(width_m, speed_m_s, force_n, tolerance_m, tolerance_m)

    def stop_fingers(self) -> None:
        with contextlib.suppress(Exception):
            self._hand.stop()

    def answer(self, method: str, *arguments: Any) -> str:
        try:
            return json.dumps({"result": getattr(self, method)(*arguments)})
        except Exception as error:
            return json.dumps({"error": str(error) or type(error).__name__})


def serve() -> None:
    # The libraries log to standard output.
    replies = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)
    bridge = Bridge()
    requests: queue.SimpleQueue[list[Any]] = queue.SimpleQueue()

    def work() -> None:
        while True:
            print(bridge.answer(*requests.get()), file=replies)

    threading.Thread(target=work, daemon=True).start()
    for request in map(json.loads, sys.stdin):
        if request == [STOP_FINGERS]:
            bridge.stop_fingers()
        else:
            requests.put(request)
    # An arm stops when its control stream ends, and the library's own farewell might hang.
    os._exit(0)


if __name__ == "__main__":
    serve()
