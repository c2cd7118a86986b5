"""Things to cut and to pour. They have no directions, so they are no families of the orientation model."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import trimesh
from scipy.ndimage import map_coordinates

from sofar_agent.errors import InputError, unknown_name
from sofar_agent.sim.generators import KINDS, generate, unlabelled
from sofar_agent.sim.generators.catalogue import build
from sofar_agent.sim.generators.design import Draw
from sofar_agent.sim.generators.paint import BRIGHT, Colour
from sofar_agent.sim.object_model import ObjectModel, coloured_mesh
from sofar_agent.sim.objects.containers import cardboard_box
from sofar_agent.sim.objects.storage import STORAGE_KINDS, storage
from sofar_agent.spatial.poses import Array
from sofar_agent.spatial.shapes import convex_hull

CRUST, GOLDEN, CRUMB = np.array([[172, 104, 44], [244, 204, 136], [255, 234, 184]])


def household(kind: str, seed: int) -> ObjectModel:
    """An everyday object of any kind that a scene may name."""
    if kind in _PLAIN:
        return replace(_PLAIN[kind](np.random.default_rng(seed)), name=kind.replace("_", " "))
    if kind in STORAGE_KINDS:
        return storage(kind, seed).model
    if kind not in KINDS:
        raise InputError(unknown_name("object kind", kind, sorted([*KINDS, *_PLAIN, *STORAGE_KINDS])))
    return generate(kind, seed, typical=True)


def _bread(rng: np.random.Generator) -> ObjectModel:
    """A tin loaf with a domed, split crust, and its crumb showing at both ends."""
    mesh = trimesh.creation.box((2, 2, 2)).subdivide_to_size(0.045, max_iter=8)
    x, y, z = mesh.vertices.T
    coarse, fine = (_noise(mesh.vertices, cells, rng) for cells in (7, 40))
    dome = np.clip(z, 0, 1)
    width = (0.88 + 0.2 * np.exp(-(((z - 0.5) / 0.3) ** 2))) * np.sqrt(1 - 0.3 * dome**6)
    height = z + 1 + dome * (0.45 * (1 - y**2) - 0.2 + 0.03 * coarse)
    points = np.column_stack([x, y * width, height]) * np.array([0.075, 0.046, 0.034]) * rng.uniform(0.9, 1.1)
    baked = np.clip(0.35 + 0.6 * z + 0.1 * coarse + 0.07 * fine, 0, 1)
    baked *= 1 - 0.75 * dome**8 * np.exp(-(((y + 0.07 * coarse) / 0.2) ** 2))
    crumb = (np.abs(x) > 0.999) & (np.maximum(np.abs(y), np.abs(z)) < 0.92)
    pores = np.outer(1 - 0.09 * np.clip(fine, 0, 2.5), CRUMB)
    colours = np.where(crumb[:, None], pores, GOLDEN + np.outer(baked, CRUST - GOLDEN))
    return replace(_solid(points, mesh.faces, colours, 0.3), pieces=(points[convex_hull(points).vertices],))


def _noise(points: Array, cells: int, rng: np.random.Generator) -> Array:
    """Smooth, with a spread of about 1, over the cube from -1 to 1."""
    return map_coordinates(
        rng.normal(size=(cells + 1,) * 3), (points.T + 1) * cells / 2, order=2, mode="nearest"
    )


def _candy(rng: np.random.Generator) -> ObjectModel:
    """A sugar-coated lentil, which settles where a ball would roll on."""
    mesh = trimesh.creation.icosphere(1)
    points = (
        (mesh.vertices + np.array([0, 0, 1])) * np.array([0.008, 0.008, 0.0062]) * rng.uniform(0.92, 1.08)
    )
    return _solid(points, mesh.faces, BRIGHT[int(rng.integers(len(BRIGHT)))], 0.003)


def _solid(points: Array, faces: Array, colours: Array | Colour, mass_kg: float) -> ObjectModel:
    return ObjectModel("", (coloured_mesh(points, faces, colours),), (points,), mass_kg)


_PLAIN: dict[str, Callable[[np.random.Generator], ObjectModel]] = {
    "cardboard_box": cardboard_box,
    "bread": _bread,
    "candy": _candy,
    "eggplant": lambda rng: build(unlabelled.eggplant(Draw(rng, typical=True))),
    "towel": lambda rng: build(unlabelled.towel(Draw(rng, typical=True))),
}
