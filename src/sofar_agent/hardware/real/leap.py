"""The LEAP Hand's sixteen Dynamixel motors, through dynamixel-sdk."""

import struct
import time
from collections.abc import Sequence

import numpy as np

from sofar_agent.errors import InputError, LimitError, TrackingError
from sofar_agent.hardware.ports import EffectorState
from sofar_agent.hardware.real.link import Latest, Link, sdk
from sofar_agent.motion.robots.hands import EffectorCommand
from sofar_agent.motion.robots.leap import LeapHand
from sofar_agent.spatial.poses import Array

ADVICE = "Check the port, your permission to use it, and the hand's power. Close Dynamixel Wizard."
BAUD = 4_000_000
MOTORS = (1, 0, 2, 3, 5, 4, 6, 7, 9, 8, 10, 11, 12, 13, 14, 15)
"""The motor of each of the model's joints. A finger's first two are the other way round."""
SIDEWAYS_MOTORS = (0, 4, 8)
RANGES = np.array(
    [
        *((-0.314, 2.23), (-1.047, 1.047), (-0.506, 1.885), (-0.366, 2.042)) * 3,
        *((-0.349, 2.094), (-0.47, 2.443), (-1.2, 1.9), (-1.34, 1.88)),
    ]
)
TICKS_PER_RAD, ZERO_TICK = 4096 / (2 * np.pi), 2048

# Registers, as an address and a layout.
MODE, TORQUE, GAINS, CURRENT, GOAL = (11, "B"), (64, "B"), (80, "3H"), (102, "H"), (116, "i")
STATE = (64, "B5xB45xi12xi")
"""Torque enable, hardware error, goal position and present position."""
CURRENT_LIMITED_POSITION = 5
D_I_P = np.array([200, 0, 600])
SIDEWAYS_GAIN_SHARE = 0.75

SPEED_RAD_S, PERIOD_S = 2.0, 0.02
STILL_RAD, SETTLE_S, MAX_SETTLE_S = 0.005, 0.08, 1.0
BLOCKED_RAD = 0.25


def _decoded(registers: Array) -> tuple[Array, Array, Array, Array]:
    """Each motor's power and error flags, and its goal and position in radians."""
    powered, errors, goals, present = registers.T
    return powered, errors, (goals - ZERO_TICK) / TICKS_PER_RAD, (present - ZERO_TICK) / TICKS_PER_RAD


class RealLeapHand:
    """The motors keep their last targets, and so the grip, through a stop, a lost link or a restart."""

    def __init__(self, link: Link, port: str, hand: LeapHand, current_ma: int) -> None:
        self._link, self._hand, self._current_ma = link, hand, current_ma
        self._sdk = sdk("dynamixel_sdk", "leap")
        self._port, self._packets = self._sdk.PortHandler(port), self._sdk.PacketHandler(2.0)
        self._registers = Latest(link, self._receive)
        link.connect(self._open, ADVICE)

    def state(self) -> EffectorState:
        powered, _, goals, joints = _decoded(self._registers.get())
        present = tuple(joints.tolist())
        # The targets come from the motors, so that a grip made before a restart is still known.
        pressing = EffectorCommand(tuple(goals.tolist()), grip=bool(powered.all()))
        return EffectorState(present, self._hand.holds(present, pressing))

    def command(self, command: EffectorCommand) -> None:
        goal = np.array(command.joints, float)
        if goal.shape != (len(MOTORS),) or not np.all(
            (goal > RANGES[:, 0] - 1e-3) & (goal < RANGES[:, 1] + 1e-3)
        ):
            raise LimitError(f"The LEAP Hand takes {len(MOTORS)} joint angles, each within its limits.")
        start = self._power_up()
        # Targets go in small steps, so the fingers stop where they are if the next one never comes.
        for target in np.linspace(start, goal, int(np.abs(goal - start).max() / SPEED_RAD_S / PERIOD_S) + 2)[
            1:
        ]:
            due = time.monotonic() + PERIOD_S
            self._sound_joints()
            self._aim(target)
            time.sleep(max(due - time.monotonic(), 0))
        joints = self._settled()
        if not command.grip and (miss := np.abs(joints - goal)).max() > BLOCKED_RAD:
            self._aim(joints)
            raise TrackingError(
                f"Motor {MOTORS[miss.argmax()]} of the LEAP Hand stopped {miss.max():.2f} rad short. Free "
                "the fingers, then resume the run."
            )

    def close(self) -> None:
        self._link.close(self._port.closePort)

    def _power_up(self) -> Array:
        """Returns the present targets. Motors that are already on are not turned off, which would let go."""
        powered, _, goals, _ = self._read()
        joints = self._sound_joints()
        if powered.all():
            # They may have been powered by a run with another current.
            self._write(CURRENT, [(self._current_ma,)] * len(MOTORS))
            return goals
        shares = np.where(np.isin(MOTORS, SIDEWAYS_MOTORS), SIDEWAYS_GAIN_SHARE, 1)
        self._write(TORQUE, [(0,)] * len(MOTORS))
        self._write(MODE, [(CURRENT_LIMITED_POSITION,)] * len(MOTORS))
        self._write(GAINS, np.outer(shares, D_I_P).astype(int).tolist())
        self._write(CURRENT, [(self._current_ma,)] * len(MOTORS))
        self._aim(joints)
        self._write(TORQUE, [(1,)] * len(MOTORS))
        return joints

    def _settled(self) -> Array:
        joints, end = self._sound_joints(), time.monotonic() + MAX_SETTLE_S
        while True:
            time.sleep(SETTLE_S)
            before, joints = joints, self._sound_joints()
            if np.abs(joints - before).max() < STILL_RAD or time.monotonic() > end:
                return joints

    def _sound_joints(self) -> Array:
        _, errors, _, joints = self._read()
        if errors.any():
            raise TrackingError(
                f"Motor {MOTORS[errors.argmax()]} of the LEAP Hand has shut down, from overload or heat. "
                "Take what it holds, turn the hand off and on, then resume the run."
            )
        return joints

    def _read(self) -> tuple[Array, Array, Array, Array]:
        return _decoded(self._registers.refresh())

    def _aim(self, joints: Array) -> None:
        self._write(GOAL, np.rint(ZERO_TICK + joints * TICKS_PER_RAD).astype(int)[:, None].tolist())

    def _write(self, register: tuple[int, str], values: Sequence[Sequence[int]]) -> None:
        address, layout = register[0], struct.Struct("<" + register[1])
        group = self._sdk.GroupSyncWrite(self._port, self._packets, address, layout.size)
        for motor, value in zip(MOTORS, values, strict=True):
            group.addParam(motor, list(layout.pack(*value)))
        if (code := self._link.call(group.txPacket)) != self._sdk.COMM_SUCCESS:
            raise self._link.lost(self._packets.getTxRxResult(code))

    # The rest runs on the link's thread.

    def _open(self) -> None:
        if not self._port.setBaudRate(BAUD):
            raise InputError(f"{self._port.getPortName()} cannot run at {BAUD} baud. {ADVICE}")
        try:
            self._receive()
        except BaseException:
            self._port.closePort()
            raise

    def _receive(self) -> Array:
        address, layout = STATE[0], struct.Struct("<" + STATE[1])
        # A packet is lost now and then, even on a sound bus.
        end = time.monotonic() + 0.7 * self._link.timeouts.read_s
        while True:
            group = self._sdk.GroupSyncRead(self._port, self._packets, address, layout.size)
            for motor in sorted(MOTORS):
                group.addParam(motor)
            group.txRxPacket()
            silent = [motor for motor in sorted(MOTORS) if len(group.data_dict[motor]) != layout.size]
            if not silent:
                return np.array([layout.unpack(bytes(group.data_dict[motor])) for motor in MOTORS])
            if time.monotonic() > end:
                raise ConnectionError(f"motor {silent[0]} does not answer")
