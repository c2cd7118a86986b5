"""An RTDE server on loopback for ur_rtde's real state client, and a stand-in for its control client."""

import json
import os
import socket
import subprocess
import sys
import threading
from pathlib import Path
from types import SimpleNamespace

import pytest

PORT = 30004
SCRIPT = Path(__file__).with_name("rtde_server.py")
NORMAL, PROTECTIVE_STOP, RUNNING = 1, 1 << 2 | 1 << 10, 7


def loopback_listener():
    """The port is fixed, so each test process takes an address of its own."""
    if sys.platform != "linux":
        pytest.skip("only Linux answers on every loopback address")
    return socket.create_server(("127." + ".".join(map(str, (os.getpid() + (1 << 22)).to_bytes(3))), PORT))


class RtdeServer:
    """It runs as a process, because the real client holds the interpreter's lock while it connects."""

    def __init__(self, plant):
        self.plant, self.slider, self._closed = plant, 1.0, threading.Event()
        with loopback_listener() as listener:
            self.host, command = (
                listener.getsockname()[0],
                [sys.executable, "-S", SCRIPT, str(listener.fileno())],
            )
            self._process = subprocess.Popen(
                command, stdin=subprocess.PIPE, pass_fds=[listener.fileno()], text=True
            )
        self._feeder = threading.Thread(target=self._feed, daemon=True)
        self._feeder.start()

    def close(self):
        self._closed.set()
        self._feeder.join()
        self._process.wait()

    def _feed(self):
        with self._process.stdin as line:
            while not self._closed.wait(0.005):
                try:
                    values = self._values()
                except RuntimeError:
                    values = None
                print(json.dumps(values), file=line, flush=True)

    def _values(self):
        joints, speeds, stamp = self.plant.read()
        return {
            "timestamp": ("DOUBLE", [stamp]),
            "actual_q": ("VECTOR6D", joints),
            "actual_qd": ("VECTOR6D", speeds),
            "actual_TCP_force": ("VECTOR6D", [*self.plant.force, 0, 0, 0]),
            "robot_mode": ("INT32", [RUNNING]),
            "safety_status_bits": (
                "UINT32",
                [PROTECTIVE_STOP if self.plant.fault == "protective" else NORMAL],
            ),
            "target_speed_fraction": ("DOUBLE", [self.slider]),
        }


class RTDEControlInterface:
    plant = None

    def __init__(self, hostname):
        self._guarded = False
        self.plant.engage()

    def reuploadScript(self):
        self.plant.engage()
        return True

    def setWatchdog(self, min_frequency=10.0):
        self._guarded = min_frequency > 0
        return True

    def servoJ(self, q, speed, acceleration, time, lookahead_time, gain, /):
        assert self._guarded and type(q) is list and 0.03 <= lookahead_time <= 0.2 and 100 <= gain <= 2000
        self.plant.aim(q)
        return self.plant.controlled

    def servoStop(self, a=10.0):
        self.plant.release()
        return True

    def stopScript(self):
        self._guarded = False

    def disconnect(self):
        pass


def install(monkeypatch, plant):
    pytest.importorskip("rtde_receive")
    monkeypatch.setattr(RTDEControlInterface, "plant", plant)
    monkeypatch.setitem(
        sys.modules, "rtde_control", SimpleNamespace(RTDEControlInterface=RTDEControlInterface)
    )
    return RtdeServer(plant)
