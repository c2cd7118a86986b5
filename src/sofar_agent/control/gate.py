"""The gate that every motion of every body passes: the stop latch, approval and the journal."""

import hashlib
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from sofar_agent.errors import StoppedError, TaskError
from sofar_agent.spatial.poses import Array

LOOKING = "Move the arm to look at the table, and to come back to its home posture"


def _nowhere() -> Array:
    return np.zeros((0, 3))


@dataclass(frozen=True, eq=False)
class Motion:
    """What someone is asked to approve. An approval is good for this one plan, once."""

    text: str
    kind: Literal["move", "look"] = "move"
    path: Array = field(default_factory=_nowhere)
    """(N, 3): where the tool or the base will go."""
    ghost: Array = field(default_factory=_nowhere)
    """(N, 3): the corners of the moved object's hull at its goal."""
    duration_s: float | None = None
    postures: Array = field(default_factory=_nowhere)
    """(N, J): the joints along the way."""

    @property
    def digest(self) -> str:
        plan = self.text.encode(errors="replace") + self.path.tobytes() + self.postures.tobytes()
        return hashlib.sha256(plan).hexdigest()[:12]


Approve = Callable[[Motion], bool]


class Gate:
    def __init__(self) -> None:
        self.stop_latch = threading.Event()
        """Once set, from any thread, nothing moves until it is cleared."""
        self.approve: Approve | None = None
        """None where motions need no approval."""
        self.record: Callable[[str, dict[str, Any]], None] = lambda event, facts: None
        """Writes to the journal, and returns once that is on disk."""
        self.on_plan: list[Callable[[Motion], None]] = []
        """Each hears of a motion before it is approved, for display."""
        self.dry_run = False
        self._may_look = self._planning = False
        self._under_way: Motion | None = None

    def begin(self, *, dry_run: bool) -> None:
        """Start a request. Its looks need an approval of their own."""
        self.dry_run, self._may_look = dry_run, False

    @property
    def may_move(self) -> bool:
        return not (self.dry_run or self._planning)

    @contextmanager
    def planning(self) -> Iterator[None]:
        """While this lasts, nothing may move."""
        outer, self._planning = self._planning, True
        try:
            yield
        finally:
            self._planning = outer

    def refuse_if_stopped(self) -> None:
        if self.stop_latch.is_set():
            raise StoppedError("Stopped on request. The robot holds still, with its grip, until it is reset.")

    def ask(self, motion: Motion) -> None:
        """Returns if the motion may go ahead. Nothing has changed by then."""
        self._refuse_if_barred()
        for listener in self.on_plan:
            listener(motion)
        approved = self.approve is None or self.approve(motion)
        self.refuse_if_stopped()
        if not approved:
            raise StoppedError(f"The motion was not approved ({motion.text}).")

    @contextmanager
    def passing(self, motion: Motion, goal: str | None = None) -> Iterator[None]:
        """Around a motion that was asked for. One that the journal shows begun and not ended was cut off."""
        facts = {"goal": goal, "text": motion.text, "plan": motion.digest}
        self.record("begun", facts)
        outer, self._under_way = self._under_way, motion
        try:
            yield
        except TaskError as error:
            self.record("failed", {**facts, "cause": str(error)})
            raise
        finally:
            self._under_way = outer
        self.record("ended", facts)

    def admit(self) -> None:
        """Before each command to the robot. Moves outside any plan are looks, approved once a run."""
        self._refuse_if_barred()
        if self._under_way is None and not self._may_look:
            self.ask(Motion(LOOKING, "look"))
            self._may_look = True

    def _refuse_if_barred(self) -> None:
        self.refuse_if_stopped()
        if self.dry_run:
            raise TaskError("This is a dry run, in which nothing may move.")
        if self._planning:
            raise TaskError("A skill tried to move while it was planning. Move only in its `execute`.")
