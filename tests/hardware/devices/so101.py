"""Six STS3215 servos on a pseudo-terminal, for the real rustypot to talk to."""

import contextlib
import json
import os
import struct
import threading
import time

import numpy as np
import pytest

from sofar_agent.sim import truth
from sofar_agent.sim.robots.so101 import BACKLASH_RAD

SYNC_READ, SYNC_WRITE = 0x82, 0x83
MODEL, LIMITS, OFFSET, OVERLOAD, TORQUE, GOAL, TORQUE_LIMIT, PRESENT = 3, 9, 31, 36, 40, 42, 48, 56
NAMES = ("shoulder_pan", "shoulder_lift", "elbow_flex", "wrist_flex", "wrist_roll", "gripper")
ENDS = np.array([(760, 3420), (810, 3200), (880, 3100), (900, 3210), (0, 4095), (2030, 3480)])
OFFSETS = (-1470, 1020, 35, -8, 1900, -640)
TICK_RAD, CLOSED_RAD, STALL_NM = 2 * np.pi / 4095, -0.17453, 1.9
ZEROS = np.append(ENDS[:5].mean(axis=1), ENDS[5, 0] - CLOSED_RAD / TICK_RAD)
"""The ticks at which each joint of the model is at 0."""


def signed(value, bit):
    """Feetech's numbers are a size and a sign."""
    return min(abs(round(value)), 2**bit - 1) | (value < 0) << bit


class Joints:
    """Joints that are at their goals at once, short of them by `sag_rad`, unless something is in the way."""

    def __init__(self, joints):
        self.joints, self.sag_rad, self.upper_rad = np.append(joints, 0.5), np.zeros(6), np.full(6, np.inf)
        self.object_rad = CLOSED_RAD

    def advance(self, goals, limits):
        """Angles, speeds and signed loads. A limit of 0 is a limp servo."""
        wanted = np.minimum(goals - self.sag_rad, self.upper_rad)
        wanted[5] = max(wanted[5], self.object_rad)
        self.joints = np.where(limits > 0, wanted, self.joints)
        return self.joints, np.zeros(6), np.clip(8 * (goals - self.joints), -limits, limits)


class SimulatedJoints:
    """The simulated SO-101 in real time, with servos that have play and that sag under its weight."""

    STIFFNESS_NM_RAD, DAMPING_NM_S_RAD = 17.8, 0.6

    def __init__(self, simulated):
        self.world, self.turn = truth.world_of(simulated), threading.Lock()
        model = self.world.model
        model.body_gravcomp[:] = 0
        model.actuator_gainprm[:6, 0] = self.STIFFNESS_NM_RAD
        model.actuator_biasprm[:6, 1:3] = -self.STIFFNESS_NM_RAD, -self.DAMPING_NM_S_RAD
        self._at = time.monotonic()

    def advance(self, goals, limits):
        model, data = self.world.model, self.world.data
        with self.turn:
            now = time.monotonic()
            if limits.any() and now - self._at > 0.002:
                data.ctrl[:6] = np.where(
                    limits > 0,
                    np.clip(data.ctrl[:6], goals - BACKLASH_RAD, goals + BACKLASH_RAD),
                    data.ctrl[:6],
                )
                model.actuator_forcerange[:6] = np.outer(
                    np.where(limits > 0, limits, 1), (-STALL_NM, STALL_NM)
                )
                self.world.sleep(min(now - self._at, 0.1))
                self._at = now
            return data.qpos[:6].copy(), data.qvel[:6].copy(), data.actuator_force[:6] / STALL_NM


class Servos:
    """They start limp, as they do when power comes on, and calibrated as LeRobot leaves them."""

    def __init__(self, folder, body):
        pytest.importorskip("rustypot")
        tty = pytest.importorskip("tty")
        self.body, self.writes, self.alarms, self.is_silent = body, [], [0] * 6, False
        self.tables = [bytearray(87) for _ in NAMES]
        for table, ends, offset in zip(self.tables, ENDS, OFFSETS, strict=True):
            struct.pack_into("<H", table, MODEL, 777)
            struct.pack_into("<HH", table, LIMITS, *ends)
            struct.pack_into("<H", table, OFFSET, signed(offset, 11))
            struct.pack_into("<H", table, TORQUE_LIMIT, 1000)
            table[OVERLOAD] = 25 if table is self.tables[-1] else 80
        self.calibration = folder / "follower.json"
        motors = {
            name: {
                "id": n + 1,
                "drive_mode": 0,
                "homing_offset": OFFSETS[n],
                "range_min": low,
                "range_max": high,
            }
            for n, (name, (low, high)) in enumerate(zip(NAMES, ENDS.tolist(), strict=True))
        }
        self.calibration.write_text(json.dumps(motors))
        self._master, self._slave = os.openpty()
        tty.setraw(self._slave)
        self.port = os.ttyname(self._slave)
        threading.Thread(target=self._serve, daemon=True).start()

    def value(self, address, layout="H"):
        return np.array([struct.unpack_from("<" + layout, table, address)[0] for table in self.tables])

    @property
    def goals_rad(self):
        return (self.value(GOAL) - ZEROS) * TICK_RAD

    def insert(self):
        self.body.object_rad = 0.2

    def close(self):
        os.close(self._slave)

    def _serve(self):
        with contextlib.suppress(OSError), os.fdopen(self._master, "rb") as line:
            while head := line.read(4):
                body = line.read(head[3])
                assert head[:3] == b"\xff\xff\xfe" and sum(head[2:] + body) & 0xFF == 0xFF
                if not self.is_silent:
                    self._obey(body[0], body[1], body[2], body[3:-1])

    def _obey(self, instruction, address, size, rest):
        self._advance()
        if instruction == SYNC_READ:
            os.write(self._master, b"".join(self._status(motor, address, size) for motor in rest))
            return
        assert instruction == SYNC_WRITE
        for at in range(0, len(rest), size + 1):
            value = rest[at + 1 : at + 1 + size]
            self.tables[rest[at] - 1][address : address + size] = value
            self.writes.append((address, int.from_bytes(value, "little"), time.monotonic()))

    def _advance(self):
        limits = self.value(TORQUE, "B") * self.value(TORQUE_LIMIT) / 1000
        for table, zero, angle, speed, load in zip(
            self.tables, ZEROS, *self.body.advance(self.goals_rad, limits), strict=True
        ):
            # A servo reports its speed in steps of 50 ticks a second.
            readings = round(zero + angle / TICK_RAD), signed(int(speed / TICK_RAD / 50) * 50, 15)
            struct.pack_into("<HHH", table, PRESENT, *readings, signed(float(1000 * load), 10))

    def _status(self, motor, address, size):
        body = (
            bytes([motor, size + 2, self.alarms[motor - 1]])
            + self.tables[motor - 1][address : address + size]
        )
        return b"\xff\xff" + body + bytes([~sum(body) & 0xFF])
