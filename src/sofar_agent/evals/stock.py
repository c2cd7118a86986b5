"""The objects that evaluations draw from: generated ones, or a folder of labelled meshes."""

from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from sofar_agent.evals.object_folder import read_object_folder
from sofar_agent.hardware.sim.generators import generate
from sofar_agent.hardware.sim.meshes import load_object
from sofar_agent.hardware.sim.object_model import ObjectModel
from sofar_agent.spatial.poses import UP, Array
from sofar_agent.spatial.shapes import Shape

GENERATED_KINDS = (
    *("bottle", "mug", "cup", "bowl", "can", "box", "plate", "apple", "banana", "orange"),
    *("hammer", "screwdriver", "knife", "fork", "spoon", "marker", "toy_car"),
)
MAX_GRIP_M = 0.076
MAX_MASS_KG = 1.0
STEADY_RAD = np.radians(6)
SAME_KIND = {"mug": "cup"}
"""A mug is a cup, so "the cup" would be ambiguous beside one."""


@dataclass(frozen=True)
class Item:
    """Enough to rebuild an object in another process."""

    name: str
    key: str
    """A generator's kind, or an entry of the folder."""
    folder: str | None = None
    seed: int = 0

    @property
    def kind(self) -> str:
        noun = self.name.lower().split()[-1]
        return SAME_KIND.get(noun, noun)

    @property
    def model(self) -> ObjectModel:
        return _model(self)

    @property
    def shape(self) -> Shape:
        return _shape(self)

    @property
    def fits_gripper(self) -> bool:
        """Thin enough one way, or open with a rim to hold."""
        model = self.model
        return model.mass_kg <= MAX_MASS_KG and (
            self.shape.size[2] <= MAX_GRIP_M or "opening" in model.directions
        )

    def steady_sides(self) -> list[Array]:
        """The down direction of each way to rest, in the mesh frame."""
        return [down for down, tipping in self.shape.resting_faces if tipping > STEADY_RAD]

    def stands_on(self, down: Array) -> bool:
        return self.shape.tipping_rad(down) > STEADY_RAD

    def usual_side(self) -> Array:
        """As stored if it stays so, else the steady side nearest to that."""
        return -UP if self.stands_on(-UP) else min(self.steady_sides() or [-UP], key=lambda down: down[2])


def stock(folder: Path | None, seed: int) -> list[Item]:
    if folder is None:
        return [Item(kind.replace("_", " "), kind, seed=seed) for kind in GENERATED_KINDS]
    return [Item(entry.name, entry.key, str(folder.resolve())) for entry in read_object_folder(folder)]


@lru_cache(maxsize=64)
def _model(item: Item) -> ObjectModel:
    if item.folder is None:
        return generate(item.key, item.seed, typical=True)
    entry = next(entry for entry in read_object_folder(Path(item.folder)) if entry.key == item.key)
    model = load_object(entry.mesh, entry.mass_kg)
    return replace(
        model, name=entry.name, directions=entry.directions, texture_directions=entry.texture_directions
    )


@lru_cache(maxsize=256)
def _shape(item: Item) -> Shape:
    return Shape.of(np.concatenate(item.model.pieces))
