"""Tools that state where an object must go and how to hold it. Neither moves it."""

from dataclasses import asdict

import numpy as np
from pydantic import BaseModel, Field

from sofar_agent.errors import GoalError, TaskError
from sofar_agent.scene.arguments import Phrase
from sofar_agent.scene.reports import rounded
from sofar_agent.skills.place import planning
from sofar_agent.skills.place.blockers import first_blocker
from sofar_agent.skills.place.goal import PlaceGoal
from sofar_agent.skills.place.goal_spec import GoalSpec
from sofar_agent.skills.place.planning import GraspChoice
from sofar_agent.skills.place.skill import Place
from sofar_agent.skills.place.without_arm import plan_without_arm
from sofar_agent.spatial.poses import quat_xyzw, rotation_angle, transform
from sofar_agent.tools.acting import GoalArguments
from sofar_agent.tools.base import Tool, Toolbox

STATED = "Which side is its {} is the planner's word, and was not measured."


class Target(BaseModel):
    goal: str
    meaning: str
    already_holds: bool
    center: list[float] | None = None
    rotation_quat_xyzw: list[float] | None = None
    turn_deg: int | None = None
    note: str | None = None


def _compute_transform(box: Toolbox, spec: GoalSpec) -> Target:
    cell, skill = box.cell, box.executor.skill_named(spec.use.action if spec.use else Place.name)
    goal: PlaceGoal = skill.bind(cell, spec)
    stated = cell.scene.track(goal.subject).stated & {part.phrase for part in spec.directions}
    if caveats := [STATED.format(phrase) for phrase in sorted(stated)]:
        goal = goal.model_copy(update={"caveat": " ".join([goal.caveat, *caveats]).strip()})
    target = Target(goal="", meaning=goal.text, already_holds=goal.held_at_start, note=goal.caveat or None)
    try:
        if not goal.held_at_start:
            skill.study(cell, goal)
            change = planning.placements(cell, goal)[0].change
            target.center = rounded(transform(change, goal.start.center))
            target.rotation_quat_xyzw = rounded(quat_xyzw(change))
            target.turn_deg = round(np.degrees(rotation_angle(change)))
    except GoalError:
        blocker = first_blocker(cell, goal)
        if blocker is None:
            raise
        label = cell.scene.track(blocker.object_id).label
        target.note = f"The {label} is in the way. execute_motion will move it first, if it may."
    target.goal = box.executor.state(skill, goal).id
    return target


class GraspArguments(GoalArguments):
    part: Phrase | None = Field(
        default=None, description="Only if the user said where to hold it, such as 'handle'."
    )


def _grasp(box: Toolbox, arguments: GraspArguments) -> GraspChoice:
    cell, record = box.cell, box.cell.ledger.get(arguments.goal)
    skill, goal = box.executor.skill_named(record.skill), record.goal
    if not (isinstance(skill, Place) and isinstance(goal, PlaceGoal)):
        raise TaskError(f"Goal {record.id} is not one of compute_transform's. Call {record.retry[0]} for it.")
    previous = goal.notes.part
    if arguments.part not in (None, previous):
        goal.notes.part, goal.means.choices, box.executor.planned = arguments.part, None, None
    try:
        if not cell.has_arm:
            return GraspChoice(goal=record.id, plan=asdict(plan_without_arm(cell, goal)))
        skill.study(cell, goal)
        return skill.choose_grasp(cell, goal)
    except TaskError:
        goal.notes.part = previous
        raise


COMPUTE_TRANSFORM = Tool(
    "compute_transform",
    "State the goal for one object: where it must be and which way its parts must point, what to pour "
    "or cut with it, what it hangs on, or that it is held. Looks closely, finds the directions, and solves "
    "for a stable, collision-free target pose, which the grasp may trade for another that meets the goal. "
    "Gives a goal id for execute_motion.",
    GoalSpec,
    Target,
    _compute_transform,
    plans=True,
)
GRASP = Tool(
    "grasp",
    "Choose a grasp that also allows the goal's placement, or a regrasp sequence. Moves nothing. "
    "Needed only to hold the object by a named part.",
    GraspArguments,
    GraspChoice,
    _grasp,
    plans=True,
    cues=("armless", "by the", "by its", "grasp", "grip", "hold"),
)
