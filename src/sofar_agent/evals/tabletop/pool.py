"""The objects that evaluations draw from: generated ones, or a folder of labelled meshes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

import numpy as np
import trimesh

from sofar_agent.evals.datasets.object_folder import read_object_folder
from sofar_agent.evals.draws import shuffled
from sofar_agent.motion.robots.hands import Hand, SuctionCup
from sofar_agent.motion.robots.leap import LeapHand
from sofar_agent.sim.object_model import ObjectModel
from sofar_agent.sim.objects.foods import household
from sofar_agent.sim.objects.meshes import load_object, read_surfaces
from sofar_agent.sim.sensors.props import Prop
from sofar_agent.sim.truth import hull_of
from sofar_agent.spatial.poses import UP, Array, perpendicular
from sofar_agent.spatial.shapes import COMPASS, Shape

GENERATED_KINDS = (
    *("bottle", "mug", "cup", "bowl", "can", "box", "plate", "apple", "banana", "orange"),
    *("hammer", "screwdriver", "knife", "fork", "spoon", "marker", "toy_car"),
)
MAX_GRIP_M = 0.076
MAX_MASS_KG = 1.0
HAND_MASS_KG, HAND_GRIP_M, HAND_HEIGHT_M = 0.5, (0.03, 0.09), 0.03
PATCH_RADIUS_M, PATCH_FLAT_M, PATCH_SLOPE_RAD = 0.017, 0.004, np.radians(20)
PATCH_ASIDE_M, PATCH_SUNK_M = 0.025, 0.03
STEADY_RAD = np.radians(6)
SAME_KIND = {"mug": "cup"}
"""A mug is a cup, so "the cup" would be ambiguous beside one."""

Folders = Path | Sequence[Path] | None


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

    @property
    def length_m(self) -> float:
        """Its longest side. Unlike `shape`, this does not wait for a mesh to be split into convex pieces."""
        return _length_m(self)

    def suits(self, hand: Hand | None, down: Array) -> bool:
        """By its shape and mass alone. None is a parallel jaw."""
        if isinstance(hand, SuctionCup):
            return self.fits_cup(down)
        return self.fits_hand(down) if isinstance(hand, LeapHand) else self.fits_gripper(down)

    def fits_gripper(self, down: Array) -> bool:
        """Resting with `down` on the table, it is neither too heavy nor too wide."""
        return self.model.mass_kg <= MAX_MASS_KG and not self.is_too_wide(down)

    def is_too_wide(self, down: Array, max_grip_m: float = MAX_GRIP_M) -> bool:
        """Resting with `down` on the table, it is wider than a jaw near its middle, and shows no rim."""
        labels = self.model.directions
        if "opening" in labels and labels["opening"][0] @ down < 0.5:
            return False
        return all(width > max_grip_m for width in self._widths(down))

    def fits_hand(self, down: Array) -> bool:
        """It is light, stands high enough for thick fingertips, and fits between them near its middle."""
        return bool(
            self.model.mass_kg <= HAND_MASS_KG
            and np.ptp(self.shape.vertices @ down) >= HAND_HEIGHT_M
            and any(HAND_GRIP_M[0] <= width <= HAND_GRIP_M[1] for width in self._widths(down))
        )

    def fits_cup(self, down: Array) -> bool:
        """From above it shows a whole, nearly flat and level disc, near its middle and not down a hollow."""
        if self.model.mass_kg > MAX_MASS_KG:
            return False
        first, shape = perpendicular(down), self.shape
        level, props = np.array([first, np.cross(down, first)]), [Prop(mesh) for mesh in self.model.surfaces]
        disc = _disc(PATCH_RADIUS_M)
        terms = np.column_stack([disc, np.ones(len(disc))])
        for spot in _disc(PATCH_ASIDE_M):
            # Rays from a metre above are as good as parallel.
            eye = shape.center + spot @ level - down * (shape.extent(-down) + 1)
            rays = (down + disc @ level).astype(np.float32)
            depths = np.min([prop.cast(eye, rays)[0] for prop in props], axis=0) - 1
            if depths.max() < PATCH_SUNK_M:
                plane = np.linalg.lstsq(terms, depths, rcond=None)[0]
                is_level = np.hypot(*plane[:2]) < np.tan(PATCH_SLOPE_RAD)
                if is_level and np.ptp(depths - terms @ plane) < PATCH_FLAT_M:
                    return True
        return False

    def _widths(self, down: Array) -> list[float]:
        """Level and across its length, at three places near its middle."""
        first = perpendicular(down)
        level = (surface_points(self.model) - self.shape.center) @ np.array([first, np.cross(down, first)]).T
        across, along = (level @ np.linalg.eigh(np.cov(level.T))[1]).T
        slices = [across[np.abs(along - share * np.ptp(along)) < 0.01] for share in (-0.2, 0, 0.2)]
        return [float(np.ptp(cut)) for cut in slices if len(cut)]

    def steady_sides(self) -> list[Array]:
        """The down direction of each way to rest, in the mesh frame."""
        return [down for down, tipping in self.shape.resting_faces if tipping > STEADY_RAD]

    def stands_on(self, down: Array) -> bool:
        return self.shape.tipping_rad(down) > STEADY_RAD

    def usual_side(self) -> Array:
        """As stored if it stays so, else the steady side nearest to that."""
        return -UP if self.stands_on(-UP) else min(self.steady_sides() or [-UP], key=lambda down: down[2])


def _disc(radius_m: float) -> Array:
    return np.concatenate([np.zeros((1, 2)), COMPASS[::4] * radius_m / 2, COMPASS[::2] * radius_m])


@lru_cache(maxsize=64)
def surface_points(model: ObjectModel) -> Array:
    whole = trimesh.util.concatenate(
        [trimesh.Trimesh(s.vertices, s.faces, process=False) for s in model.surfaces]
    )
    return trimesh.sample.sample_surface(whole, 8000, seed=0)[0]


def object_pool(folder: Folders, seed: int) -> list[Item]:
    """List the objects of some folders, or with none, one generated object of each everyday kind."""
    if not folder:
        return [generated(kind, seed) for kind in GENERATED_KINDS]
    paths = [folder] if isinstance(folder, Path) else folder
    return [Item(e.name, e.key, str(path.resolve())) for path in paths for e in read_object_folder(path)]


def generated(kind: str, seed: int) -> Item:
    return Item(kind.replace("_", " "), kind, seed=seed)


def one_of_each_kind(items: Sequence[Item], rng: np.random.Generator) -> list[Item]:
    """Shuffle the items and keep one of each kind, so that no name is ambiguous."""
    return list({item.kind: item for item in shuffled(items, rng)}.values())


@lru_cache(maxsize=256)
def _length_m(item: Item) -> float:
    if item.folder is None:
        return float(item.shape.size[0])
    entry = next(entry for entry in read_object_folder(Path(item.folder)) if entry.key == item.key)
    return float(Shape.of(np.concatenate([mesh.vertices for mesh in read_surfaces(entry.mesh)])).size[0])


@lru_cache(maxsize=64)
def _model(item: Item) -> ObjectModel:
    if item.folder is None:
        return household(item.key, item.seed)
    entry = next(entry for entry in read_object_folder(Path(item.folder)) if entry.key == item.key)
    model = load_object(entry.mesh, entry.mass_kg)
    return replace(
        model, name=entry.name, directions=entry.directions, texture_directions=entry.texture_directions
    )
