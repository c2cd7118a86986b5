"""Robotiq's two-finger grippers, the 2F-85 and the Hand-E: through a UR's URCap, or by Modbus.

Both reach the same registers. pyrobotiqgripper is not used, since its activation always resets the gripper,
which would drop a load on a resume.
"""

import socket
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from sofar_agent.errors import TrackingError
from sofar_agent.hardware.ports import EffectorState
from sofar_agent.hardware.real.jaws import check_arrival, wanted_width_m
from sofar_agent.hardware.real.link import Latest, Link
from sofar_agent.hardware.real.modbus import Modbus, host_and_port
from sofar_agent.motion.robots.hands import EffectorCommand, ParallelJaw

URCAP_ADVICE = "Check that Robotiq's URCap is installed, and that the pendant shows the gripper."
MODBUS_ADVICE = "Check the port, your permission to use it, and the gripper's power."
URCAP_PORT, RS485_PORT, UNIT, BAUD = 63352, 54321, 9, 115200
REQUEST_REGISTER, STATUS_REGISTER = 1000, 2000
ACTIVATE_BIT, GO_BIT = 0x0100, 0x0800
SHUT, SPEED = 255, 128
RESET, ACTIVE = 0, 3
MOVING, HOLDING = 0, 2
FAULTS = {
    8: "is too hot. Let it cool",
    10: "has too little voltage. Take what it holds, and turn it off and on",
    **dict.fromkeys((11, 15), "has released itself in an emergency. Turn it off and on"),
    **dict.fromkeys((12, 13, 14), "reports a fault of its own. Take what it holds, and turn it off and on"),
}
"""The other codes pass by themselves."""
PERIOD_S, MAX_TRAVEL_S = 0.04, 8.0


@dataclass(frozen=True)
class Model:
    ends: tuple[float, float]
    """What its position reads with the standard pads touching, and fully open."""
    forces_n: tuple[float, float]
    """At the least and the greatest setting."""


MODELS = {"robotiq-2f85": Model((230, 3), (20, 235)), "robotiq-hande": Model((250, 3), (20, 185))}


@dataclass(frozen=True)
class Status:
    activation: int
    motion: int
    fault: int
    requested: int
    position: int


class Registers(Protocol):
    """Any method may block or raise."""

    def read(self) -> Status: ...

    def set_active(self, is_active: bool) -> None: ...

    def go(self, position: int, speed: int, force: int) -> None: ...

    def halt(self) -> None: ...

    def close(self) -> None: ...


class UrcapRegisters:
    """The URCap's text protocol, which works whether or not a program runs on the arm."""

    def __init__(self, address: str, timeout_s: float) -> None:
        self._address, self._timeout_s = host_and_port(address, URCAP_PORT), timeout_s
        self._socket: socket.socket | None = None

    def read(self) -> Status:
        return Status(*map(self._get, ("STA", "OBJ", "FLT", "PRE", "POS")))

    def set_active(self, is_active: bool) -> None:
        self._set(ACT=int(is_active), GTO=0)

    def go(self, position: int, speed: int, force: int) -> None:
        self._set(POS=position, SPE=speed, FOR=force, GTO=1)

    def halt(self) -> None:
        self._set(GTO=0)

    def close(self) -> None:
        if self._socket is not None:
            self._socket.close()
            self._socket = None

    def _get(self, name: str) -> int:
        echo, _, value = self._ask(f"GET {name}").partition(" ")
        if echo != name or not value.isdigit():
            raise ConnectionError(f"asked for {name}, it answers {f'{echo} {value}'!r:.40}")
        return int(value)

    def _set(self, **values: int) -> None:
        if (reply := self._ask(" ".join(["SET", *(f"{name} {values[name]}" for name in values)]))) != "ack":
            raise ConnectionError(f"it answers a command with {reply!r:.40}")

    def _ask(self, line: str) -> str:
        try:
            self._socket = self._socket or socket.create_connection(self._address, self._timeout_s)
            self._socket.sendall(f"{line}\n".encode())
            if not (reply := self._socket.recv(256)):
                raise ConnectionError("it closed the connection")
        except OSError:
            # A late reply would be taken for the next one.
            self.close()
            raise
        return reply.decode(errors="replace").strip()


@dataclass(frozen=True)
class ModbusRegisters:
    line: Modbus

    def read(self) -> Status:
        state, fault, place = self.line.ask("read_input_registers", STATUS_REGISTER, count=3).registers
        return Status(state >> 12 & 3, state >> 14, fault >> 8 & 15, fault & 255, place >> 8)

    def set_active(self, is_active: bool) -> None:
        self._write(ACTIVATE_BIT * is_active)

    def go(self, position: int, speed: int, force: int) -> None:
        self._write(ACTIVATE_BIT | GO_BIT, position, speed << 8 | force)

    def halt(self) -> None:
        self._write(ACTIVATE_BIT)

    def close(self) -> None:
        self.line.close()

    def _write(self, *values: int) -> None:
        self.line.ask("write_registers", REQUEST_REGISTER, list(values))


class Robotiq:
    """Its fingers lock, so it keeps its grip through a stop, a lost link or the end of this process."""

    def __init__(
        self, link: Link, registers: Registers, jaw: ParallelJaw, model: Model, force_n: float
    ) -> None:
        self._link, self._registers, self._jaw, self._ends = link, registers, jaw, model.ends
        self._force = round(float(np.interp(force_n, model.forces_n, (0, 255))))
        self._status = Latest(link, registers.read)

    def state(self) -> EffectorState:
        status = self._status.get()
        return EffectorState(self._jaw.opened(self._width_m(status)).joints, _is_holding(status))

    def command(self, command: EffectorCommand) -> None:
        width_m, status = wanted_width_m(self._jaw, command), self._sound_status()
        if command.grip and _is_holding(status):
            return
        if status.activation != ACTIVE:
            self._activate()
        closed, opened = self._ends
        position = SHUT if command.grip else round(closed + (opened - closed) * self._jaw.travel_for(width_m))
        try:
            self._link.call(lambda: self._registers.go(position, SPEED, self._force))
            status = self._await(lambda now: now.requested == position and now.motion != MOVING, "moving")
        except BaseException:
            # Fingers that may have closed on something are left to hold it.
            if not command.grip:
                self._link.start(self._registers.halt)
            raise
        if not command.grip:
            check_arrival(self._width_m(status), width_m)

    def _activate(self) -> None:
        """The fingers close and open fully. It is needed once after power comes on."""
        self._link.call(lambda: self._registers.set_active(False))
        self._await(lambda now: now.activation == RESET, "resetting")
        self._link.call(lambda: self._registers.set_active(True))
        self._await(lambda now: now.activation == ACTIVE, "activating")

    def _await(self, is_done: Callable[[Status], bool], doing: str) -> Status:
        """It must hold twice running, since a request is echoed a moment before the fingers start."""
        end, was_done = time.monotonic() + MAX_TRAVEL_S, False
        while time.monotonic() < end:
            status = self._sound_status()
            if was_done and is_done(status):
                return status
            was_done = is_done(status)
            time.sleep(PERIOD_S)
        raise self._link.lost(f"it has not finished {doing} after {MAX_TRAVEL_S:g} s")

    def _sound_status(self) -> Status:
        status = self._status.refresh()
        if status.fault in FAULTS:
            raise TrackingError(f"The Robotiq gripper {FAULTS[status.fault]}, then resume the run.")
        return status

    def _width_m(self, status: Status) -> float:
        closed, opened = self._ends
        return self._jaw.width_at((status.position - closed) / (opened - closed))


def _is_holding(status: Status) -> bool:
    return status.activation == ACTIVE and status.motion == HOLDING and status.requested == SHUT
