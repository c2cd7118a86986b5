"""What the model is shown: the history within a budget, with pictures put in at the last moment."""

import base64
import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

from langchain_core.messages import AIMessage, AnyMessage, HumanMessage, SystemMessage
from PIL import Image

from sofar_agent.graphs.state import Mode
from sofar_agent.memory.run_log import Picture
from sofar_agent.perception.sheets import stacked
from sofar_agent.prompts import prompt

MAX_STACKED = 4
"""A server shrinks a taller sheet until its labels cannot be read."""


@dataclass(frozen=True)
class Budget:
    max_turns: int = 12
    """For one subtask."""
    max_pictures: int = 2
    max_context_chars: int = 40_000
    reasoning_steps: bool = True
    is_local: bool = False
    """Whether the planner is one of ours. That reads each brief's facts, so no schema costs it anything."""

    @property
    def is_blind(self) -> bool:
        """Whether the planner is a connected model that is sent no pictures."""
        return self.max_pictures == 0 and not self.is_local


def brief(kind: str, text: str, *, pictures: Sequence[int] = (), **facts: Any) -> HumanMessage:
    """A message from the graph. Its metadata stays on this machine, and is what the offline planner reads."""
    return HumanMessage(text, response_metadata={"brief": kind, "pictures": list(pictures), **facts})


def image_part(jpeg: bytes) -> dict[str, Any]:
    return {
        "type": "image_url",
        "image_url": {"url": f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"},
    }


def system_prompt(budget: Budget, mode: Mode, *, has_arm: bool, walks: bool = False) -> str:
    if mode == "ask":
        parts = [prompt("system_ask")]
    elif walks:
        parts = [prompt("system_walk")]
    else:
        parts = [prompt("system", steps=prompt("steps") if budget.reasoning_steps else "")]
    additions = {
        "no_arm": not (has_arm or walks or mode == "ask"),
        "chatting": mode == "chat",
        "answering": mode in ("ask", "chat"),
        "no_pictures": budget.is_blind,
    }
    return "\n\n".join(parts + [prompt(name) for name, applies in additions.items() if applies])


def pictures_of(message: AnyMessage) -> list[int]:
    """The numbers of the pictures that go with a brief."""
    return list(message.response_metadata.get("pictures", ()))


def context(
    messages: Sequence[AnyMessage], fresh: Mapping[int, Picture], budget: Budget, system: str = ""
) -> list[AnyMessage]:
    """The messages of one request. Of their pictures, only those in `fresh` may be shown."""
    kept = _pruned(messages, budget.max_context_chars)
    shown = _shown(kept, fresh, budget.max_pictures)
    result: list[AnyMessage] = [SystemMessage(system)]
    for index, message in enumerate(kept):
        parts = [part for at, sheet in shown if at == index for part in _sheet_parts(sheet)]
        if parts:
            text = [{"type": "text", "text": message.text}] if message.text else []
            result.append(message.model_copy(update={"content": [*text, *parts]}))
        elif message.text or not isinstance(message, HumanMessage):
            result.append(message)
    return result


def _shown(
    messages: Sequence[AnyMessage], fresh: Mapping[int, Picture], max_sheets: int
) -> list[tuple[int, list[Picture]]]:
    """The sheets to show, each with its message's index: the last overview, and the latest of the rest.

    One turn's other pictures make one sheet, so that each of its calls has its own within any limit.
    """
    overview: list[tuple[int, list[Picture]]] = []
    details = []
    for index, message in enumerate(messages):
        pictures = [fresh[number] for number in pictures_of(message) if number in fresh]
        overview = [(index, [one]) for one in pictures if one.is_overview][-1:] or overview
        if sheet := [one for one in pictures if not one.is_overview]:
            details.append((index, sheet[-MAX_STACKED:]))
    if max_sheets == 1:
        return sorted([*overview, *details], key=lambda sheet: sheet[0])[-1:]
    return [*overview, *reversed(details)][:max_sheets]


def _sheet_parts(pictures: Sequence[Picture]) -> list[str | dict[str, Any]]:
    images = [Image.open(io.BytesIO(picture.jpeg)) for picture in pictures]
    caption, jpeg = pictures[0].caption, pictures[0].jpeg
    if pictures[0].is_overview:
        caption += " ({} by {} pixels)".format(*images[0].size)
    if len(pictures) > 1:
        encoded = io.BytesIO()
        stacked(images).save(encoded, "JPEG", quality=88)
        caption, jpeg = f"From the top: {'; '.join(one.caption for one in pictures)}", encoded.getvalue()
    return [{"type": "text", "text": f"{caption}:"}, image_part(jpeg)]


def _pruned(messages: Sequence[AnyMessage], max_chars: int) -> list[AnyMessage]:
    """Drop the oldest turns, each with its replies. The request, the present step and the last turn stay."""
    starts = [index for index, message in enumerate(messages) if isinstance(message, AIMessage)]
    steps = [i for i, message in enumerate(messages) if message.response_metadata.get("brief") == "subtask"]
    sizes = [len(message.text) + len(str(getattr(message, "tool_calls", ""))) for message in messages]
    tails = list(accumulate(reversed(sizes)))[::-1]
    if len(starts) < 2 or tails[0] <= max_chars:
        return list(messages)
    room = max_chars - sizes[0] - sum(sizes[index] for index in steps[-1:])
    start = next((index for index in starts[1:] if tails[index] <= room), starts[-1])
    return [messages[0], *(messages[index] for index in steps[-1:] if index < start), *messages[start:]]
