"""Which tools a model is sent. It starts with those that the request and the scene call for.

A tool that is not offered can still be called. The offer only spares a model from reading it.
"""

import re
from collections.abc import Sequence
from typing import Any

from langchain_core.messages import AIMessage, AnyMessage

from sofar_agent.graphs.control import MORE_TOOLS, MoreTools, controls
from sofar_agent.graphs.schemas import function_schema
from sofar_agent.graphs.state import Mode, State
from sofar_agent.skills.workcell import Workcell
from sofar_agent.tools.base import Tool, Toolbox

FURNITURE_M = 0.15
"""A thing with two sides longer than this may have a drawer, a door or a lid."""


def offered_schemas(box: Toolbox, mode: Mode, locked: Sequence[str] = ()) -> list[dict[str, Any]]:
    """The schemas of all that a model may call but the `locked` tools, which `more_tools` names."""
    offered = [tool for tool in box.tools.values() if tool.name not in locked]
    schemas = [function_schema(tool.name, tool.description, tool.arguments) for tool in offered]
    for name, arguments in controls(mode).items():
        description = arguments.__doc__ or ""
        if name != MORE_TOOLS:
            schemas.append(function_schema(name, description, arguments))
        elif locked:
            schemas.append(function_schema(name, f"{description} There are: {', '.join(locked)}.", MoreTools))
    return schemas


def locked_tools(box: Toolbox, state: State) -> list[str]:
    """The tools for which there has been no cue, and that nobody has asked for or spoken of."""
    pending = state["pending"]
    requests = [state["instruction"], *state["subtasks"], *(pending["steps"] if pending else ())]
    words = " ".join([*requests, *_situation(box.cell, state["mode"])])
    return [
        tool.name
        for tool in box.tools.values()
        if not (_is_cued(tool, words) or any(_unlocks(message, tool.name) for message in state["messages"]))
    ]


def _situation(cell: Workcell, mode: Mode) -> list[str]:
    """The scene and the kind of request, in words that a tool may have among its cues."""
    tracks = cell.scene.objects.values()
    facts = {
        "question": mode == "ask",
        "armless": not cell.has_arm,
        "furniture": any(track.body.shape.size[1] > FURNITURE_M for track in tracks),
    }
    return [*(word for word, holds in facts.items() if holds), *(track.name or "" for track in tracks)]


def _is_cued(tool: Tool[Any, Any], words: str) -> bool:
    if tool.cues is None:
        return True
    starts = [rf"\b{re.escape(cue)}" if cue[:1].isalnum() else re.escape(cue) for cue in tool.cues]
    return any(re.search(start, words, re.IGNORECASE) for start in starts)


def _unlocks(message: AnyMessage, name: str) -> bool:
    """Whether the model called a tool, or was pointed to it. A name that is a plain word needs backticks."""
    if isinstance(message, AIMessage):
        return any(call["name"] == name for call in message.tool_calls)
    return (name if "_" in name else f"`{name}`") in message.text
