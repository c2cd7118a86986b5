"""How often a VLM states the right goal on held-out dialogues, tuned and untuned."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from sofar_agent.errors import InputError, NotUnderstoodError, TaskError
from sofar_agent.evals.datasets.dialogues import Row, open_picture
from sofar_agent.evals.metrics import rate
from sofar_agent.evals.records import Record
from sofar_agent.planners.tuned.dialogue import CANNOT, read_findings, read_goal, read_search
from sofar_agent.planners.tuned.planner import Reply

EXAMPLE_KINDS = ("both", "twins", "refusal")
"""The untuned model's three examples. Between them they show a place, a direction, twins and a refusal."""


def examples_from(rows: Sequence[Row]) -> list[Row]:
    whole = [row for row in rows if len(row.turns) == 4]
    firsts = [next((row for row in whole if row.kind == kind), None) for kind in EXAMPLE_KINDS]
    return list(dict.fromkeys([*filter(None, firsts), *whole]))[: len(EXAMPLE_KINDS)]


def check_gradable(rows: Sequence[Row], path: Path) -> None:
    for row in rows:
        if len(row.turns) > 4 or None in (_names(row.turns[1]), _goal(row.turns[-1], row)):
            raise InputError(f"The row {row.id} of {path} is not in the form of `sofar data dialogues`.")


def grade(reply: Reply, row: Row) -> Record:
    """The second turn gets the row's own findings, so a model that names badly may still state the goal."""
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


def figures(records: Sequence[Record]) -> dict[str, Any]:
    tracks = {track: [r["success"] for r in records if r["track"] == track] for track in _tracks(records)}
    return {
        **rate(sum(record["success"] for record in records), len(records)),
        "given_names": rate(sum(record["goal_right"] for record in records), len(records)),
        "tracks": {track: rate(sum(marks), len(marks)) for track, marks in tracks.items()},
        "failures_by_stage": dict(Counter(r["stage"] for r in records if not r["success"]).most_common()),
    }


def _tracks(records: Sequence[Record]) -> list[str]:
    return sorted({record["track"] for record in records})


def _declines(reply: str) -> bool:
    return reply.strip().lower().removesuffix(".") == CANNOT


def _names(reply: str) -> object:
    """What a first reply asks for, in any order. None if it cannot be read."""
    try:
        return CANNOT if _declines(reply) else frozenset(read_search(reply))
    except NotUnderstoodError:
        return None


def _goal(reply: str, row: Row) -> dict[str, Any] | str | None:
    """A goal with its parts in no order, a refusal in words, or None if it cannot be read."""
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
