"""The offline planner: a grammar behind LangChain's chat-model interface, making the same calls as a VLM."""

import json
from collections.abc import Mapping, Sequence
from typing import Any
from uuid import uuid4

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage, ToolMessage
from langchain_core.outputs import ChatGeneration, ChatResult

from sofar_agent.errors import NotUnderstoodError
from sofar_agent.graphs.state import Mode
from sofar_agent.planners.offline import questions
from sofar_agent.planners.offline.commands import Step
from sofar_agent.planners.offline.talk.groups import EACH, Group
from sofar_agent.planners.offline.talk.navigation import navigation_calls
from sofar_agent.planners.offline.talk.remarks import (
    Call,
    is_dropping,
    read_choice,
    read_recall,
    read_teaching,
)
from sofar_agent.planners.offline.talk.requests import SOMETHING, Action, Piece, read_request
from sofar_agent.planners.offline.talk.words import Context, plain, typed, with_names
from sofar_agent.scene.table.furniture import is_open_part

NAMES_AT_ONCE = 20
Results = list[dict[str, Any]]


class OfflinePlanner(BaseChatModel):
    offered: tuple[str, ...] = ()

    @property
    def _llm_type(self) -> str:
        return "offline"

    def bind_tools(self, tools: Sequence[Any], **_: Any) -> "OfflinePlanner":
        return OfflinePlanner(offered=tuple(tool["function"]["name"] for tool in tools))

    def _generate(
        self, messages: list[BaseMessage], stop: Any = None, run_manager: Any = None, **_: Any
    ) -> ChatResult:
        try:
            calls = _next_calls(messages, self.offered)
        except NotUnderstoodError as error:
            calls = [("report_problem", {"kind": "cannot", "message": str(error)})]
        listed = [{"name": name, "args": args, "id": uuid4().hex} for name, args in calls]
        return ChatResult(
            generations=[ChatGeneration(message=AIMessage("" if calls else "Finished.", tool_calls=listed))]
        )


def mode_of(text: str) -> Mode:
    """How a script takes a step that does not say what it is."""
    context = Context(focus=SOMETHING)
    try:
        if read_teaching(text, context):
            return "chat"
        return "ask" if read_recall(text, context) or questions.is_question(text) else "run"
    except NotUnderstoodError:
        return "run"


def why_unread(text: str, *, is_question: bool, walks: bool, taught: dict[str, int]) -> str | None:
    """Why a script's step would be refused for its words. `taught` gains any name that it teaches."""
    context = Context(SOMETHING, "left", taught)
    try:
        if not is_question and (teaching := read_teaching(text, context)):
            taught[teaching[1]["name"]] = SOMETHING + 1 + len(taught)
        elif is_question or mode_of(text) != "run":
            _answer(text, context, [], ("recall",))
        elif walks:
            navigation_calls(text, context, [])
        else:
            read_request(text, context)
    except NotUnderstoodError as error:
        return str(error)
    return None


def _next_calls(messages: list[BaseMessage], offered: Sequence[str]) -> list[Call]:
    briefs = [i for i, m in enumerate(messages) if m.response_metadata.get("brief") not in (None, "pictures")]
    facts = messages[briefs[-1]].response_metadata
    replies = [message for message in messages[briefs[-1] :] if isinstance(message, ToolMessage)]
    if facts["brief"] not in ("task", "subtask", "retry") or any(r.text.startswith("Error") for r in replies):
        return []
    if facts["brief"] == "retry":
        return [tuple(facts["call"])]
    results, text = [json.loads(reply.text) for reply in replies], facts["sentence"]
    context, mode = (
        Context(facts["focus"], facts["heading"], facts["names"], facts["focus_name"]),
        facts["mode"],
    )
    if mode == "chat" and (calls := _remark(facts, context, results)):
        return calls
    if mode == "ask" or (mode == "chat" and mode_of(text) == "ask"):
        return _answer(text, context, results, offered)
    if "navigate_to" in offered:
        return navigation_calls(text, context, facts["remaining"])
    pieces = read_request(text, context)
    if len(pieces) > 1:
        return _several(pieces, results, facts["remaining"])
    if isinstance(pieces[0], Action):
        return [pieces[0].call]
    if isinstance(pieces[0], Group):
        return _group(pieces[0], results, facts["remaining"])
    act = "execute_motion" if "execute_motion" in offered else "grasp"
    return [
        ("compute_transform", pieces[0].goal.model_dump(exclude_defaults=True)),
        (act, {"goal": "latest"}),
    ]


def _remark(facts: Mapping[str, Any], context: Context, results: Results) -> list[Call]:
    text, pending = facts["sentence"], facts["pending"]
    if teaching := read_teaching(text, context):
        if not results:
            return [teaching]
        return [("answer", {"text": f'I will call object {results[0]["id"]} "{results[0]["name"]}".'})]
    if pending and is_dropping(text):
        return [("answer", {"text": "All right. I have dropped that request."})]
    if pending and (name := read_choice(text, pending, context)):
        meant = {"name": pending["phrase"], "object": {"name": name}, "lasting": False}
        return [("remember", meant), ("plan_subtasks", {"steps": pending["steps"]})]
    return []


def _answer(text: str, context: Context, results: Results, offered: Sequence[str]) -> list[Call]:
    if "recall" in offered and (recall := read_recall(text, context)):
        if not results:
            return [recall]
        return [("answer", {"text": results[0]["text"], "measurements": [results[0]["id"]]})]
    named = with_names(plain(text), context.names) if context.names else None
    return questions.next_calls(typed(named) if named and named != plain(text) else text, results)


def _several(pieces: list[Piece], results: Results, remaining: list[str]) -> list[Call]:
    """Find every object first, so that a job which cannot be finished is never begun."""
    references = [
        reference
        for piece in pieces
        if not isinstance(piece, Action)
        for reference in (piece.goal.objects if isinstance(piece, Step) else piece.arguments.objects)
    ]
    names = [
        name
        for name in dict.fromkeys(r.name for r in references)
        if name != f"object {SOMETHING}" and not is_open_part(name)
    ]
    if names and not results:
        return [("detect_objects", {"phrases": names[:NAMES_AT_ONCE]})]
    for miss in results[-1]["missing"] if names else ():
        return [("report_problem", {"kind": "cannot", "message": miss["advice"]})]
    for doubt in results[-1]["ambiguous"] if names else ():
        return [("ask_user", {"question": doubt["advice"]})]
    return [("plan_subtasks", {"steps": [*(piece.text for piece in pieces), *remaining]})]


def _group(group: Group, results: Results, remaining: list[str]) -> list[Call]:
    if not results:
        return [("arrange", group.arguments.model_dump(exclude_defaults=True))]
    each = [group.template.replace(EACH, f"object {key}") for key in results[0]["ids"] if group.template]
    return [("plan_subtasks", {"steps": [*results[0]["steps"], *each, *remaining]})]
