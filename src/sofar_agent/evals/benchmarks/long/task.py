"""A long task: a scene, what is said and done in turn, and what must be true at the end."""

from dataclasses import dataclass
from typing import Literal

from sofar_agent.evals.records import Task
from sofar_agent.evals.tabletop.task import Placed, scene_of
from sofar_agent.sim.scenes import SceneObject


@dataclass(frozen=True)
class Want:
    """One step's goal. Objects are given by their place in the scene's list."""

    relation: Literal["in", "on", "between", "at", "row", "grid", "aside"]
    subject: int
    others: tuple[int, ...] = ()
    """For `at`, the one whose starting place is meant. For `grid` and `row` all, from the left."""


@dataclass(frozen=True)
class Meddling:
    """A person's doing between two requests: sliding an object, or turning one over another."""

    subject: int
    offset_m: tuple[float, float] = (0, 0)
    over: int | None = None


@dataclass(frozen=True, eq=False)
class LongTask(Task):
    objects: tuple[Placed, ...]
    turns: tuple[str | Meddling, ...]
    wants: tuple[Want, ...]
    seed: int = 0

    def scene(self) -> list[SceneObject]:
        return scene_of(self.objects)
