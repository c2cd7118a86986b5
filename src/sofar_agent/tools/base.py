"""What a tool is, and the toolbox through which every call goes."""

import json
from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from pydantic import BaseModel, ValidationError

from sofar_agent.control.gate import Motion
from sofar_agent.errors import SofarError, TaskError, unknown_name
from sofar_agent.files import explain
from sofar_agent.skills.workcell import Workcell

A = TypeVar("A", bound=BaseModel)
R = TypeVar("R", bound=BaseModel)


class BadCallError(TaskError):
    """A call that names no tool, or whose arguments do not fit. Nothing ran."""

    stage = "model"


@dataclass(frozen=True)
class Tool(Generic[A, R]):
    name: str
    description: str
    """Written for the model that decides whether to call it."""
    arguments: type[A]
    result: type[R]
    run: Callable[["Toolbox", A], R]
    ports: tuple[str, ...] = ()
    """Those of `arm`, `effector` and `base` that it needs."""
    moves: bool = False
    """Whether it changes the world. If so it is left out of questions, and passes the gate."""
    plans: bool = False
    """Whether it only serves to prepare a motion. If so it is left out of questions too."""
    asks: bool = False
    """Whether it asks the gate itself, with its plan. If not, the call as a whole is put up for approval."""


class Toolbox:
    def __init__(self, cell: Workcell, tools: Iterable[Tool[Any, Any]]) -> None:
        self.cell, only_walks = cell, cell.robot.arm is None and cell.robot.base is not None
        self.tools = {
            tool.name: tool
            for tool in tools
            if all(getattr(cell.robot, port, None) is not None for port in tool.ports)
            and not (tool.plans and only_walks)
        }

    def call(self, name: str, arguments: Mapping[str, Any]) -> BaseModel:
        """Run a tool by name, with arguments that a model wrote."""
        if name not in self.tools:
            raise BadCallError(unknown_name("tool", name, self.tools))
        return self.run(self.tools[name], parse_arguments(name, self.tools[name].arguments, arguments))

    def run(self, tool: Tool[A, R], arguments: A) -> R:
        """Run a tool and record it. Tools start their prerequisites through here too."""
        given = arguments.model_dump(mode="json", exclude_defaults=True)
        with self.cell.log.event("tool", tool.name, given) as event:
            try:
                with self._gated(tool, given):
                    result = tool.run(self, arguments)
            except SofarError as error:
                event.error = str(error)
                raise
            event.result = result.model_dump(mode="json", exclude_none=True)
            self.cell.notice()
        return result

    def _gated(self, tool: Tool[Any, Any], given: Mapping[str, Any]) -> AbstractContextManager[None]:
        gate = self.cell.gate
        gate.refuse_if_stopped()
        if not tool.moves or tool.asks:
            return nullcontext()
        motion = Motion(f"{tool.name} {json.dumps(given)}")
        gate.ask(motion)
        return gate.passing(motion)

    def without_moving(self) -> "Toolbox":
        """For questions: none of the tools that move things, or plan to."""
        return Toolbox(self.cell, (tool for tool in self.tools.values() if not (tool.moves or tool.plans)))


def parse_arguments(name: str, schema: type[A], arguments: Mapping[str, Any]) -> A:
    try:
        return schema.model_validate(arguments)
    except ValidationError as error:
        raise BadCallError(
            f"Bad arguments for {name}, {explain(error, schema)} Mend them and call it again."
        ) from None


def rounded(values: Iterable[float], digits: int = 3) -> list[float]:
    return [round(float(value), digits) + 0.0 for value in values]
