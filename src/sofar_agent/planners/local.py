"""The base of the planners that run on this computer. Each is a chat model that makes a VLM's tool calls."""

import json
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self
from uuid import uuid4

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage, ToolMessage
from langchain_core.outputs import ChatGeneration, ChatResult

from sofar_agent.errors import AmbiguousError, TaskError

Call = tuple[str, dict[str, Any]]
"""A tool's name and its arguments."""


@dataclass(frozen=True)
class Turn:
    """Where the work on one task or subtask stands."""

    facts: Mapping[str, Any]
    """The graph's brief in plain values. See `graphs.briefs`."""
    offered: Sequence[str] = ()
    messages: Sequence[BaseMessage] = ()
    """Those since the brief."""

    @property
    def replies(self) -> list[ToolMessage]:
        return [message for message in self.messages if isinstance(message, ToolMessage)]

    @property
    def results(self) -> list[dict[str, Any]]:
        """What each call so far gave."""
        return [json.loads(reply.text) for reply in self.replies]

    def carry_out(self, goal: dict[str, Any]) -> list[Call]:
        """The calls that meet a goal, or only plan it where there is no arm to move."""
        act = "execute_motion" if "execute_motion" in self.offered else "grasp"
        return [("compute_transform", goal), (act, {"goal": "latest"})]


@dataclass(frozen=True)
class Response:
    calls: Sequence[Call]
    text: str = ""
    readings: dict[str, Any] = field(default_factory=dict)
    """What each planned subtask means, by its text. The graph hands it back in that subtask's brief."""


class LocalPlanner(BaseChatModel):
    offered: tuple[str, ...] = ()

    @abstractmethod
    def respond(self, turn: Turn) -> Response:
        """Decide the next calls. Raise AmbiguousError to ask the user, or another TaskError to refuse."""

    def bind_tools(self, tools: Sequence[Any], **_: Any) -> Self:
        return self.model_copy(update={"offered": tuple(tool["function"]["name"] for tool in tools)})

    def _generate(
        self, messages: list[BaseMessage], stop: Any = None, run_manager: Any = None, **_: Any
    ) -> ChatResult:
        briefs = [message.response_metadata.get("brief") for message in messages]
        start = max(at for at, brief in enumerate(briefs) if brief not in (None, "pictures"))
        response = self._response(
            Turn(messages[start].response_metadata, self.offered, messages[start + 1 :])
        )
        calls = [{"name": name, "args": arguments, "id": uuid4().hex} for name, arguments in response.calls]
        message = AIMessage(
            response.text, tool_calls=calls, response_metadata={"readings": response.readings}
        )
        return ChatResult(generations=[ChatGeneration(message=message)])

    def _response(self, turn: Turn) -> Response:
        has_failed = any(reply.text.startswith("Error") for reply in turn.replies)
        if has_failed or turn.facts["brief"] not in ("task", "subtask", "retry"):
            return Response([])
        if turn.facts["brief"] == "retry":
            return Response([tuple(turn.facts["call"])])
        try:
            return self.respond(turn)
        except AmbiguousError as error:
            return Response([("ask_user", {"question": str(error)})])
        except TaskError as error:
            return Response([("report_problem", {"kind": "cannot", "message": str(error)})])
