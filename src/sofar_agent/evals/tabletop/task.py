"""One benchmark task: a scene, a sentence, and what must be true afterwards."""

from dataclasses import dataclass

import numpy as np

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


@dataclass(frozen=True, eq=False)
class Placed:
    item: Item
    mesh_to_world: Array

    @classmethod
    def resting(cls, item: Item, down: Array, yaw_rad: float, center_xy: Array) -> "Placed":
        rotation = spin(UP, yaw_rad) @ shortest_rotation(down, -UP)
        turned = item.shape.moved(make_pose(rotation))
        return cls(
            item, make_pose(rotation, np.append(center_xy - turned.center[:2], 0.0005 - turned.bottom))
        )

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
class Task:
    id: str
    track: str
    instruction: str
    objects: tuple[Placed, ...]
    wanted: Wanted
    seed: int = 0
    source: str = ""
    """Where an outside benchmark keeps it."""

    def scene(self) -> list[SceneObject]:
        return scene_of(self.objects)


def scene_of(objects: tuple[Placed, ...]) -> list[SceneObject]:
    return [SceneObject(str(n), placed.item.model, placed.mesh_to_world) for n, placed in enumerate(objects)]


def sentence(names: list[str], wanted: Wanted) -> str:
    """A plain instruction, for the object names in scene order."""
    words = [f"Place the {names[0]}"]
    words += [STANCE_WORDS[to] for phrase, to in wanted.directions if phrase == "top" and to in STANCE_WORDS]
    if wanted.relation is not None:
        *others, last = (f"the {name}" for name in names[1 : 1 + wanted.references])
        words += [POSITION_WORDS[wanted.relation], f"{', '.join(others)} and {last}" if others else last]
    aims = [
        f"its {phrase} pointing {HEADING_WORDS.get(to, to)}"
        for phrase, to in wanted.directions
        if phrase != "top" or to not in STANCE_WORDS
    ]
    return " ".join([*words, *([f"with {' and '.join(aims)}"] if aims else [])]) + "."
