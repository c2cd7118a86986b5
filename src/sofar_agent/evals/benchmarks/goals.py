"""How often a VLM states the right goal on held-out dialogues, tuned and untuned."""

from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from sofar_agent.errors import InputError, NotUnderstoodError, TaskError
from sofar_agent.evals.benchmark import Benchmark, Episodes
from sofar_agent.evals.datasets.dialogues import HELD_OUT_FILE, Row, open_picture, read_rows
from sofar_agent.evals.metrics import (
    Metrics,
    failures_by,
    grouped,
    rate_of,
    rate_text,
)
from sofar_agent.evals.records import Record
from sofar_agent.evals.runner import Done
from sofar_agent.perception.models.hub import resolve_device
from sofar_agent.planners.tuned.dialogue import CANNOT, read_findings, read_goal, read_search
from sofar_agent.planners.tuned.folder import read_card
from sofar_agent.planners.tuned.planner import Reply

EXAMPLE_KINDS = ("both", "twins", "refusal")
"""The untuned model's three examples. Between them they show a place, a direction, twins and a refusal."""


class Goals(Benchmark[Row]):
    """Goals stated rightly, for requests whose scenes and wordings were held out of training."""

    setting_flags = ("device",)
    model: Annotated[Path, Option(help="A folder from `sofar train vlm`.")]
    data: Annotated[Path, Option(help="A folder from `sofar data dialogues`.")]
    episodes: Episodes = 50
    baseline: Annotated[bool, Option(help="Also ask the untuned model, with three examples.")] = True

    def tasks(self) -> list[Row]:
        self._card = read_card(self.model)
        rows = read_rows(self.data, HELD_OUT_FILE)[: self.episodes]
        check_gradable(rows, self.data)
        if self.baseline and not self.data.is_dir():
            raise InputError("The baseline takes its examples from a folder. Give one, or --no-baseline.")
        self._examples = examples_from(read_rows(self.data)) if self.baseline else []
        return rows

    def play_all(self, tasks: Sequence[Row], done: Done) -> list[Record]:
        """Ask the untuned model first, because the adapter then stays on it."""
        from sofar_agent.planners.tuned.model import LocalVlm, require_extra  # It brings in torch.

        require_extra()
        vlm = LocalVlm(self._card.base, self._card.picture_px, resolve_device(self.settings.device))
        self._reply: Reply = partial(
            vlm.reply, examples=[turn for row in self._examples for turn in row.turns]
        )
        self._untuned = super().play_all(
            tasks if self.baseline else [], lambda record: self.say(f"Untuned  {self.line(record)}")
        )
        vlm.adopt(self.model)
        self._reply = vlm.reply
        return super().play_all(tasks, done)

    def play(self, task: Row, folder: Path | None) -> Record:
        return grade(self._reply, task)

    def score(self, records: Sequence[Record]) -> Metrics:
        metrics = figures(records)
        if self._untuned:
            metrics["untuned"] = figures(self._untuned)
            metrics["gain"] = metrics["success"] - metrics["untuned"]["success"]
        return metrics

    def about(self) -> dict[str, Any]:
        about = {
            "model": str(self.model),
            "data": str(self.data),
            "examples": [row.id for row in self._examples],
        }
        return about | self._card.model_dump(exclude={"format_version"})

    def result(self, metrics: Metrics, records: Sequence[Record]) -> dict[str, Any]:
        return super().result(metrics, records) | {"untuned_episodes": self._untuned}

    def line(self, record: Record) -> str:
        return f"{super().line(record)}  {record['replies']}"

    def summary(self, metrics: Metrics, records: Sequence[Record]) -> Iterable[str]:
        for name, figure in (("Untuned", metrics.get("untuned")), ("Tuned", metrics)):
            if figure:
                helped = figure["given_names"]["successes"]
                yield f"{name}: {rate_text(figure)}, and {helped} by the goal alone, whatever it sought."


def examples_from(rows: Sequence[Row]) -> list[Row]:
    whole = [row for row in rows if len(row.turns) == 4]
    firsts = [next((row for row in whole if row.kind == kind), None) for kind in EXAMPLE_KINDS]
    return list(dict.fromkeys([*filter(None, firsts), *whole]))[: len(EXAMPLE_KINDS)]


def check_gradable(rows: Sequence[Row], path: Path) -> None:
    for row in rows:
        if len(row.turns) > 4 or None in (_names(row.turns[1]), _goal(row.turns[-1], row)):
            raise InputError(f"The row {row.id} of {path} is not in the form of `sofar data dialogues`.")


def grade(reply: Reply, row: Row) -> Record:
    """Grade both replies. The second gets the row's own findings, so bad naming does not spoil it."""
    picture = open_picture(row.picture)
    replies = [reply(picture, row.turns[:count]) for count in range(1, len(row.turns), 2)]
    goal, wanted = _goal(replies[-1], row), _goal(row.turns[-1], row)
    named = _names(replies[0]) == _names(row.turns[1])
    if goal == wanted:
        stage = None if named else "names"
    elif isinstance(goal, str) or isinstance(wanted, str):
        stage = "refusal"
    elif goal is None or wanted is None:
        stage = "unreadable"
    else:
        stage = next(part for part in wanted if goal[part] != wanted[part])
    return {
        "id": row.id,
        "track": row.kind,
        "instruction": row.turns[0].rpartition("\n")[2],
        "success": stage is None,
        "goal_right": goal == wanted,
        "stage": stage,
        "replies": replies,
        "wanted": list(row.turns[1::2]),
    }


def figures(records: Sequence[Record]) -> Metrics:
    return rate_of(records) | {
        "given_names": rate_of(records, "goal_right"),
        "tracks": {track: rate_of(some) for track, some in sorted(grouped(records).items())},
        "failures_by_stage": failures_by(records, "stage"),
    }


def _declines(reply: str) -> bool:
    return reply.strip().lower().removesuffix(".") == CANNOT


def _names(reply: str) -> object:
    """Read what a first reply asks for, in any order. None if it cannot be read."""
    try:
        return CANNOT if _declines(reply) else frozenset(read_search(reply))
    except NotUnderstoodError:
        return None


def _goal(reply: str, row: Row) -> dict[str, Any] | str | None:
    """Read a goal with its parts in no order, a refusal in words, or None if it cannot be read."""
    if _declines(reply):
        return CANNOT
    if len(row.turns) == 2:
        return reply if _names(reply) else None
    try:
        goal = read_goal(reply, read_findings(row.turns[2]))
    except NotUnderstoodError:
        return None
    except TaskError as refusal:
        return str(refusal)
    places = {(p.relation, frozenset(p.references), p.direction, p.distance_m) for p in goal.position}
    return {"object": goal.object, "position": places, "direction": (set(goal.directions), goal.turn_deg)}
