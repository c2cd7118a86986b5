"""Calls by which the model steers the graph, and the schemas of everything it may call."""

from typing import Annotated, Any, Literal

from langchain_core.utils.function_calling import convert_to_openai_tool
from pydantic import BaseModel, Field

from sofar_agent.graphs.state import Mode
from sofar_agent.scene.arguments import Arguments
from sofar_agent.tools.base import Toolbox

MAX_SUBTASKS = 100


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


CONTROLS: dict[str, type[BaseModel]] = {
    "plan_subtasks": PlanSubtasks,
    "report_problem": ReportProblem,
    "answer": GiveAnswer,
}
WITHHELD: dict[Mode, str] = {"run": "answer", "check": "answer", "ask": "plan_subtasks"}


def controls(mode: Mode) -> dict[str, type[BaseModel]]:
    return {name: model for name, model in CONTROLS.items() if name != WITHHELD.get(mode)}


def function_schema(name: str, description: str, arguments: type[BaseModel]) -> dict[str, Any]:
    """With references written out, which many local servers need."""
    schema = convert_to_openai_tool(arguments)
    schema["function"] |= {"name": name, "description": description}
    return schema


def offered_schemas(box: Toolbox, mode: Mode) -> list[dict[str, Any]]:
    return [
        *(function_schema(tool.name, tool.description, tool.arguments) for tool in box.tools.values()),
        *(function_schema(name, model.__doc__ or "", model) for name, model in controls(mode).items()),
    ]
