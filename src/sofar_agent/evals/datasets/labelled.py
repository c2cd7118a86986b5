"""Objects with known directions, as dense clouds: generated, from a folder of meshes, or in OrienText300K."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from sofar_agent.errors import InputError, unknown_name
from sofar_agent.evals.datasets.object_folder import ObjectEntry
from sofar_agent.perception.orientation.mesh_points import outside_points
from sofar_agent.sim.generators import KINDS, generate
from sofar_agent.sim.objects.meshes import read_surfaces
from sofar_agent.spatial.poses import Array

CLOUD_POINTS, PRINT_POINTS = 12_000, 100_000
"""Enough for an object's shape, and to draw its print."""
SEEDS_PER_SET = 10**7
FIRST_EVALUATION_SEED = 1000 * SEEDS_PER_SET
"""Past the seeds of every data set."""
TYPICAL_EVERY = 8
"""One generated object in this many has everyday proportions."""


@dataclass(frozen=True, eq=False)
class Labelled:
    family: str
    name: str | None
    cloud: Array
    """(N, 6): xyz, and colour from 0 to 255."""
    directions: dict[str, Array]
    """A phrase to its equally right unit vectors, (K, 3)."""
    generated: bool = False


class Source(Protocol):
    """Objects that are made or read only when asked for."""

    def __len__(self) -> int: ...

    def __getitem__(self, index: int) -> Labelled: ...


@dataclass(frozen=True)
class Generated:
    """The families in turn, with seeds that count up from `first_seed`."""

    count: int
    first_seed: int = 0
    families: Sequence[str] = KINDS
    by_texture: bool = False
    """Whether the objects are printed, and their directions are those that only the print tells."""

    def __post_init__(self) -> None:
        for family in self.families:
            if family not in KINDS:
                raise InputError(unknown_name("family", family, KINDS))

    def __len__(self) -> int:
        return self.count

    def __getitem__(self, index: int) -> Labelled:
        family = self.families[index % len(self.families)]
        seed, turn = self.first_seed + index, index // len(self.families)
        is_typical = turn % TYPICAL_EVERY == TYPICAL_EVERY - 1
        model = generate(family, seed, textured=self.by_texture, typical=is_typical)
        rng = np.random.default_rng([zlib.crc32(family.encode()), seed])
        cloud = outside_points(model.surfaces, PRINT_POINTS if self.by_texture else CLOUD_POINTS, rng)
        directions = model.texture_directions if self.by_texture else model.directions
        return Labelled(family, model.name, cloud, dict(directions), generated=True)


@dataclass(frozen=True)
class Meshes:
    """The entries of an object folder, in turn."""

    entries: Sequence[ObjectEntry]
    count: int
    points: int = CLOUD_POINTS
    by_texture: bool = False
    """Whether their directions are those that only texture tells, in place of those that shape does."""

    def __len__(self) -> int:
        return self.count

    def __getitem__(self, index: int) -> Labelled:
        entry = self.entries[index % len(self.entries)]
        cloud = outside_points(read_surfaces(entry.mesh), self.points, np.random.default_rng(index))
        return Labelled(
            entry.name.lower(),
            entry.name,
            cloud,
            entry.texture_directions if self.by_texture else entry.directions,
        )


def error_rad(vector: Array, right: Array) -> float:
    """The angle to the nearest of the right answers, (K, 3)."""
    return float(np.arccos(np.clip((right @ vector).max(), -1, 1)))
