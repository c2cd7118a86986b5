"""Holds the connection to a Flexiv robot, in a Python that has flexivrdk. There is none for 3.11.

It runs as a script and imports nothing from SoFar. Each line of input is a JSON list of a method's name and
its arguments, and gets one line in reply. If the input ends or falls silent in a move, the arm is stopped.
"""

import json
import os
import queue
import signal
import sys
import threading
import time
from typing import Any

ENABLING_S = 8.0
NO_SDK = 3


class Bridge:
    def __init__(self, rdk: Any) -> None:
        self._rdk, self.engaged = rdk, False
        self._robot: Any = None

    def connect(self, serial: str) -> list[list[float]]:
        self._robot = self._rdk.Robot(serial, verbose=False)
        info = self._robot.info()
        return [list(info.q_min), list(info.q_max)]

    def read(self) -> dict[str, Any]:
        robot = self._robot
        if not robot.connected():
            raise ConnectionError("the robot has disconnected")
        states = robot.states()
        return {
            "joints": list(states.q),
            "speeds": list(states.dq),
            "force": list(states.ext_wrench_in_world)[:3],
            "stamp": states.timestamp[0] + 1e-9 * states.timestamp[1],
            "status": "READY" if robot.operational() else robot.operational_status().name,
            "inputs": list(robot.digital_inputs()),
        }

    def enable(self) -> None:
        robot, end = self._robot, time.monotonic() + ENABLING_S
        if not robot.operational() and robot.estop_released() and not robot.fault():
            robot.Enable()
            while not robot.operational() and time.monotonic() < end:
                time.sleep(0.05)

    def engage(self) -> None:
        self.engaged = True
        self._robot.SwitchMode(self._rdk.Mode.NRT_JOINT_POSITION)

    def send(self, joints: list[float], max_speed: list[float], max_acceleration: list[float]) -> None:
        if not self.engaged:
            raise ConnectionError("its targets came too late, so it was stopped")
        # With a target speed, the arm would run on past its last target if no other came.
        self._robot.SendJointPosition(joints, [0.0] * len(joints), max_speed, max_acceleration)

    def halt(self) -> None:
        if self.engaged:
            self.engaged = False
            self._robot.Stop()

    def output(self, port: int, on: bool) -> None:
        self._robot.SetDigitalOutputs({port: on})


def serve(watchdog_s: float) -> None:
    # The SDK logs to standard output, and Ctrl-C is for the parent to handle.
    replies = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        import flexivrdk
    except ImportError:
        sys.exit(NO_SDK)
    bridge, lines = Bridge(flexivrdk), _lines()
    try:
        while True:
            try:
                line = lines.get(timeout=watchdog_s)
            except queue.Empty:
                _answer(bridge, "halt")
                continue
            if not line:
                return
            print(json.dumps(_answer(bridge, *json.loads(line))), file=replies)
    finally:
        bridge.halt()


def _lines() -> "queue.SimpleQueue[str]":
    lines: queue.SimpleQueue[str] = queue.SimpleQueue()

    def pump() -> None:
        for line in sys.stdin:
            lines.put(line)
        lines.put("")

    threading.Thread(target=pump, daemon=True).start()
    return lines


def _answer(bridge: Bridge, method: str, *arguments: Any) -> dict[str, Any]:
    try:
        return {"result": getattr(bridge, method)(*arguments)}
    except Exception as error:
        return {"error": str(error) or type(error).__name__}


if __name__ == "__main__":
    serve(float(sys.argv[1]))
