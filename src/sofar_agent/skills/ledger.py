"""Anything that the robot sets out to do and then measures. The graph retries and reports all alike."""

from dataclasses import dataclass, field
from typing import Any

from sofar_agent.spatial.goals import Check

MAX_ATTEMPTS = 3


@dataclass(eq=False, kw_only=True)
class GoalRecord:
    id: str
    text: str
    subject: int
    """The object that it is about."""
    retry: tuple[str, dict[str, Any]]
    """The tool call that tries it again."""
    max_attempts: int = MAX_ATTEMPTS
    attempts: int = 0
    """Once this is above 0 the goal is frozen."""
    checks: list[Check] = field(default_factory=list)
    """As last measured."""
    fault: str | None = None
    """What went wrong during the last motion."""
    caveat: str = ""
    superseded: bool = False
    """A later goal has taken its place."""
    incidental: bool = False
    """It only made way for another goal."""

    @property
    def met(self) -> bool:
        return bool(self.checks) and all(check.ok for check in self.checks)

    @property
    def binds(self) -> bool:
        """Whether it must hold when the run ends."""
        return not (self.superseded or self.incidental)

    @property
    def shortfall(self) -> str:
        misses = [str(check) for check in self.checks if not check.ok]
        return "; ".join([self.fault.rstrip("."), *misses] if self.fault else misses) or "not carried through"

    @property
    def may_retry(self) -> bool:
        return self.attempts < self.max_attempts and all(check.ok or not check.final for check in self.checks)
