"""What every direct order shares: it starts from wherever the arm is, and the arm stays where it ends."""

from collections.abc import Hashable
from typing import TypeVar

from pydantic import BaseModel

from sofar_agent.motion.paths.plan import Plan
from sofar_agent.scene.scene import Scene
from sofar_agent.skills.goals import SkillGoal
from sofar_agent.skills.skill import Skill, Unfinished
from sofar_agent.skills.workcell import Workcell

NO_OBJECT = 0
"""The subject of an order that is only about the arm."""


class OrderGoal(SkillGoal, frozen=True):
    """A state of the arm, which its next motion ends."""

    reply: str
    """What to tell the user once it is met."""

    @property
    def topic(self) -> Hashable:
        return "arm"

    @property
    def objects(self) -> tuple[int, ...]:
        return () if self.subject == NO_OBJECT else (self.subject,)

    @property
    def lasts(self) -> bool:
        return False

    @property
    def fills_the_hand(self) -> bool:
        return True

    def told(self, scene: Scene) -> str:
        return self.reply


A = TypeVar("A", bound=BaseModel)
G = TypeVar("G", bound=OrderGoal)


class Order(Skill[A, G]):
    starts_anywhere = True
    moves_subject = False
    max_attempts = 2

    def execute(self, cell: Workcell, goal: G, plan: Plan) -> Unfinished:
        for step in plan.steps:
            cell.arm.run(step)
        cell.memory.posed = cell.arm.joints().tolist()
        return None

    def supersedes(self, goal: G, older: SkillGoal) -> bool:
        """Pointing at a mug leaves the mug's own goal in force."""
        return older.fills_the_hand
