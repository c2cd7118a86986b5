"""A suction cup, whose valve may be on any digital output."""

import time
from typing import Protocol

from sofar_agent.errors import LimitError
from sofar_agent.hardware.ports import EffectorState
from sofar_agent.hardware.real.link import Latest, Link
from sofar_agent.hardware.robot_state import GripRecord
from sofar_agent.motion.robots.hands import EffectorCommand

SEALING_S, VENTING_S, PERIOD_S = 1.0, 0.4, 0.01


class Valve(Protocol):
    """Any method may block or raise."""

    def switch(self, is_on: bool) -> None: ...

    def is_sealed(self) -> bool | None:
        """What the vacuum switch says. None if there is none."""
        ...


class RealSuction:
    """The vacuum stays on through a stop, and when this process ends."""

    def __init__(self, link: Link, valve: Valve) -> None:
        self._link, self._valve = link, valve
        self._record, self._seal = GripRecord(link.device), Latest(link, valve.is_sealed)

    def state(self) -> EffectorState:
        """Without a vacuum switch, only the cameras can tell that a pick has failed."""
        is_sealed = self._seal.get()
        return EffectorState((), self._record.is_gripping if is_sealed is None else is_sealed)

    def command(self, command: EffectorCommand) -> None:
        if command.joints:
            raise LimitError("A suction cup has no joints to move.")
        self._link.call(lambda: self._valve.switch(command.grip), self._link.timeouts.connect_s)
        is_change = self._record.is_gripping != command.grip
        self._record.note(command.grip)
        end = time.monotonic() + is_change * (SEALING_S if command.grip else VENTING_S)
        while not (self._seal.refresh() and command.grip) and time.monotonic() < end:
            time.sleep(PERIOD_S)
