"""One benchmark task: a scene, a sentence, and what must be true afterwards."""

from dataclasses import dataclass

import numpy as np

from sofar_agent.evals.records import Task
from sofar_agent.evals.tabletop.pool import Item
from sofar_agent.sim.scenes import SceneObject
from sofar_agent.spatial.poses import UP, Array, make_pose, spin
from sofar_agent.spatial.rotation import shortest_rotation
from sofar_agent.spatial.shapes import Shape

POSITION_WORDS = {
    "left": "to the left of",
    "right": "to the right of",
    "front": "in front of",
    "behind": "behind",
    "on": "on top of",
    "in": "in",
    "between": "between",
    "centre": "in the middle of",
}
STANCE_WORDS = {"up": "upright", "down": "upside down", "horizontal": "on its side"}
HEADING_WORDS = {
    "left": "to the left",
    "right": "to the right",
    "front": "towards me",
    "back": "away from me",
}

Area = tuple[tuple[float, float], tuple[float, float]]
"""The lowest x and y, and the highest."""


@dataclass(frozen=True, eq=False)
class Placed:
    item: Item
    mesh_to_world: Array

    @classmethod
    def resting(cls, item: Item, down: Array, yaw_rad: float, center_xy: Array) -> "Placed":
        """Rest an item on the table, with its mesh direction `down` pointing at it."""
        rotation = spin(UP, yaw_rad) @ shortest_rotation(down, -UP)
        return cls(item, resting_pose(item.shape, rotation, center_xy))

    @classmethod
    def at_random(cls, item: Item, down: Array, area_m: Area, rng: np.random.Generator) -> "Placed":
        return cls.resting(item, down, rng.uniform(0, 2 * np.pi), rng.uniform(*area_m))

    @property
    def shape(self) -> Shape:
        return self.item.shape.moved(self.mesh_to_world)


@dataclass(frozen=True)
class Wanted:
    """The object to move is the scene's first, and the references are the next ones."""

    relation: str | None = None
    references: int = 0
    directions: tuple[tuple[str, str], ...] = ()
    """A phrase and its heading."""


@dataclass(frozen=True, eq=False)
class TableTask(Task):
    objects: tuple[Placed, ...]
    wanted: Wanted = Wanted()
    seed: int = 0

    def scene(self) -> list[SceneObject]:
        return scene_of(self.objects)


def resting_pose(shape: Shape, rotation: Array, center_xy: Array) -> Array:
    """Return the pose that turns a shape and sets it just above the table."""
    turned = shape.moved(make_pose(rotation))
    return make_pose(rotation, np.append(center_xy - turned.center[:2], 0.0005 - turned.bottom))


def scene_of(objects: tuple[Placed, ...]) -> list[SceneObject]:
    return [SceneObject(str(n), placed.item.model, placed.mesh_to_world) for n, placed in enumerate(objects)]


def sentence(names: list[str], wanted: Wanted) -> str:
    """Write a plain instruction, given the objects' names in scene order."""
    words = [f"Place the {names[0]}"]
    words += [STANCE_WORDS[to] for phrase, to in wanted.directions if phrase == "top" and to in STANCE_WORDS]
    if wanted.relation is not None:
        words += [POSITION_WORDS[wanted.relation], listed(names[1 : 1 + wanted.references])]
    aims = [
        f"its {phrase} pointing {HEADING_WORDS.get(to, to)}"
        for phrase, to in wanted.directions
        if phrase != "top" or to not in STANCE_WORDS
    ]
    return " ".join([*words, *([f"with {' and '.join(aims)}"] if aims else [])]) + "."


def listed(names: list[str]) -> str:
    """Join names as in "the can, the box and the mug"."""
    *others, last = (f"the {name}" for name in names)
    return f"{', '.join(others)} and {last}" if others else last
