"""Every family by name, and the step from a family's design to a simulator object."""

import inspect
import pkgutil
import zlib
from collections.abc import Callable
from dataclasses import replace
from importlib import import_module

import numpy as np
import trimesh

from sofar_agent.errors import InputError, unknown_name
from sofar_agent.sim.generators import families
from sofar_agent.sim.generators.design import Design, Draw, Labels
from sofar_agent.sim.generators.part import Part
from sofar_agent.sim.object_model import ObjectModel, coloured_mesh
from sofar_agent.spatial.poses import Array


def _find_families() -> dict[str, Callable[[Draw], Design]]:
    found: dict[str, Callable[[Draw], Design]] = {}
    for theme in pkgutil.iter_modules(families.__path__, f"{families.__name__}."):
        for name, function in inspect.getmembers(import_module(theme.name), inspect.isfunction):
            if function.__module__ == theme.name and not name.startswith("_"):
                found[name] = function
    return found


_FAMILIES = _find_families()
KINDS: tuple[str, ...] = tuple(sorted(_FAMILIES))

MIN_MASS_KG = 0.005


def generate(kind: str, seed: int, *, textured: bool = True, typical: bool = False) -> ObjectModel:
    """One object of a family, standing on z = 0 and centred in x and y.

    `textured=False` gives the same geometry in plain colours, much sooner. `typical=True` keeps to
    everyday proportions and to the family's plain name; otherwise styles and parts vary widely.
    """
    if kind not in _FAMILIES:
        raise InputError(unknown_name("object kind", kind, KINDS))
    if seed < 0:
        raise InputError(f"An object's seed must be 0 or more, not {seed}.")
    design = _FAMILIES[kind](Draw(np.random.default_rng([zlib.crc32(kind.encode()), seed]), typical))
    return build(replace(design, name=kind.replace("_", " ")) if typical else design, textured=textured)


def build(design: Design, *, textured: bool = True) -> ObjectModel:
    points = np.concatenate([part.vertices for part in design.parts])
    low, high = points.min(axis=0), points.max(axis=0)
    parts = [part.at(-(low[0] + high[0]) / 2, -(low[1] + high[1]) / 2, -low[2]) for part in design.parts]
    return ObjectModel(
        name=design.name,
        surfaces=_surfaces(parts, textured),
        pieces=tuple(piece for part in parts for piece in part.pieces),
        mass_kg=max(MIN_MASS_KG, design.density_kg_m3 * sum(part.volume_m3 for part in parts)),
        directions=_by_phrase(design.directions),
        texture_directions=_by_phrase(design.texture_directions),
    )


def _surfaces(parts: list[Part], textured: bool) -> tuple[trimesh.Trimesh, ...]:
    """A mesh for each painted part, and one for all the plain parts together."""
    meshes, plain = [], []
    for part in parts:
        if textured and part.painter:
            material = trimesh.visual.material.SimpleMaterial(image=part.painter(), diffuse=(255,) * 4)
            visual = trimesh.visual.TextureVisuals(uv=part.uv, material=material)
            meshes.append(trimesh.Trimesh(part.vertices, part.faces, visual=visual, process=False))
        else:
            plain.append(part)
    if plain:
        vertices, faces = trimesh.util.append_faces([p.vertices for p in plain], [p.faces for p in plain])
        colours = np.repeat([part.colour for part in plain], [len(part.vertices) for part in plain], axis=0)
        meshes.append(coloured_mesh(vertices, faces, colours))
    return tuple(meshes)


def _by_phrase(labels: Labels) -> dict[str, Array]:
    return {
        phrase.strip(): np.array(vectors, dtype=float)
        for vectors, phrases in labels.items()
        for phrase in phrases.split(",")
        if phrase.strip()
    }
