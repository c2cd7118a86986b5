"""The offline planner: a grammar behind LangChain's chat-model interface, making the same calls as a VLM."""

import json
from collections.abc import Sequence
from typing import Any
from uuid import uuid4

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage, ToolMessage
from langchain_core.outputs import ChatGeneration, ChatResult

from sofar_agent.agent.grammar import Step, parse
from sofar_agent.errors import NotUnderstoodError

NAMES_AT_ONCE = 20


class OfflinePlanner(BaseChatModel):
    @property
    def _llm_type(self) -> str:
        return "offline"

    def bind_tools(self, tools: Sequence[Any], **_: Any) -> "OfflinePlanner":
        return self

    def _generate(
        self, messages: list[BaseMessage], stop: Any = None, run_manager: Any = None, **_: Any
    ) -> ChatResult:
        return ChatResult(generations=[ChatGeneration(message=_reply(messages))])


def _reply(messages: list[BaseMessage]) -> AIMessage:
    briefs = [i for i, m in enumerate(messages) if m.response_metadata.get("brief") not in (None, "pictures")]
    facts = messages[briefs[-1]].response_metadata
    replies = [message for message in messages[briefs[-1] :] if isinstance(message, ToolMessage)]
    if facts["brief"] not in ("task", "subtask", "retry") or any(r.text.startswith("Error") for r in replies):
        return AIMessage("Finished.")
    if facts["brief"] == "retry":
        return _calls(("execute_motion", {"goal": facts["goal"]}))
    try:
        steps = parse(facts["sentence"])
    except NotUnderstoodError as error:
        return _calls(("report_problem", {"kind": "cannot", "message": str(error)}))
    if len(steps) > 1:
        return _several(steps, replies)
    goal = steps[0].goal.model_dump(exclude_defaults=True)
    return _calls(("compute_transform", goal), ("execute_motion", {"goal": "latest"}))


def _several(steps: list[Step], replies: list[ToolMessage]) -> AIMessage:
    """Find every object first, so that a job which cannot be finished is never begun."""
    if not replies:
        names = list(dict.fromkeys(reference.name for step in steps for reference in step.goal.objects))
        return _calls(("detect_objects", {"phrases": names[:NAMES_AT_ONCE]}))
    found = json.loads(replies[-1].text)
    for field, kind in (("missing", "cannot"), ("ambiguous", "question")):
        if found[field]:
            return _calls(("report_problem", {"kind": kind, "message": found[field][0]["advice"]}))
    return _calls(("plan_subtasks", {"steps": [step.text for step in steps]}))


def _calls(*calls: tuple[str, dict[str, Any]]) -> AIMessage:
    return AIMessage("", tool_calls=[{"name": name, "args": args, "id": uuid4().hex} for name, args in calls])
