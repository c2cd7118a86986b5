"""An RTDE server on loopback for ur_rtde's real state client, and a stand-in for its control client."""

import contextlib
import json
import os
import socket
import struct
import subprocess
import sys
import threading
import time
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

PORT, PRIMARY_PORT = 30004, 30001
SCRIPT = Path(__file__).with_name("rtde_server.py")
NORMAL, PROTECTIVE_STOP, RUNNING = 1, 1 << 2 | 1 << 10, 7
STOPPED, PLAYING = 1, 2
VALVE, SWITCH = 17, 4
STARTING_S, RECONNECTING_S = 0.03, 0.12
UR5E = np.array(
    [
        [0, 0, 0, 0, 0, 0],
        [0, -0.425, -0.3922, 0, 0, 0],
        [0.1625, 0, 0, 0.1333, 0.0997, 0.0996],
        [np.pi / 2, 0, 0, np.pi / 2, -np.pi / 2, 0],
    ]
)
"""Its Denavit-Hartenberg theta, a, d and alpha, as drawn."""


def loopback_listener(port=PORT):
    """The port is fixed, so each test process takes an address of its own."""
    if sys.platform != "linux":
        pytest.skip("only Linux answers on every loopback address")
    return socket.create_server(("127." + ".".join(map(str, (os.getpid() + (1 << 22)).to_bytes(3))), port))


class RtdeServer:
    """It runs as a process, because the real client holds the interpreter's lock while it connects."""

    def __init__(self, plant):
        self.plant, self.slider, self._closed = plant, 1.0, threading.Event()
        self.scaling, self.calibration, self._primary = 1.0, UR5E, loopback_listener(PRIMARY_PORT)
        self.outputs, self._is_covered = {}, False
        threading.Thread(target=self._announce, daemon=True).start()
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

    def insert(self):
        self._is_covered = True

    def close(self):
        with contextlib.suppress(OSError):
            self._primary.shutdown(socket.SHUT_RDWR)
        self._primary.close()
        self._closed.set()
        self._feeder.join()
        self._process.wait()

    def _announce(self):
        """The primary interface: a version message, and a state whose second part is the calibration."""

        def packet(kind, content):
            return struct.pack(">IB", len(content) + 5, kind) + content

        with contextlib.suppress(OSError):
            while True:
                with self._primary.accept()[0] as client:
                    kinematics = struct.pack(">6I24dI", *[0] * 6, *self.calibration.ravel(), 1)
                    state = packet(0, bytes(42)) + packet(5, kinematics)
                    client.sendall(packet(20, bytes(50)) + packet(16, state))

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
            "speed_scaling": ("DOUBLE", [self.scaling * self.plant.controlled]),
            "actual_digital_input_bits": (
                "UINT64",
                [(self._is_covered and self.outputs.get(VALVE, 0)) << SWITCH],
            ),
            "runtime_state": ("UINT32", [PLAYING if self.plant.controlled else STOPPED]),
        }


class RTDEControlInterface:
    plant = None

    def __init__(self, hostname):
        self._guarded, self._runs_from = False, 0.0
        self.plant.engage()

    def reuploadScript(self):
        self._runs_from = time.monotonic() + STARTING_S
        self.plant.engage()
        return True

    def isConnected(self):
        return True

    def isProgramRunning(self):
        return self.plant.controlled and time.monotonic() > self._runs_from

    def setWatchdog(self, min_frequency=10.0):
        self._guarded = min_frequency > 0 and self.isProgramRunning()
        return self._guarded

    def servoJ(self, q, speed, acceleration, time, lookahead_time, gain, /):
        assert self._guarded and type(q) is list and 0.03 <= lookahead_time <= 0.2 and 100 <= gain <= 2000
        if self.plant.fault == "interrupted":
            self.plant.fault = None
            time.sleep(RECONNECTING_S)
            self.plant.engage()
        self.plant.aim(q)
        return self.plant.controlled

    def servoStop(self, a=10.0):
        self.plant.release()
        return True

    def stopScript(self):
        self._guarded = False

    def disconnect(self):
        pass


class RTDEIOInterface:
    outputs = None

    def __init__(self, hostname):
        pass

    def setStandardDigitalOut(self, number, level, /):
        return self._set(range(8)[number], level)

    def setConfigurableDigitalOut(self, number, level, /):
        return self._set(range(8, 16)[number], level)

    def setToolDigitalOut(self, number, level, /):
        return self._set(range(16, 18)[number], level)

    def disconnect(self):
        pass

    def _set(self, port, level):
        self.outputs[port] = level
        return True


def install(monkeypatch, plant):
    pytest.importorskip("rtde_receive")
    monkeypatch.setattr(RTDEControlInterface, "plant", plant)
    monkeypatch.setitem(
        sys.modules, "rtde_control", SimpleNamespace(RTDEControlInterface=RTDEControlInterface)
    )
    server = RtdeServer(plant)
    monkeypatch.setattr(RTDEIOInterface, "outputs", server.outputs)
    monkeypatch.setitem(sys.modules, "rtde_io", SimpleNamespace(RTDEIOInterface=RTDEIOInterface))
    return server
