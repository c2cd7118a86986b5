"""What planning, executing and verifying a goal tell their caller, for any skill."""

from pydantic import BaseModel

from sofar_agent.skills.goals import GoalRecord
from sofar_agent.spatial.goals import Check


class MotionPlan(BaseModel):
    goal: str
    plan: str
    scene_revision: int
    duration_s: float
    regrasp: bool


class Outcome(BaseModel):
    goal: str
    attempt: int
    success: bool
    """Whether a fresh look shows the goal to hold."""
    center: list[float] | None = None
    """Where the object is now."""
    planned_only: bool | None = None
    fault: str | None = None
    checks: list[Check] = []


class Verdict(BaseModel):
    goal: str
    success: bool
    checks: list[Check]


def shortfall_in_words(record: GoalRecord) -> str:
    """Why a goal is not met, in sentences for a person. Empty if it was cut off before any check."""
    misses = [check for check in record.checks if not check.ok]
    measured = [f"{check.part} {_amount(check)}" for check in misses if check.measured is not None]
    untrue = [check.part for check in misses if check.measured is None]
    sentences = [f"{record.fault.rstrip('.')}."] if record.fault else []
    sentences += [f"What I measured is not good enough: {'; '.join(measured)}."] if measured else []
    sentences += [f"I could not confirm: {'; '.join(untrue)}."] if untrue else []
    return " ".join(sentences)


def _amount(check: Check) -> str:
    if check.unit == "m" and check.measured is not None:
        return f"{100 * check.measured:.1f} cm"
    return check.reading.replace(" deg", "°").strip()
