"""Shards of patch features on disk, from views of generated objects."""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from sofar_agent.errors import InputError
from sofar_agent.evals.datasets.corruptions import radius_of, random_rotation
from sofar_agent.evals.datasets.labelled import SEEDS_PER_SET
from sofar_agent.files import drafted, write_whole
from sofar_agent.perception.models.dino import load_dino
from sofar_agent.perception.naming.siglip_detector import load_vectors
from sofar_agent.spatial.poses import UP, Array, spin, unit
from sofar_agent.training.orientation.dataset import SHARD_OBJECTS, Manifest
from sofar_agent.training.pictures.augment import varied_cutout
from sofar_agent.training.pictures.objects import FAMILIES, TURNED_FAMILIES, UPRIGHT_FAMILIES, pictured_object

KEPT_PATCHES = 40
OUTLINE_POINTS = 200
STRIDE = 101
"""A prime step through the families, so that each shard holds a mix of them."""
ELEVATIONS_RAD = np.radians([-25, 60])
ROLL_SPREAD_RAD = 0.14


@dataclass(frozen=True)
class ViewWriter:
    """Writes a shard, and returns how many objects are done with it."""

    manifest: Manifest
    folder: Path
    patch_model: str
    device: str
    upright: bool
    """Whether each object's top points up its pictures. Otherwise they are from any side, at any roll."""

    def __call__(self, shard: int) -> int:
        end = min((shard + 1) * SHARD_OBJECTS, self.manifest.objects)
        listing = self.folder / f"{shard:05}.json"
        if listing.exists():
            return end
        families = UPRIGHT_FAMILIES if self.upright else FAMILIES
        rows = []
        arrays: dict[str, Any] = defaultdict(list)
        for index in range(shard * SHARD_OBJECTS, end):
            family = families[index * STRIDE % len(families)]
            item = pictured_object(family, self.manifest.seed * SEEDS_PER_SET + index)
            top = item.directions.get("top", np.empty((0, 3)))
            if self.upright and len(top) != 1:
                continue
            cloud = item.cloud.copy()
            cloud[:, :3] = (cloud[:, :3] - cloud[:, :3].mean(axis=0)) / radius_of(cloud)
            rng = np.random.default_rng([self.manifest.seed, index])
            for key, value in self._describe(cloud, top[0] if self.upright else None, rng):
                arrays[key].append(value)
            directions = {phrase: vectors.tolist() for phrase, vectors in item.directions.items()}
            rows.append({"family": family, "name": item.name, "directions": directions})
        np.savez(listing.with_suffix(".npz"), **arrays)
        write_whole(listing, json.dumps(rows))
        return end

    def _describe(
        self, cloud: Array, top: Array | None, rng: np.random.Generator
    ) -> Iterator[tuple[str, Array]]:
        encoder = load_dino(self.patch_model, self.device)
        yield "outlines", cloud[:OUTLINE_POINTS, :3]
        for _ in range(self.manifest.views):
            axes = random_rotation(rng) if top is None else upright_axes(top, rng)
            view = varied_cutout(cloud, axes, rng).view()
            features = encoder.features([view.picture], [view.patches])[0]
            kept = np.resize(rng.permutation(len(view.patches)), KEPT_PATCHES)
            yield "features", features[kept].astype(np.float16)
            yield "points", view.points[kept]
            yield "axes", view.axes


@dataclass(frozen=True)
class TurnWriter:
    """Likewise for SigLIP's vectors of one upright view of each object, and of its three quarter turns."""

    manifest: Manifest
    folder: Path
    naming_model: str
    device: str

    def __call__(self, shard: int) -> int:
        end = min((shard + 1) * SHARD_OBJECTS, self.manifest.objects)
        path = self.folder / f"{shard:05}.npy"
        if path.exists():
            return end
        encoder, rows = load_vectors(self.naming_model, self.device), []
        for index in range(shard * SHARD_OBJECTS, end):
            family = TURNED_FAMILIES[index * STRIDE % len(TURNED_FAMILIES)]
            item = pictured_object(family, self.manifest.seed * SEEDS_PER_SET + index)
            if len(item.directions.get("top", ())) != 1:
                continue
            rng, top = np.random.default_rng([self.manifest.seed, index]), item.directions["top"][0]
            # Drawn at any roll and then set upright, so that no mark of the drawing gives the answer away.
            axes = upright_axes(top, rng) @ spin(UP, rng.uniform(0, 2 * np.pi))
            view = varied_cutout(item.cloud, axes, rng).view(top + rng.normal(0, ROLL_SPREAD_RAD / 2, 3))
            rows.append(unit(encoder.of_pictures([one.picture for one in view.quarter_turns()])))
        with drafted(path) as draft, draft.open("wb") as file:
            np.save(file, rows)
        return end


def upright_axes(top: Array, rng: np.random.Generator) -> Array:
    """A camera's right, down and ahead, from any side of an object, with its top nearly up."""
    level, elevation = unit(np.cross(top, rng.standard_normal(3))), rng.uniform(*ELEVATIONS_RAD)
    ahead = -level * np.cos(elevation) - top * np.sin(elevation)
    right = unit(np.cross(ahead, top))
    return np.column_stack([right, np.cross(ahead, right), ahead]) @ spin(UP, rng.normal(0, ROLL_SPREAD_RAD))


@dataclass(frozen=True, eq=False)
class Pictured:
    """One object's views."""

    family: str
    name: str
    directions: dict[str, Array]
    features: Array
    """(views, KEPT_PATCHES, width)."""
    places: Array
    """(views, KEPT_PATCHES, 3): where each patch lies in the object's box, from -1 to 1."""
    axes: Array
    """(views, 3, 3)."""


def read_shards(folder: Path, manifest: Manifest) -> Iterator[Pictured]:
    for shard in range(manifest.shards):
        try:
            rows = json.loads((folder / f"{shard:05}.json").read_bytes())
            with np.load(folder / f"{shard:05}.npz") as stored:
                arrays = dict(stored)
        except (OSError, ValueError, EOFError, BadZipFile) as error:
            raise InputError(
                f"Shard {shard} of {folder} is damaged ({error}). Delete its .json file."
            ) from error
        for index, row in enumerate(rows):
            own, outline = (
                slice(index * manifest.views, (index + 1) * manifest.views),
                arrays["outlines"][index],
            )
            low, high = outline.min(axis=0), outline.max(axis=0)
            yield Pictured(
                row["family"],
                row["name"],
                {phrase: np.array(vectors, float) for phrase, vectors in row["directions"].items()},
                arrays["features"][own],
                ((2 * arrays["points"][own] - low - high) / (high - low)).clip(-1, 1),
                arrays["axes"][own],
            )


def read_turns(folder: Path, manifest: Manifest) -> Array:
    """(objects, 4, width), from what a `TurnWriter` wrote."""
    return np.concatenate([np.load(folder / f"{shard:05}.npy") for shard in range(manifest.shards)])
