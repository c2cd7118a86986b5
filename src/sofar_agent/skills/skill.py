"""`Skill`: one thing that the robot can do, in four steps: bind, plan, execute and verify.

The executor does the rest for every skill: approval, the journal, stopping, resuming, retries and the report.
"""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, Generic, Literal, TypeVar

from pydantic import BaseModel

from sofar_agent.errors import TaskError
from sofar_agent.motion.paths.plan import Plan
from sofar_agent.skills.goals import MAX_ATTEMPTS, SkillGoal
from sofar_agent.skills.workcell import Workcell
from sofar_agent.spatial.goals import Check

A = TypeVar("A", bound=BaseModel)
G = TypeVar("G", bound=SkillGoal)
Unfinished = Literal["plan again"] | None
"""What `execute` returns: None, or "plan again" if the attempt goes on with a new plan."""


class Skill(ABC, Generic[A, G]):
    """Subclass it, set the four attributes without a value, and write `bind`, `plan` and `verify`.

    To refuse, any step raises `TaskError` with a message that says what to try.
    """

    name: str
    """Also the name of its tool."""
    description: str
    """Written for the model that decides whether to call it."""
    arguments: type[A]
    """What a planner says. The tool's schema is made from this."""
    goal: type[G]
    """What `bind` returns. It is saved with the run, so that another process can go on."""
    ports: ClassVar[tuple[str, ...]] = ("arm", "effector")
    """Those of `arm`, `effector` and `base` that it needs."""
    has_tool: ClassVar[bool] = True
    """False if another tool states its goals."""
    moves_subject: ClassVar[bool] = True
    """Whether it changes where its goal's subject is, which "put it back" can then undo."""
    cues: ClassVar[tuple[str, ...] | None] = None
    """As a tool's: how words that call for it begin, such as "push". With None it is always offered."""
    starts_anywhere: ClassVar[bool] = False
    """Whether it takes the arm as it finds it. If not, the arm first sets down any load and goes home."""
    is_replaceable: ClassVar[bool] = False
    """Whether a user's own skill or tool of the same name takes its place, and is no error."""
    max_attempts: int = MAX_ATTEMPTS
    max_legs: int = 3
    """Plans in one attempt, for a skill whose `execute` asks to plan again."""

    @abstractmethod
    def bind(self, cell: Workcell, arguments: A) -> G:
        """Turn words into a goal of ids and numbers. It is called once, however often the goal is tried."""

    @abstractmethod
    def plan(self, cell: Workcell, goal: G) -> Plan:
        """Find the means, in the scene as it was last seen. Nothing can move meanwhile."""

    def execute(self, cell: Workcell, goal: G, plan: Plan) -> Unfinished:
        """Carry out an approved plan. Raise `ExecutionError` if it went wrong, and it is tried again."""
        for step in plan.steps:
            cell.arm.run(step)
        cell.look_after_moving(plan.changes)
        return None

    @abstractmethod
    def verify(self, cell: Workcell, goal: G) -> list[Check]:
        """Measure each part of the goal. The scene has just been looked at."""

    def specialist(self, arguments: A) -> str:
        """The name of the skill that takes these arguments, where one tool stands for several."""
        return self.name

    def supersedes(self, goal: G, older: SkillGoal) -> bool:
        """Whether setting out on this goal ends an older one, which is then not checked again."""
        return older.gives_way_to(goal.subject)

    def holds_already(self, cell: Workcell, goal: G) -> bool:
        """Whether a new goal needs no motion. If so, it is only verified."""
        return False

    def study(self, cell: Workcell, goal: G) -> None:
        """Before `plan`: take any closer looks that it needs. The robot may move for those."""

    def make_way(
        self, cell: Workcell, goal: G, refusal: TaskError
    ) -> "tuple[Skill[Any, Any], SkillGoal] | None":
        """If `plan` refused because something is in the way: a goal that removes it, with its skill."""
        return None

    def undo(self, cell: Workcell, goal: G) -> G | None:
        """For a goal that only made way for another, which has ended: one that puts things back."""
        return None

    def put_right(self, cell: Workcell, goal: G) -> G | None:
        """For a goal that is given up: one that mends what it has left half done, if it has."""
        return None
