"""Tools that work out where an object goes and how it gets there. None of them moves it."""

from dataclasses import asdict
from typing import Annotated, Any

import numpy as np
from pydantic import BaseModel, Field

from sofar_agent.errors import GoalError, TaskError
from sofar_agent.scene.arguments import Arguments, ObjectRef, Phrase
from sofar_agent.skills.place import planning
from sofar_agent.skills.place.blockers import first_blocker
from sofar_agent.skills.place.goal import Job
from sofar_agent.skills.place.goal_spec import GoalSpec
from sofar_agent.skills.place.uses import CUT_PHRASES
from sofar_agent.skills.place.without_arm import plan_from_photo
from sofar_agent.skills.recovery import recover
from sofar_agent.spatial.goals import Goal
from sofar_agent.spatial.poses import quat_xyzw, rotation_angle, transform
from sofar_agent.spatial.relations import refuse_contradictions
from sofar_agent.tools.base import Tool, Toolbox, rounded
from sofar_agent.tools.goal_reading import typed_goal
from sofar_agent.tools.seeing import (
    BUILD_SCENE_GRAPH,
    PREDICT_SEMANTIC_ORIENTATION,
    SEGMENT,
    GraphArguments,
    OrientArguments,
    SegmentArguments,
)

GoalId = Annotated[str, Field(description="The id that compute_transform gave, or 'latest'.")]


class Target(BaseModel):
    goal: str
    meaning: str
    already_holds: bool
    center: list[float] | None = None
    rotation_quat_xyzw: list[float] | None = None
    turn_deg: int | None = None
    note: str | None = None


def _compute_transform(box: Toolbox, spec: GoalSpec) -> Target:
    cell = box.cell
    if cell.robot.arm is not None and cell.driver.load is not None:
        recover(cell.sight)  # Goals are planned for an empty hand.
    goal = typed_goal(box, spec)
    refuse_contradictions(goal)
    cell.refuse_if_frozen(goal.object_id)
    cell.sight.graph_for(goal)  # A picture without depth refuses here, before any model is run.
    cell.memory.focus = goal.object_id
    job = state_goal(box, goal)
    target = Target(goal=job.id, meaning=job.text, already_holds=job.held_at_start, note=job.caveat or None)
    if not job.held_at_start:
        try:
            change = planning.place(cell, job).placements[0].change
        except GoalError:
            if (blocker := first_blocker(cell, job)) is None:
                raise
            target.note = f"Object {blocker.object_id} is in the way. execute_motion will move it first."
        else:
            target.center = rounded(transform(change, job.start.center))
            target.rotation_quat_xyzw = rounded(quat_xyzw(change))
            target.turn_deg = round(np.degrees(rotation_angle(change)))
    cell.adopt(job)
    return target


def state_goal(box: Toolbox, goal: Goal) -> Job:
    """Look at the object and find the directions that the goal speaks of."""
    cell, key = box.cell, goal.object_id
    moved = ObjectRef(name=cell.sight.track(key).label, id=key)
    phrases = list(dict.fromkeys(part.phrase for part in goal.directions))
    phrases += CUT_PHRASES if goal.use and goal.use.kind == "cut" else ()
    box.run(SEGMENT, SegmentArguments(object=moved))
    marks = {part.phrase for part in goal.directions if part.words is not None}
    if named := [phrase for phrase in phrases if phrase not in marks]:
        box.run(PREDICT_SEMANTIC_ORIENTATION, OrientArguments(object=moved, phrases=named))
    directions = cell.bearings.require(key, phrases, seek=False)
    box.run(BUILD_SCENE_GRAPH, GraphArguments(ids=[key, *goal.references]))
    job = planning.new_job(cell, goal)
    if alike := " and ".join(p for p in directions if cell.sight.track(key).directions[p].equivalents):
        job.caveat = f"By shape, more than one side could be its {alike}; any of them counts."
    cell.log.note(f"Goal {job.id}, {job.text}")
    return job


class GraspArguments(Arguments):
    goal: GoalId
    part: Phrase | None = Field(
        default=None, description="Only if the user said where to hold it, such as 'handle'."
    )


class GraspChoice(BaseModel):
    goal: str
    position: list[float] | None = None
    approach: list[float] | None = None
    score: float | None = None
    regrasp: bool | None = None
    plan: dict[str, Any] | None = None
    """With no arm to move, the run ends here: the target pose and every grasp that allows it."""


def _grasp(box: Toolbox, arguments: GraspArguments) -> GraspChoice:
    job = box.cell.job(arguments.goal)
    if box.cell.robot.arm is None:
        return GraspChoice(goal=job.id, plan=asdict(plan_from_photo(box.cell, job)))
    previous = job.part
    if arguments.part not in (None, job.part):
        job.part, job.plan = arguments.part, None
    box.cell.log.note("Choosing a grasp that also allows the placement")
    try:
        choice = planning.choose_grasp(box.cell, job)
    except TaskError:
        job.part = previous
        raise
    grasp = choice.pair.grasp
    return GraspChoice(
        goal=job.id,
        position=rounded(grasp.tcp_to_world[:3, 3]),
        approach=rounded(grasp.approach, 2),
        score=round(grasp.score, 2),
        regrasp=choice.then is not None,
    )


class PlanArguments(Arguments):
    goal: GoalId


class MotionPlan(BaseModel):
    goal: str
    plan: str
    scene_revision: int
    duration_s: float
    regrasp: bool


def _plan_motion(box: Toolbox, arguments: PlanArguments) -> MotionPlan:
    cell, job = box.cell, box.cell.job(arguments.goal)
    if planning.place(cell, job).choices is None:
        box.run(GRASP, GraspArguments(goal=job.id))
    transfer, plan = planning.plan_paths(cell, job), planning.place(cell, job)
    return MotionPlan(
        goal=job.id,
        plan=plan.id,
        scene_revision=plan.revision,
        duration_s=round(transfer.duration_s, 1),
        regrasp=transfer.choice.then is not None,
    )


COMPUTE_TRANSFORM = Tool(
    "compute_transform",
    "State the goal for one object: where it must be and which way its parts must point, what to pour "
    "or cut with it, or that it is held. Looks closely, finds the directions, and solves for a stable, "
    "collision-free target pose, which the grasp may trade for another that meets the goal. Gives a goal id "
    "for execute_motion.",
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
)
PLAN_MOTION = Tool(
    "plan_motion",
    "Plan collision-free paths for a goal, held object included. Moves nothing. execute_motion does this "
    "itself.",
    PlanArguments,
    MotionPlan,
    _plan_motion,
    ports=("arm", "effector"),
    plans=True,
)
