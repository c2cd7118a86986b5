"""Things to cut and to pour. They have no directions, so they are no families of the orientation model."""

from dataclasses import replace

import numpy as np
import trimesh

from sofar_agent.errors import InputError, unknown_name
from sofar_agent.hardware.sim.generators import KINDS, generate
from sofar_agent.hardware.sim.generators.paint import BRIGHT, Colour
from sofar_agent.hardware.sim.object_model import ObjectModel
from sofar_agent.spatial.poses import Array

CRUST, CRUMB = np.array([176, 108, 48]), np.array([238, 212, 160])


def household(kind: str, seed: int) -> ObjectModel:
    """An everyday object of any kind that a scene may name."""
    if kind in _FOODS:
        return replace(_FOODS[kind](np.random.default_rng(seed)), name=kind)
    if kind not in KINDS:
        raise InputError(unknown_name("object kind", kind, sorted([*KINDS, *_FOODS])))
    return generate(kind, seed, typical=True)


def _bread(rng: np.random.Generator) -> ObjectModel:
    """A loaf with slashes across its crust."""
    mesh = trimesh.creation.icosphere(5)
    x, y, z = mesh.vertices.T
    slashes = np.clip(4 * np.cos(13 * x + 2.5 * y) - 2.2, 0, 1) * np.clip(5 * z - 2, 0, 1)
    pale = np.clip(0.9 * slashes + 0.35 * np.clip(0.4 - z, 0, 1) + rng.normal(0, 0.04, len(x)), 0, 1)
    points = np.column_stack([np.sign(x) * np.abs(x) ** 0.8, y, np.maximum(z, -0.45) + 0.45])
    points *= np.array([0.095, 0.047, 0.04]) * rng.uniform(0.9, 1.1, 3)
    return _solid(points, mesh.faces, CRUST + np.outer(pale, CRUMB - CRUST), 0.3)


def _candy(rng: np.random.Generator) -> ObjectModel:
    """A sugar-coated lentil, which settles where a ball would roll on."""
    mesh = trimesh.creation.icosphere(1)
    points = (
        (mesh.vertices + np.array([0, 0, 1])) * np.array([0.008, 0.008, 0.0062]) * rng.uniform(0.92, 1.08)
    )
    return _solid(points, mesh.faces, BRIGHT[int(rng.integers(len(BRIGHT)))], 0.003)


def _solid(points: Array, faces: Array, colours: Array | Colour, mass_kg: float) -> ObjectModel:
    painted = np.broadcast_to(colours, points.shape).astype(np.uint8)
    mesh = trimesh.Trimesh(points, faces, vertex_colors=painted, process=False)
    return ObjectModel("", (mesh,), (points,), mass_kg)


_FOODS = {"bread": _bread, "candy": _candy}
