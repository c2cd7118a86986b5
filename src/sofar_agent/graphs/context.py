"""What the model is shown: the history within a budget, with pictures put in at the last moment."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

from langchain_core.messages import AIMessage, AnyMessage, HumanMessage, SystemMessage

from sofar_agent.graphs.state import Mode
from sofar_agent.memory.run_log import Picture
from sofar_agent.prompts import prompt


@dataclass(frozen=True)
class Budget:
    max_turns: int = 12
    """For one subtask."""
    max_pictures: int = 2
    max_context_chars: int = 40_000
    reasoning_steps: bool = True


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
        return f"{prompt('system_ask')}\n\n{prompt('answering')}"
    if walks:
        acting = prompt("system_walk")
    else:
        acting = prompt("system", steps=prompt("steps") if budget.reasoning_steps else "")
        acting += "" if has_arm else f"\n\n{prompt('no_arm')}"
    return f"{acting}\n\n{prompt('chatting')}\n\n{prompt('answering')}" if mode == "chat" else acting


def context(
    messages: Sequence[AnyMessage], pictures: Sequence[Picture], budget: Budget, system: str = ""
) -> list[AnyMessage]:
    kept = _pruned(messages, budget.max_context_chars)
    numbers = [number for message in kept for number in message.response_metadata.get("pictures", ())]
    shown = set(
        numbers[len(numbers) - budget.max_pictures :] if len(numbers) > budget.max_pictures else numbers
    )
    result: list[AnyMessage] = [SystemMessage(system)]
    for message in kept:
        parts: list[str | dict[str, Any]] = []
        for number in message.response_metadata.get("pictures", ()):
            if number in shown:
                parts += [
                    {"type": "text", "text": f"{pictures[number].caption}:"},
                    image_part(pictures[number].jpeg),
                ]
        if parts:
            text = [{"type": "text", "text": message.text}] if message.text else []
            result.append(message.model_copy(update={"content": [*text, *parts]}))
        elif message.text or not isinstance(message, HumanMessage):
            result.append(message)
    return result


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
