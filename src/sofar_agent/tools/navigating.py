"""The tool that walks a base to one side of an object."""

import re
from dataclasses import replace
from typing import Annotated

import numpy as np
from pydantic import Field

from sofar_agent.errors import ExecutionError, GoalError, NoPathError, NotFoundError, TaskError
from sofar_agent.motion.paths.floor_paths import route_length_m
from sofar_agent.scene.arguments import Arguments, ObjectRef, Phrase
from sofar_agent.scene.room.proposer import RoomSight
from sofar_agent.skills.ledger import GoalRecord
from sofar_agent.skills.navigate.approach import ANY, FRONT, Approach
from sofar_agent.skills.workcell import Workcell
from sofar_agent.spatial.goals import Check
from sofar_agent.spatial.poses import Array
from sofar_agent.spatial.selectors import split_selector
from sofar_agent.spatial.stances import apart
from sofar_agent.tools.acting import Outcome
from sofar_agent.tools.base import Tool, Toolbox, rounded
from sofar_agent.tools.seeing import resolve

DISTANCE_M, NEAREST_M, FARTHEST_M = 0.8, 0.6, 3.0
SIDE_WORDS = {"behind": "back", "rear": "back", "near": ANY, "nearest": ANY}
MAX_SECOND_THOUGHTS = 3
CLOSE = (0.08, 0.07)
"""Metres and radians. A goal that the last look moves by more is stepped to."""


class NavigateArguments(Arguments):
    object: ObjectRef = Field(
        description="It need not be in view: give its name alone, and it is searched for."
    )
    side: Phrase | None = Field(
        default=None,
        description="The object's own 'front', 'back', 'left' or 'right'; a part or use such as 'door'; or "
        "'any' for the nearest free side. If left out: its front if it has one, else any.",
    )
    distance_m: float = Field(
        default=DISTANCE_M, ge=NEAREST_M, le=FARTHEST_M, description="From that face to the robot's middle."
    )
    seen_at: Annotated[list[float], Field(min_length=2, max_length=2)] | None = Field(
        default=None, description="Only as a retry gives it: the x and y where the object was."
    )


def _navigate(box: Toolbox, arguments: NavigateArguments) -> Outcome:
    cell = box.cell
    approach = _approach(box, arguments)
    goal, walker = approach.goal(), approach.sight.walker
    route = None if _is_close(walker.stance(), goal) else walker.plan(goal)
    errand = _errand(cell, approach, arguments)
    if route is not None:
        cell.log.picture("The map and the route", approach.sight.plan_view(route))
        if cell.dry_run:
            return Outcome(goal=errand.id, attempt=0, success=False, planned_only=True)
        _attempt(cell, approach, errand, route)
    _verify(cell, approach, errand)
    if route is None and not errand.met and not cell.dry_run:
        errand.attempts += 1
    cell.memory.focus = approach.key
    return Outcome(
        goal=errand.id, attempt=errand.attempts, success=errand.met, fault=errand.fault, checks=errand.checks
    )


def _approach(box: Toolbox, arguments: NavigateArguments) -> Approach:
    """Once its front is known, the object may turn out to be another, so its name is asked again."""
    cell, sight = box.cell, box.cell.sight
    if not isinstance(sight, RoomSight):
        raise TaskError(f"The robot {cell.robot.name} has an arm, and walking with one is not supported.")
    side = (arguments.side or FRONT).lower().removeprefix("the ").removesuffix(" side")
    approach = Approach(sight, cell.bearings, 0, SIDE_WORDS.get(side, side), arguments.distance_m)
    for _ in range(MAX_SECOND_THOUGHTS):
        if (key := _target(box, sight, arguments)) == approach.key:
            break
        approach = replace(approach, key=key)
        approach.study()
    return approach if arguments.side or approach.has_side() else replace(approach, side=ANY)


def _target(box: Toolbox, sight: RoomSight, arguments: NavigateArguments) -> int:
    """Ids do not outlast a process, so a retry knows its object by the place, if the name fits it too."""
    reference, place = arguments.object, arguments.seen_at
    if place is not None:
        key, noun = sight.seek_at(np.array(place)), split_selector(reference.name)[1]
        is_number = re.fullmatch(r"object \d+", noun)
        if key is not None and (
            is_number or sight.track(key).name == noun or key in box.cell.find([noun])[0].every
        ):
            return box.cell.finder.accept([(key, noun)])[0]
        if is_number:
            raise NotFoundError(f"Nothing stands where {noun} was. {sight.listing()}")
    return resolve(box, [reference])[0]


def _errand(cell: Workcell, approach: Approach, arguments: NavigateArguments) -> GoalRecord:
    """The one that was begun, if this call tries it again. While that stands, no other side will do."""
    wanted = {"side": approach.side, "distance_m": approach.distance_m}
    name = arguments.object.name
    for job in cell.jobs:
        is_open = job.attempts and job.binds and not job.met
        if is_open and (job.subject == approach.key or job.retry[1].get("object") == {"name": name}):
            job.subject = approach.key
            if wanted.items() <= job.retry[1].items():
                if not job.may_retry:
                    raise GoalError(
                        f"Goal {job.id} cannot be tried again: {job.shortfall}. Report the problem."
                    )
                return job
    cell.refuse_if_frozen(approach.key)
    place = rounded(approach.sight.track(approach.key).body.shape.center[:2], 2)
    retry = (NAVIGATE_TO.name, {"object": {"name": name}, **wanted, "seen_at": place})
    errand = GoalRecord(id=cell.new_id("g"), text=approach.text, subject=approach.key, retry=retry)
    cell.adopt(errand)
    return errand


def _attempt(cell: Workcell, approach: Approach, errand: GoalRecord, route: Array) -> None:
    sight, walker = approach.sight, approach.sight.walker
    motion = walker.motion(route, f"Walk to {errand.text}", "move")
    cell.gate.ask(motion)
    for job in cell.jobs:
        job.superseded |= job.met
    errand.attempts, errand.checks, errand.fault = errand.attempts + 1, [], None
    cell.log.note(f"Walking {route_length_m(route):.1f} m to {errand.text}")
    try:
        walker.travel(route, motion, errand.id)
        sight.look()
        if not _is_close(walker.stance(), goal := approach.goal()):
            route = walker.plan(goal)
            cell.gate.ask(motion := walker.motion(route, motion.text, "move"))
            walker.travel(route, motion, errand.id)
    except (ExecutionError, GoalError, NoPathError, NotFoundError) as error:
        errand.fault = str(error)
        cell.log.note(errand.fault)


def _verify(cell: Workcell, approach: Approach, errand: GoalRecord) -> None:
    sight = approach.sight
    with cell.log.stage("verification"):
        cell.log.note("Looking again to check the goal")
        try:
            errand.checks = approach.checks()
        except GoalError as error:
            errand.checks, errand.fault = [Check("room to stand", False)], str(error)
        cell.log.picture("The way that it came", sight.plan_view(sight.walker.stance()[None]))
        cell.log.picture("The scene now", sight.marked())


def _is_close(here: Array, goal: Array) -> bool:
    return bool(np.all(np.less(apart(here, goal), CLOSE)))


NAVIGATE_TO = Tool(
    "navigate_to",
    "Walk to one side of an object and face it. It searches the room for the object, finds that side, goes "
    "round obstacles, then looks again and measures the result.",
    NavigateArguments,
    Outcome,
    _navigate,
    ports=("base",),
    moves=True,
    asks=True,
)
