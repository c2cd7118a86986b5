"""The tool that moves objects, and the one that checks the result."""

from pydantic import BaseModel, Field

from sofar_agent.control.gate import Motion
from sofar_agent.errors import ExecutionError, GoalError, NoGraspError, TaskError
from sofar_agent.memory.history import Move
from sofar_agent.motion.manipulation.pick_place import PickPlacePlan
from sofar_agent.scene.arguments import Arguments
from sofar_agent.skills.place import planning
from sofar_agent.skills.place.blockers import cover_of, first_blocker
from sofar_agent.skills.place.execution import carry_out
from sofar_agent.skills.place.goal import Job
from sofar_agent.skills.place.holding import is_in_hand
from sofar_agent.skills.place.verification import verify
from sofar_agent.skills.recovery import recover
from sofar_agent.skills.workcell import Workcell
from sofar_agent.spatial.goals import Check
from sofar_agent.spatial.words import SIDES
from sofar_agent.tools.base import Tool, Toolbox, rounded
from sofar_agent.tools.planning import PLAN_MOTION, GoalId, PlanArguments, state_goal

MAX_TRANSFERS = 3
"""In one attempt: a regrasp takes two, and one more if the object came to lie badly."""
MAX_BLOCKERS, MAX_APPROVALS = 4, 3


class VerifyArguments(Arguments):
    goal: GoalId


class Verdict(BaseModel):
    goal: str
    success: bool
    checks: list[Check]


def _verify(box: Toolbox, arguments: VerifyArguments) -> Verdict:
    cell, job = box.cell, box.cell.job(arguments.goal)
    with cell.log.stage("verification"):
        cell.log.note("Looking again to check the goal")
        job.checks = verify(job, cell.sight, cell.bearings)
        job.checked_revision = cell.sight.tracker.revision
        cell.notice()
        cell.memory.settle(job.subject, job.met)
        cell.log.picture("The scene now", cell.sight.marked())
    return Verdict(goal=job.id, success=job.met, checks=job.checks)


class ExecuteArguments(Arguments):
    goal: GoalId
    plan: str | None = Field(default=None, description="Only to insist on one plan from plan_motion.")


class Outcome(BaseModel):
    goal: str
    attempt: int
    success: bool
    """Whether a fresh look shows the goal to hold."""
    center: list[float] | None = None
    """Where the object is now."""
    planned_only: bool | None = None
    fault: str | None = None
    checks: list[Check] = []


def _execute(box: Toolbox, arguments: ExecuteArguments) -> Outcome:
    cell, job = box.cell, box.cell.job(arguments.goal)
    if job.goal.held and job.met and is_in_hand(cell.sight, job.subject):
        return _outcome(box, job)
    if cell.driver.load is not None:
        recover(cell.sight)
    cell.sight.look()
    cell.notice()
    if arguments.plan is not None and not (
        job.plan and job.plan.id == arguments.plan and planning.is_current(cell, job.plan)
    ):
        raise TaskError(
            f"Plan {arguments.plan} is stale or unknown: the scene has changed. Call again without `plan`."
        )
    if not job.may_retry and not job.met:
        raise GoalError(f"Goal {job.id} cannot be tried again: {job.shortfall}. Report the problem.")
    cell.sight.track(job.subject)
    if not ((job.held_at_start or job.met) and planning.clearly_holds(cell, job)):
        _clear_the_way(box, job)
        if cell.dry_run:
            return Outcome(goal=job.id, attempt=0, success=False, planned_only=True)
        _attempt(box, job)
    return _outcome(box, job)


def _outcome(box: Toolbox, job: Job) -> Outcome:
    verdict = box.run(VERIFY_SUCCESS, VerifyArguments(goal=job.id))
    return Outcome(
        goal=job.id,
        attempt=job.attempts,
        success=verdict.success,
        center=rounded(box.cell.sight.recollect(job.subject).body.shape.center),
        fault=job.fault,
        checks=verdict.checks,
    )


def _clear_the_way(box: Toolbox, job: Job) -> None:
    """Ends with a plan for the job. In a dry run that may be a plan for the first blocker instead."""
    cell = box.cell
    for moved in range(MAX_BLOCKERS + 1):
        try:
            if job.incidental or cover_of(cell.sight.graph(), job.goal) is None:
                box.run(PLAN_MOTION, PlanArguments(goal=job.id))
                return
            refusal: TaskError = NoGraspError(f"Too much lies in the way of this goal ({job.text}).")
        except (GoalError, NoGraspError) as error:
            refusal = error
        blocker = None if job.incidental or cell.naive or moved == MAX_BLOCKERS else first_blocker(cell, job)
        if blocker is None:
            raise refusal
        cell.log.note(f"The {cell.sight.track(blocker.object_id).label} is in the way")
        aside = state_goal(box, blocker)
        aside.incidental, aside.held_at_start = True, False
        cell.jobs.append(aside)
        if box.run(EXECUTE_MOTION, ExecuteArguments(goal=aside.id)).planned_only:
            return
        cell.sight.track(job.subject).inspected = False


def _attempt(box: Toolbox, job: Job) -> None:
    cell = box.cell
    for leg in range(MAX_TRANSFERS):
        if leg:
            box.run(PLAN_MOTION, PlanArguments(goal=job.id))
        transfer, motion = _approved(box, job)
        if not leg:
            _set_out(cell, job)
        try:
            with cell.log.stage("execution"), cell.gate.passing(motion, job.id):
                carry_out(transfer, cell.sight, job)
        except ExecutionError as error:
            job.fault = str(error)
            job.failed_grasps.append(transfer.choice.pair.grasp)
            cell.log.note(job.fault)
            return
        if transfer.choice.then is None:
            return


def _approved(box: Toolbox, job: Job) -> tuple[PickPlacePlan, Motion]:
    """If the scene or the arm moved while someone was deciding, the plan that they saw is not carried out."""
    cell = box.cell
    for _ in range(MAX_APPROVALS):
        transfer = planning.plan_paths(cell, job)
        motion = planning.motion_of(cell, job, transfer)
        cell.gate.ask(motion)
        if cell.gate.approve is not None:
            cell.sight.look()
        if planning.is_current(cell, job.plan) and planning.plan_paths(cell, job) is transfer:
            job.plan = None
            return transfer, motion
        cell.log.note("Things moved since that plan was made. Planning again")
        box.run(PLAN_MOTION, PlanArguments(goal=job.id))
    raise TaskError("The scene keeps changing, so no plan stays good. Leave the table alone and try again.")


def _set_out(cell: Workcell, job: Job) -> None:
    cell.supersede(job)
    cell.notice()
    if not job.attempts or job.met or cell.memory.moves[-1].key != job.subject:
        ways = [part.direction or part.relation for part in job.goal.position]
        heading = next((way for way in ways if way in (*SIDES, "back")), None)
        before = cell.memory.latest[job.subject]
        cell.memory.add(
            Move(key=job.subject, before=before, text=job.text, heading=heading, incidental=job.incidental)
        )
    cell.memory.carried = job.subject
    job.attempts, job.checks, job.fault, job.superseded = job.attempts + 1, [], None, False


VERIFY_SUCCESS = Tool(
    "verify_success",
    "Look again and measure each part of a goal, in metres and degrees. execute_motion does this itself.",
    VerifyArguments,
    Verdict,
    _verify,
    ports=("arm",),
    plans=True,
)
EXECUTE_MOTION = Tool(
    "execute_motion",
    "Move the object to meet a goal: choose a grasp, plan, pick, place, then look again and measure the "
    "result. What lies on the object or in its place is moved aside first.",
    ExecuteArguments,
    Outcome,
    _execute,
    ports=("arm", "effector"),
    moves=True,
    asks=True,
)
