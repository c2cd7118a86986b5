"""When a request sets down what an earlier one left in the hand: only once it has a use for the hand."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from sofar_agent.errors import AmbiguousError
from sofar_agent.skills.place.goal_spec import GoalSpec
from sofar_agent.skills.recovery import recover
from sofar_agent.skills.workcell import Workcell
from sofar_agent.tools.base import Tool


def earlier_load(cell: Workcell) -> int | None:
    """The id of the object that the hand has held since before this request."""
    return cell.arm.carried if cell.has_arm and not cell.ledger.has_moved else None


def free_hand_for(cell: Workcell, tool: Tool[Any, Any], arguments: Mapping[str, Any]) -> None:
    """Set the load down if a call prepares a motion, or names the load, which is not seen while it is held.

    A call with bad arguments, or a goal for an object that is absent, raises TaskError first.
    """
    key = earlier_load(cell)
    if key is None:
        return
    parsed = tool.parse(arguments)
    if isinstance(parsed, GoalSpec):
        _refuse_absent_objects(cell, key, parsed)
    said = json.dumps(list(arguments.values()), ensure_ascii=False)
    if tool.moves or tool.plans or _speaks_of(cell, key, said):
        recover(cell)


def _refuse_absent_objects(cell: Workcell, load: int, goal: GoalSpec) -> None:
    if cell.scene.last_known(load).name is None:
        return  # Any name might be the load's.
    others = [one for one in goal.objects if one.id is None and not _speaks_of(cell, load, one.name)]
    # A closer look, which takes an empty hand, may yet settle a doubt.
    with suppress(AmbiguousError):
        cell.perceiver.resolve(others)


def _speaks_of(cell: Workcell, key: int, text: str) -> bool:
    """Whether a text has an object's id, or a word of one of its names."""
    taught = [name for name, named in cell.memory.names.items() if named == key]
    names = " ".join([str(key), cell.scene.last_known(key).label, *taught])
    return bool(_words(names) & _words(text))


def _words(text: str) -> set[str]:
    return {word.removesuffix("s") for word in re.findall(r"\w+", text.lower())}
