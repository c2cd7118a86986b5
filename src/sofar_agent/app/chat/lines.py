"""A conversation as lines of plain text, which each front end shows in its own way."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from sofar_agent.agent.result import RunResult
from sofar_agent.memory.run_log import Event

Kind = Literal["you", "good", "bad", "question", "notice", "detail", "tool"]
KIND_OF_STATUS: dict[str, Kind] = {"success": "good", "planned": "good", "needs_input": "question"}


@dataclass(frozen=True)
class Line:
    """Its words come from a user or a model, so they are never to be read as markup."""

    kind: Kind
    text: str
    status: str | None = None
    """The measured verdict, if this is the reply that ends a turn."""
    aside: str | None = None
    """Lesser words beside the text, such as the model's own on a reply."""
    report: Path | None = None


def progress_line(event: Event) -> Line | None:
    """The line that announces an event, if it has one."""
    indent = "  " * event.depth
    if event.kind == "note":
        return Line("detail", indent + event.name)
    if event.finished:
        return None
    return Line("tool", f"{indent}[{event.name if event.kind == 'tool' else 'planner'}]")


def check_lines(result: RunResult) -> Iterator[Line]:
    for check in (check for goal in result.goals for check in goal.checks):
        yield Line("detail", f"{'ok' if check.ok else 'NO'}: {check}")


def reply_line(result: RunResult | None, report: Path | None) -> Line:
    if result is None:
        return Line("bad", "This turn was cut off.")
    remark = f"The model says: {result.remark}" if result.remark else None
    return Line(KIND_OF_STATUS.get(result.status, "bad"), result.message, result.status, remark, report)
