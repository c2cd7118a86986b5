"""A skill's goal, which never changes, and the record of what has become of it."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any

from pydantic import BaseModel

from sofar_agent.scene.scene import Scene
from sofar_agent.spatial.goals import Check

MAX_ATTEMPTS = 3
Call = tuple[str, dict[str, Any]]
"""A tool's name and its arguments."""


class SkillGoal(BaseModel, frozen=True):
    """What must be true when a skill is done. Subclass it with fields that can be written as JSON."""

    subject: int
    """The id of the object that it is about."""
    text: str
    """The goal in a few words, for approval and the report."""
    caveat: str = ""
    """What the user should know of how their words were taken."""

    @property
    def topic(self) -> Hashable:
        """Goals with the same topic compete, so a begun one cannot be swapped for an easier one."""
        return self.subject

    @property
    def objects(self) -> tuple[int, ...]:
        """Every object that must be in view to measure it."""
        return (self.subject,)

    @property
    def lasts(self) -> bool:
        """Whether later steps of a script are expected to leave it true."""
        return True

    @property
    def fills_the_hand(self) -> bool:
        """Whether it leaves an object in the gripper, so that any other motion ends it."""
        return False

    @property
    def heading(self) -> str | None:
        """The viewer's word for the way that the subject is sent, which "a bit further" repeats."""
        return None

    def told(self, scene: Scene) -> str:
        """Once it is met: a sentence that tells the user so, as a person would say it."""
        return f"Done: {self.text}."

    def gives_way_to(self, key: int) -> bool:
        """Whether moving that object on request ends this goal."""
        return self.fills_the_hand or key == self.subject


@dataclass(eq=False, kw_only=True)
class GoalRecord:
    """Only the ledger changes it."""

    id: str
    skill: str | None
    """None for the call of a tool that moves the robot and has no check of its own."""
    goal: SkillGoal
    retry: Call
    """The tool call that tries it again."""
    max_attempts: int = MAX_ATTEMPTS
    attempts: int = 0
    """Once this is above 0, the goal is frozen."""
    checks: list[Check] = field(default_factory=list)
    """As last measured."""
    checked_revision: int | None = None
    """The scene's revision then. None if the robot has moved anything since."""
    fault: str | None = None
    """What went wrong during the last motion."""
    superseded: bool = False
    """A later goal has taken its place, or it was given up."""
    incidental: bool = False
    """It only made way for another goal."""

    @property
    def text(self) -> str:
        return self.goal.text

    @property
    def met(self) -> bool:
        return bool(self.checks) and all(check.ok for check in self.checks)

    @property
    def binds(self) -> bool:
        """Whether it must hold when the run ends."""
        return not (self.superseded or self.incidental)

    @property
    def is_open(self) -> bool:
        """Whether the robot has begun it, and still owes it."""
        return self.attempts > 0 and self.binds and not self.met

    @property
    def may_retry(self) -> bool:
        return self.attempts < self.max_attempts and all(check.ok or not check.final for check in self.checks)

    @property
    def shortfall(self) -> str:
        """Why it is not met, in words."""
        misses = [str(check) for check in self.checks if not check.ok]
        return "; ".join([self.fault.rstrip("."), *misses] if self.fault else misses) or "not carried through"
