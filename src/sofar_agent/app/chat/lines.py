"""A conversation as lines of plain text, which each front end shows in its own way."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from sofar_agent.agent.result import RunResult
from sofar_agent.memory.run_log import Event

Kind = Literal["you", "good", "bad", "question", "notice", "detail"]
KIND_OF_STATUS: dict[str, Kind] = {"success": "good", "planned": "good", "needs_input": "question"}


@dataclass(frozen=True)
class Line:
    kind: Kind
    text: str
    """From a user or a model, so never to be read as markup."""


def progress_line(event: Event) -> Line | None:
    if event.kind == "plan" or (event.finished and event.kind != "note"):
        return None
    text = {"note": event.name, "tool": f"[{event.name}]", "model": "[planner]"}[event.kind]
    return Line("detail", "  " * event.depth + text)


def result_lines(result: RunResult) -> Iterator[Line]:
    for check in (check for goal in result.goals for check in goal.checks):
        yield Line("detail", f"{'ok' if check.ok else 'NO'}: {check}")
    yield reply_line(result)


def reply_line(result: RunResult | None) -> Line:
    if result is None:
        return Line("bad", "This turn was cut off.")
    return Line(KIND_OF_STATUS.get(result.status, "bad"), f"{result.status}: {result.message}")
