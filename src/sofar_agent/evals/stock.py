"""The objects that evaluations draw from: generated ones, or a folder of labelled meshes."""

from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

import numpy as np
import trimesh

from sofar_agent.evals.object_folder import read_object_folder
from sofar_agent.hardware.sim.foods import household
from sofar_agent.hardware.sim.meshes import load_object
from sofar_agent.hardware.sim.object_model import ObjectModel
from sofar_agent.hardware.sim.truth import hull_of
from sofar_agent.spatial.poses import UP, Array, perpendicular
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
        return hull_of(self.model)

    def fits_gripper(self, down: Array) -> bool:
        """Resting with `down` on the table, it is narrow enough near its middle, or shows a rim to hold."""
        model, first = self.model, perpendicular(down)
        if model.mass_kg > MAX_MASS_KG:
            return False
        if "opening" in model.directions and model.directions["opening"][0] @ down < 0.5:
            return True
        level = (surface_points(model) - self.shape.center) @ np.array([first, np.cross(down, first)]).T
        across, along = (level @ np.linalg.eigh(np.cov(level.T))[1]).T
        slices = [across[np.abs(along - share * np.ptp(along)) < 0.01] for share in (-0.2, 0, 0.2)]
        return any(len(cut) and np.ptp(cut) <= MAX_GRIP_M for cut in slices)

    def steady_sides(self) -> list[Array]:
        """The down direction of each way to rest, in the mesh frame."""
        return [down for down, tipping in self.shape.resting_faces if tipping > STEADY_RAD]

    def stands_on(self, down: Array) -> bool:
        return self.shape.tipping_rad(down) > STEADY_RAD

    def usual_side(self) -> Array:
        """As stored if it stays so, else the steady side nearest to that."""
        return -UP if self.stands_on(-UP) else min(self.steady_sides() or [-UP], key=lambda down: down[2])


@lru_cache(maxsize=64)
def surface_points(model: ObjectModel) -> Array:
    whole = trimesh.util.concatenate(
        [trimesh.Trimesh(s.vertices, s.faces, process=False) for s in model.surfaces]
    )
    return trimesh.sample.sample_surface(whole, 8000, seed=0)[0]


def stock(folder: Path | None, seed: int) -> list[Item]:
    if folder is None:
        return [Item(kind.replace("_", " "), kind, seed=seed) for kind in GENERATED_KINDS]
    return [Item(entry.name, entry.key, str(folder.resolve())) for entry in read_object_folder(folder)]


@lru_cache(maxsize=64)
def _model(item: Item) -> ObjectModel:
    if item.folder is None:
        return household(item.key, item.seed)
    entry = next(entry for entry in read_object_folder(Path(item.folder)) if entry.key == item.key)
    model = load_object(entry.mesh, entry.mass_kg)
    return replace(
        model, name=entry.name, directions=entry.directions, texture_directions=entry.texture_directions
    )
