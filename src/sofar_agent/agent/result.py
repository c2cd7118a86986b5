"""What a run gives back."""

from dataclasses import asdict, dataclass, field
from typing import Any

from sofar_agent.graphs.state import Status
from sofar_agent.spatial.goals import Check


@dataclass(frozen=True)
class GoalResult:
    text: str
    met: bool
    attempts: int
    checks: list[Check]
    """Each part of the goal as last measured."""


@dataclass(frozen=True)
class RunResult:
    status: Status
    message: str
    attempts: int
    """How many times the robot set out to move an object."""
    model_turns: int
    tool_calls: list[str]
    """Every tool that ran, in the order in which they started."""
    seconds: dict[str, float]
    """By stage."""
    planner: str
    failed_stage: str | None = None
    goals: list[GoalResult] = field(default_factory=list)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)
