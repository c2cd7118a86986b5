"""The tool that moves objects, and the one that checks the result."""

from pydantic import BaseModel, Field

from sofar_agent.errors import ExecutionError, GoalError, StoppedError, TaskError
from sofar_agent.runtime import planning
from sofar_agent.runtime.job import Job
from sofar_agent.runtime.transfer import carry_out, recover
from sofar_agent.runtime.verification import verify
from sofar_agent.spatial.goals import Check
from sofar_agent.tools.base import Tool, Toolbox
from sofar_agent.tools.goal_spec import Arguments
from sofar_agent.tools.planning import PLAN_MOTION, GoalId, PlanArguments

MAX_TRANSFERS = 3
"""In one attempt: a regrasp takes two, and one more if the object came to lie badly."""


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
    planned_only: bool | None = None
    fault: str | None = None
    checks: list[Check] = []


def _execute(box: Toolbox, arguments: ExecuteArguments) -> Outcome:
    cell, job = box.cell, box.cell.job(arguments.goal)
    if cell.driver.load is not None:
        recover(cell.sight)
    cell.sight.look()
    if arguments.plan is not None and not (
        job.plan and job.plan.id == arguments.plan and planning.is_current(cell, job.plan)
    ):
        raise TaskError(
            f"Plan {arguments.plan} is stale or unknown: the scene has changed. Call again without `plan`."
        )
    if not job.may_retry and not job.met:
        raise GoalError(f"Goal {job.id} cannot be tried again: {job.shortfall}. Report the problem.")
    cell.sight.track(job.goal.object_id)
    if not ((job.held_at_start or job.met) and planning.clearly_holds(cell, job)):
        box.run(PLAN_MOTION, PlanArguments(goal=job.id))
        if cell.dry_run:
            return Outcome(goal=job.id, attempt=0, success=False, planned_only=True)
        _attempt(box, job)
    verdict = box.run(VERIFY_SUCCESS, VerifyArguments(goal=job.id))
    return Outcome(
        goal=job.id, attempt=job.attempts, success=verdict.success, fault=job.fault, checks=verdict.checks
    )


def _attempt(box: Toolbox, job: Job) -> None:
    cell = box.cell
    if not cell.approve(job.text):
        raise StoppedError(f"The motion was not approved ({job.text}).")
    cell.supersede(job)
    job.attempts, job.checks, job.fault, job.superseded = job.attempts + 1, [], None, False
    for leg in range(MAX_TRANSFERS):
        if leg:
            box.run(PLAN_MOTION, PlanArguments(goal=job.id))
        transfer, job.plan = planning.plan_paths(cell, job), None
        try:
            with cell.log.stage("execution"):
                carry_out(transfer, cell.sight, job)
        except ExecutionError as error:
            job.fault = str(error)
            job.failed_grasps.append(transfer.choice.pair.grasp)
            cell.log.note(job.fault)
            return
        if transfer.choice.then is None:
            return


VERIFY_SUCCESS = Tool(
    "verify_success",
    "Look again and measure each part of a goal, in metres and degrees. execute_motion does this itself.",
    VerifyArguments,
    Verdict,
    _verify,
)
EXECUTE_MOTION = Tool(
    "execute_motion",
    "Move the object to meet a goal: choose a grasp, plan, pick, place, then look again and measure the "
    "result.",
    ExecuteArguments,
    Outcome,
    _execute,
    ports=("arm", "effector"),
    moves=True,
)
