"""A goal as the workcell keeps it, with everything worked out for it so far."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from sofar_agent.motion.grasps import Grasp
from sofar_agent.motion.jobs import Choice, Transfer
from sofar_agent.motion.placement import Placement
from sofar_agent.runtime.uses import Usage
from sofar_agent.spatial.goals import Check, Goal
from sofar_agent.spatial.poses import Array
from sofar_agent.spatial.shapes import Shape

MAX_ATTEMPTS = 3


@dataclass(eq=False)
class Plan:
    """The means to a goal, good for one revision of the scene."""

    id: str
    revision: int
    placements: list[Placement]
    choices: Iterator[Choice] | None = None
    transfer: Transfer | None = None
    from_joints: Array | None = None


@dataclass(eq=False)
class Job:
    id: str
    goal: Goal
    text: str
    start: Shape
    """The object when the goal was set."""
    stood_upright: bool
    held_at_start: bool = False
    part: str | None = None
    """Where to take hold."""
    usage: Usage | None = None
    plan: Plan | None = None
    target: Array = field(default_factory=lambda: np.eye(4))
    """The change that the latest plan liked best."""
    max_attempts: int = MAX_ATTEMPTS
    attempts: int = 0
    """Once this is above 0 the goal is frozen."""
    failed_grasps: list[Grasp] = field(default_factory=list)
    bumped: dict[str, float] = field(default_factory=dict)
    """How far the robot moved other objects, by their labels."""
    checks: list[Check] = field(default_factory=list)
    """As last measured."""
    checked_revision: int | None = None
    fault: str | None = None
    """What went wrong during the last motion."""
    alike_ends: list[str] = field(default_factory=list)
    """The goal's phrases that have more than one right answer by shape."""
    superseded: bool = False
    """It was met, and then a later goal moved something that it speaks of."""

    @property
    def met(self) -> bool:
        return bool(self.checks) and all(check.ok for check in self.checks)

    @property
    def shortfall(self) -> str:
        misses = [str(check) for check in self.checks if not check.ok]
        return "; ".join([self.fault.rstrip("."), *misses] if self.fault else misses) or "not carried through"

    @property
    def caveat(self) -> str:
        if not self.alike_ends:
            return ""
        return (
            f"By shape, more than one side could be its {' and '.join(self.alike_ends)}; any of them counts."
        )

    @property
    def may_retry(self) -> bool:
        return self.attempts < self.max_attempts and all(check.ok or not check.final for check in self.checks)
