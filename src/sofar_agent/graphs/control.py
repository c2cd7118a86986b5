"""Calls by which the model steers the graph."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field

from sofar_agent.graphs.state import Mode
from sofar_agent.scene.arguments import Arguments

MAX_SUBTASKS = 100
MORE_TOOLS = "more_tools"


class PlanSubtasks(Arguments):
    """List the steps still to do, each moving one object once. They replace any others that are left."""

    steps: list[Annotated[str, Field(min_length=1, max_length=500)]] = Field(
        min_length=1, max_length=MAX_SUBTASKS
    )


class ReportProblem(Arguments):
    """End the run without success, and tell the user why."""

    kind: Literal["cannot", "wrong_result"]
    message: str = Field(min_length=1, max_length=2000, description="The cause and what the user can do.")


class GiveAnswer(Arguments):
    """End with a reply in words, to a question or a remark. It never counts as having moved anything."""

    text: str = Field(
        min_length=1,
        max_length=2000,
        description="Short. Among options, begin with 'Answer: ' and the letter.",
    )
    measurements: list[str] = Field(
        default_factory=list, max_length=20, description="The ids, such as 'm1', of those that it rests on."
    )
    value_of: str | None = Field(
        default=None, description="If one measurement's number is the answer itself: its id."
    )


class MoreTools(Arguments):
    """Unlock tools that you are not offered yet, and read what they do."""

    names: list[str] = Field(default_factory=list, max_length=100, description="Empty for all of them.")


CONTROLS: dict[str, type[BaseModel]] = {
    "plan_subtasks": PlanSubtasks,
    "report_problem": ReportProblem,
    "answer": GiveAnswer,
    MORE_TOOLS: MoreTools,
}
WITHHELD: dict[Mode, str] = {"run": "answer", "check": "answer", "ask": "plan_subtasks"}


def controls(mode: Mode) -> dict[str, type[BaseModel]]:
    return {name: model for name, model in CONTROLS.items() if name != WITHHELD.get(mode)}
