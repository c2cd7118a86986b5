"""Perception stages answered from simulator truth, to isolate the others. Any result with one is labelled."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from PIL import Image

from sofar_agent.evals.stock import surface_points
from sofar_agent.perception.naming.detection import Proposal
from sofar_agent.perception.tabletop.foreground import Cloud
from sofar_agent.scene.models import Models
from sofar_agent.sim import truth
from sofar_agent.sim.physics import World
from sofar_agent.spatial.camera import Frame
from sofar_agent.spatial.clouds import at_most, distances
from sofar_agent.spatial.directions import Direction
from sofar_agent.spatial.poses import UP, Array, transform

ORACLES = ("masks", "names", "orientation")


def with_oracles(parts: Models, world: World, oracles: Sequence[str]) -> Models:
    oracle = _Oracle(world)
    return replace(
        parts,
        separate=oracle.separate if "masks" in oracles else parts.separate,
        detector=oracle if "names" in oracles else parts.detector,
        orientation=oracle if "orientation" in oracles else parts.orientation,
    )


@dataclass(frozen=True)
class _Oracle:
    world: World

    def score(self, phrases: Sequence[str], proposals: Sequence[Proposal], marked: Image.Image) -> Array:
        names = [self._owner(proposal.points).model.name.lower() for proposal in proposals]
        return np.array([[float(phrase in (name, name.split()[-1])) for name in names] for phrase in phrases])

    def predict(
        self, points: Array, phrases: Sequence[str], *, colors: Array | None = None, name: str | None = None
    ) -> list[Direction]:
        owner = self._owner(points)
        known = {**owner.model.directions, **owner.model.texture_directions}
        labels = [owner.labels(phrase) if phrase in known else None for phrase in phrases]
        return [
            Direction(UP, 0.0, False) if v is None else Direction(v[0], 1.0, True, tuple(v[1:]))
            for v in labels
        ]

    def separate(self, cloud: Cloud, frames: Sequence[Frame], insist: bool) -> list[Cloud]:
        objects = list(truth.snapshot(self.world).values())
        near = [item for item in objects if np.mean(_gaps(at_most(cloud.points, 300), item) < 0.003) > 0.1]
        if len(near) < 2:
            return [cloud]
        owners = np.argmin([_gaps(cloud.points, item) for item in near], axis=0)
        return [cloud[owners == owner] for owner in np.flatnonzero(np.bincount(owners) > 30)]

    def _owner(self, points: Array) -> truth.TrueObject:
        sample = at_most(points, 200)
        return min(truth.snapshot(self.world).values(), key=lambda item: _gaps(sample, item).mean())


def _gaps(points: Array, item: truth.TrueObject) -> Array:
    return distances(points, transform(item.mesh_to_world, surface_points(item.model)))
