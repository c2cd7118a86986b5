"""When a request moves the arm from where an earlier one left it: only once it has a use for the hand."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from sofar_agent.errors import AmbiguousError
from sofar_agent.scene.held import may_be_alike
from sofar_agent.skills.place.goal_spec import GoalSpec
from sofar_agent.skills.recovery import recover
from sofar_agent.skills.workcell import Workcell
from sofar_agent.tools.base import Tool


def earlier_load(cell: Workcell) -> int | None:
    """The id of the object that the hand has held since before this request."""
    return cell.arm.carried if cell.has_arm and not cell.ledger.has_moved else None


def stays_as_left(cell: Workcell) -> bool:
    """Whether the arm holds an earlier request's load, or is where a direct order left it."""
    return earlier_load(cell) is not None or (cell.is_posed and not cell.ledger.has_moved)


def free_hand_for(cell: Workcell, tool: Tool[Any, Any], arguments: Mapping[str, Any]) -> None:
    """Set the load down and go home, if a call makes or prepares a motion that starts from there.

    A call with bad arguments, or a goal for an object that is absent, raises TaskError first.
    """
    if not stays_as_left(cell) or tool.starts_anywhere or not (tool.moves or tool.plans):
        return
    parsed, key = tool.parse(arguments), earlier_load(cell)
    if isinstance(parsed, GoalSpec) and key is not None:
        _refuse_absent_objects(cell, key, parsed)
    recover(cell)


def _refuse_absent_objects(cell: Workcell, load: int, goal: GoalSpec) -> None:
    name = cell.scene.last_known(load).name
    others = [one for one in goal.objects if one.id is None and not may_be_alike(one.name, name)]
    # A closer look, which takes an empty hand, may yet settle a doubt.
    with suppress(AmbiguousError):
        cell.perceiver.resolve(others)
