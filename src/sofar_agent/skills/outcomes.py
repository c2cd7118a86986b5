"""What planning, executing and verifying a goal tell their caller, for any skill."""

from pydantic import BaseModel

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
