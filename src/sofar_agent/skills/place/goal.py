"""A goal as the workcell keeps it, with everything worked out for it so far."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from sofar_agent.motion.grasping.grasps import Grasp
from sofar_agent.motion.manipulation.pick_place import Choice, PickPlacePlan
from sofar_agent.motion.manipulation.placement import Placement
from sofar_agent.skills.ledger import GoalRecord
from sofar_agent.skills.place.uses import Usage
from sofar_agent.spatial.goals import Goal
from sofar_agent.spatial.poses import Array
from sofar_agent.spatial.shapes import Shape


@dataclass(eq=False)
class Plan:
    """The means to a goal, good for one revision of the scene."""

    id: str
    revision: int
    placements: list[Placement]
    choices: Iterator[Choice] | None = None
    transfer: PickPlacePlan | None = None
    from_joints: Array | None = None


@dataclass(eq=False, kw_only=True)
class Job(GoalRecord):
    goal: Goal
    start: Shape
    """The object when the goal was set."""
    stood_upright: bool
    held_at_start: bool = False
    part: str | None = None
    """Where to take hold."""
    usage: Usage | None = None
    plan: Plan | None = None
    target: Array = field(default_factory=lambda: np.eye(4))
    """The change that the latest plan liked best."""
    failed_grasps: list[Grasp] = field(default_factory=list)
    bumped: dict[str, float] = field(default_factory=dict)
    """How far the robot moved other objects, by their labels."""
    checked_revision: int | None = None

    @property
    def lasts(self) -> bool:
        """Whether it leaves a state that later requests are expected to keep."""
        return self.usage is None and not self.goal.held

    def renewed(self, name: str) -> "Job":
        """A met goal, to be checked again in a later run."""
        retry = (self.retry[0], {"goal": name})
        return replace(self, id=name, retry=retry, attempts=0, bumped={}, checked_revision=None, plan=None)

    def gives_way_to(self, key: int) -> bool:
        """Whether moving that object on request ends this goal. What is in a bowl belongs in it still."""
        carried = {r for part in self.goal.position if part.relation in ("on", "in") for r in part.references}
        return self.goal.held or key == self.subject or key in set(self.goal.references) - carried
