"""Tools that plan, carry out and check a goal that has been stated. They serve every skill."""

from typing import Annotated

from pydantic import Field

from sofar_agent.scene.arguments import Arguments
from sofar_agent.skills.outcomes import MotionPlan, Outcome, Verdict
from sofar_agent.tools.base import Tool, Toolbox
from sofar_agent.tools.preview import draw_plan

GoalId = Annotated[str, Field(description="The id that compute_transform gave, or 'latest'.")]


class GoalArguments(Arguments):
    goal: GoalId


class ExecuteArguments(GoalArguments):
    plan: str | None = Field(default=None, description="Only to insist on one plan from plan_motion.")


def _plan(box: Toolbox, arguments: GoalArguments) -> MotionPlan:
    executor = box.executor
    result = executor.plan(box.cell.ledger.get(arguments.goal))
    assert executor.planned is not None
    caption = f"Plan {result.plan}: the gripper's path in yellow, and a ghost where the object will be"
    box.cell.log.picture(caption, draw_plan(executor, executor.planned.plan))
    return result


def _execute(box: Toolbox, arguments: ExecuteArguments) -> Outcome:
    return box.executor.run(box.cell.ledger.get(arguments.goal), arguments.plan)


def _verify(box: Toolbox, arguments: GoalArguments) -> Verdict:
    return box.executor.verify(box.cell.ledger.get(arguments.goal))


PLAN_MOTION = Tool(
    "plan_motion",
    "Preview a goal: plan its paths, and see the object as a ghost where it will end. Moves nothing. "
    "execute_motion plans by itself.",
    GoalArguments,
    MotionPlan,
    _plan,
    ports=("arm", "effector"),
    plans=True,
)
VERIFY_SUCCESS = Tool(
    "verify_success",
    "Look again and measure each part of a goal, in metres and degrees. execute_motion does this itself.",
    GoalArguments,
    Verdict,
    _verify,
    ports=("arm",),
    plans=True,
    cues=("check", "verify"),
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
