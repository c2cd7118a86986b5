"""Generated meshes with known answers: sound objects, and one flaw for each of the six criteria."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import count, islice
from pathlib import Path

import numpy as np
import trimesh
from scipy.spatial.transform import Rotation

from sofar_agent.evals.datasets.labelled import FIRST_EVALUATION_SEED
from sofar_agent.files import write_whole
from sofar_agent.outputs import refuse_to_replace
from sofar_agent.sim.generators import generate
from sofar_agent.sim.object_model import ObjectModel
from sofar_agent.spatial.poses import Array, make_pose
from sofar_agent.training.labelling.questions import CRITERIA
from sofar_agent.training.orientation.dataset import EVERYDAY

FLAWED_EVERY = 3
MIN_DIRECTIONS = 3
"""Whether a rounder thing, such as an orange, should pass the filter is a matter of taste."""

Surfaces = list[trimesh.Trimesh]


@dataclass(frozen=True, eq=False)
class Specimen:
    file: str
    kind: str
    flaw: str | None
    """The criterion that it was made to fail."""
    directions: dict[str, Array]
    """In the file's frame."""


def write_specimens(folder: Path, total: int, seed: int) -> list[Specimen]:
    """In any of the 24 square poses and any unit. Neither a file's name nor its content holds the answer."""
    rng = np.random.default_rng(seed)
    criteria = rng.permutation(CRITERIA).tolist()
    flaws = [criteria[n % len(criteria)] if n < total // FLAWED_EVERY else None for n in range(total)]
    kinds = rng.permutation(EVERYDAY).tolist()
    drawn = (
        generate(kinds[n % len(kinds)], FIRST_EVALUATION_SEED + int(rng.integers(10**6)), typical=True)
        for n in count()
    )
    models = filter(_has_clear_directions, drawn)
    folder.mkdir(parents=True, exist_ok=True)
    specimens = []
    for number, index in enumerate(rng.permutation(total), 1):
        flaw, model = flaws[index], next(models)
        surfaces = list(model.surfaces)
        if flaw == "single":
            surfaces = _scene([model, *islice(models, 4)], rng)
        elif flaw:
            surfaces = _SPOIL[flaw](surfaces, rng)
        turn = Rotation.create_group("O").as_matrix()[rng.integers(24)].round()
        pose = make_pose(turn * 10.0 ** rng.integers(4))
        specimens.append(
            Specimen(
                f"{number:04}.glb",
                "no object" if flaw in ("has_directions", "recognisable") else model.name,
                flaw,
                {} if flaw else {phrase: ways @ turn.T for phrase, ways in _labels(model).items()},
            )
        )
        scene = trimesh.Scene([surface.apply_transform(pose) for surface in surfaces])
        path, content = folder / specimens[-1].file, scene.export(file_type="glb")
        # Saved again, it would be rendered again, and counted in a resumed run's estimate.
        if not path.exists() or path.read_bytes() != content:
            refuse_to_replace(folder, [path.name])
            write_whole(path, content)
    return specimens


def _labels(model: ObjectModel) -> dict[str, Array]:
    return {**model.directions, **model.texture_directions}


def _has_clear_directions(model: ObjectModel) -> bool:
    return len({ways.tobytes() for ways in model.directions.values()}) >= MIN_DIRECTIONS


def _size(surfaces: Sequence[trimesh.Trimesh]) -> float:
    return float(np.ptp(np.concatenate([surface.bounds for surface in surfaces]), axis=0).max())


def _painted(mesh: trimesh.Trimesh, rng: np.random.Generator) -> trimesh.Trimesh:
    mesh.visual.vertex_colors = [*rng.integers(60, 220, 3), 255]
    return mesh


def _tilted(surfaces: Surfaces, rng: np.random.Generator) -> Surfaces:
    turn = Rotation.from_euler("xyz", rng.uniform(25, 40, 3), degrees=True).as_matrix()
    return [surface.apply_transform(make_pose(turn)) for surface in surfaces]


def _on_ground(surfaces: Surfaces, rng: np.random.Generator) -> Surfaces:
    size = _size(surfaces)
    floor = trimesh.creation.box(bounds=size * np.array([[-1, -1, -0.02], [1, 1, 0]]))
    return [*surfaces, _painted(floor, rng)]


def _plain_ball(_: Surfaces, rng: np.random.Generator) -> Surfaces:
    return [_painted(trimesh.creation.icosphere(3, 0.05), rng)]


def _torn(surfaces: Surfaces, rng: np.random.Generator) -> Surfaces:
    size = _size(surfaces)
    for surface in surfaces:
        surface.update_faces(rng.permutation(len(surface.faces)) <= len(surface.faces) * 0.4)
        surface.vertices = surface.vertices + rng.normal(0, 0.015 * size, surface.vertices.shape)
    return surfaces


def _abstract(_: Surfaces, rng: np.random.Generator) -> Surfaces:
    blocks = (trimesh.creation.box(rng.uniform(0.01, 0.09, 3)) for _ in range(12))
    return [_painted(block.apply_translation(rng.uniform(-0.025, 0.025, 3)), rng) for block in blocks]


def _scene(models: Sequence[ObjectModel], rng: np.random.Generator) -> Surfaces:
    gap = 1.1 * max(_size(model.surfaces) for model in models)
    places = [(*divmod(cell, 3), 0) for cell in rng.permutation(6)]
    return [
        surface.apply_translation(gap * np.array(place))
        for model, place in zip(models, places, strict=False)
        for surface in model.surfaces
    ]


_SPOIL: dict[str, Callable[[Surfaces, np.random.Generator], Surfaces]] = {
    "aligned": _tilted,
    "no_ground": _on_ground,
    "has_directions": _plain_ball,
    "intact": _torn,
    "recognisable": _abstract,
}
