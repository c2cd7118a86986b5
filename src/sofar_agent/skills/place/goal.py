"""The goal of a pick and place, with what has been worked out and learned on the way to it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Annotated, Any

import numpy as np
from pydantic import BaseModel, Field, PlainSerializer, PlainValidator, PrivateAttr

from sofar_agent.motion.grasping.grasps import Grasp
from sofar_agent.motion.manipulation.pick_place import Choice
from sofar_agent.motion.manipulation.placement import Placement
from sofar_agent.scene.scene import Scene
from sofar_agent.skills.goals import SkillGoal
from sofar_agent.skills.place.telling import tell
from sofar_agent.spatial.goals import Check, Goal
from sofar_agent.spatial.poses import Array
from sofar_agent.spatial.shapes import Shape
from sofar_agent.spatial.words import SIDES

BUMP_LIMIT_M = 0.02


def _shape_from(rows: Any) -> Shape:
    return rows if isinstance(rows, Shape) else Shape(np.array(rows[1:]), np.array(rows[0]))


def _rows_of(shape: Shape) -> list[list[float]]:
    return [shape.center.tolist(), *shape.vertices.tolist()]


class Notes(BaseModel):
    """What the attempts so far have left to remember. It is saved with the goal."""

    part: str | None = None
    """Where to take hold."""
    bumped: dict[str, float | None] = {}
    """How far the robot moved other objects, by their labels. None for one that it no longer sees."""
    used: list[Check] = []
    """For pouring and cutting: how that went."""
    is_stuck: bool = False
    """Whether the object has not given way to a push."""

    @property
    def has_bumped(self) -> bool:
        return any(moved_m is None or moved_m > BUMP_LIMIT_M for moved_m in self.bumped.values())

    @property
    def is_used(self) -> bool:
        return bool(self.used) and all(check.ok for check in self.used)


@dataclass(eq=False)
class Means:
    """The ways to a goal that have been found so far. They are not saved."""

    revision: int | None = None
    """Of the scene for which the placements and choices are good."""
    placements: list[Placement] = field(default_factory=list)
    choices: Iterator[Choice] | None = None
    foreseen: Iterator[Choice] | None = None
    """The choices that were found while deciding whether to look further, until a grasp is asked for."""
    target: Array = field(default_factory=lambda: np.eye(4))
    """The object's change that the latest plan liked best."""
    failed_grasps: list[Grasp] = field(default_factory=list)
    maneuvers: int = 0
    """How many pushes, swings and tips have been begun."""
    is_sliding: bool = False
    """Whether the latest plan has only pushes."""


class PlaceGoal(SkillGoal, frozen=True):
    wanted: Goal
    start: Annotated[Shape, PlainValidator(_shape_from), PlainSerializer(_rows_of)]
    """The object when the goal was set."""
    stood_upright: bool
    held_at_start: bool = False
    unasked: bool = False
    """Whether the object is only in the way, and nobody named it."""
    loose_m2: tuple[float, float] = (0.0, 0.0)
    """For pouring: the area of loose pieces in the source and in the target, beforehand."""
    known: frozenset[int] = frozenset()
    """For pouring: the objects that were there beforehand."""
    notes: Notes = Field(default_factory=Notes)
    _means: Means = PrivateAttr(default_factory=Means)

    @property
    def means(self) -> Means:
        return self._means

    @property
    def objects(self) -> tuple[int, ...]:
        return (self.subject, *self.wanted.references)

    @property
    def lasts(self) -> bool:
        return (self.wanted.use is None or self.wanted.hook is not None) and not self.wanted.held

    @property
    def fills_the_hand(self) -> bool:
        return self.wanted.held

    @property
    def heading(self) -> str | None:
        ways = [part.direction or part.relation for part in self.wanted.position]
        return next((way for way in ways if way in (*SIDES, "back")), None)

    def told(self, scene: Scene) -> str:
        return tell(self.wanted, self.start, scene)

    def gives_way_to(self, key: int) -> bool:
        """Moving a reference ends it too, but what is in a bowl still belongs in the bowl."""
        holders = {
            other
            for part in self.wanted.position
            if part.relation in ("on", "in")
            for other in part.references
        }
        return super().gives_way_to(key) or key in set(self.wanted.references) - holders
