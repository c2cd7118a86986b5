"""Calls by which the model steers the graph, and the schemas of everything it may call."""

from collections.abc import Iterable
from typing import Annotated, Any, Literal

from langchain_core.utils.function_calling import convert_to_openai_tool
from pydantic import BaseModel, Field

from sofar_agent.tools.base import Tool
from sofar_agent.tools.goal_spec import Arguments

MAX_SUBTASKS = 100


class PlanSubtasks(Arguments):
    """Split the request into steps, each of which moves one object once. You then get them one at a time."""

    steps: list[Annotated[str, Field(min_length=1, max_length=500)]] = Field(
        min_length=1, max_length=MAX_SUBTASKS
    )


class ReportProblem(Arguments):
    """End the run without success, and tell the user why."""

    kind: Literal["cannot", "question", "wrong_result"]
    message: str = Field(
        min_length=1, max_length=2000, description="The cause and what the user can do, or the question."
    )


CONTROLS: dict[str, type[BaseModel]] = {"plan_subtasks": PlanSubtasks, "report_problem": ReportProblem}


def function_schema(name: str, description: str, arguments: type[BaseModel]) -> dict[str, Any]:
    """With references written out, which many local servers need."""
    schema = convert_to_openai_tool(arguments)
    schema["function"] |= {"name": name, "description": description}
    return schema


def offered_schemas(tools: Iterable[Tool[Any, Any]]) -> list[dict[str, Any]]:
    return [
        *(function_schema(tool.name, tool.description, tool.arguments) for tool in tools),
        *(function_schema(name, model.__doc__ or "", model) for name, model in CONTROLS.items()),
    ]
