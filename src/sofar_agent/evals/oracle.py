"""Perception stages answered from simulator truth, to isolate the others. Any result with one is labelled."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from PIL import Image

from sofar_agent.evals.tabletop.pool import surface_points
from sofar_agent.hardware.ports import Robot
from sofar_agent.perception.naming.detection import Proposal
from sofar_agent.perception.tabletop.foreground import Cloud
from sofar_agent.scene.models import Models
from sofar_agent.sim import room_truth, truth
from sofar_agent.sim.physics import World
from sofar_agent.sim.room import Room, hull_of
from sofar_agent.sim.truth import TrueObject
from sofar_agent.spatial.camera import Frame
from sofar_agent.spatial.clouds import at_most, distances
from sofar_agent.spatial.directions import Direction
from sofar_agent.spatial.poses import UP, Array, transform

ORACLES = ("masks", "names", "orientation")
MAX_OFF_FURNITURE_M = 0.2


def with_oracles(models: Models, robot: Robot, oracles: Sequence[str]) -> Models:
    """Replace the named stages with the truth of the robot's simulated table or room."""
    if (world := truth.world_of(robot)) is not None:
        oracle = _Oracle(partial(_owner_on_table, world))
        if "masks" in oracles:
            models = replace(models, separate=partial(_separate, world), load_sam=None)
    elif (room := room_truth.room_of(robot)) is not None:
        oracle = _Oracle(partial(_owner_in_room, room))
    else:
        return models
    return replace(
        models,
        detector=oracle if "names" in oracles else models.detector,
        orientation=oracle if "orientation" in oracles else models.orientation,
        load_pictures=None if "orientation" in oracles else models.load_pictures,
    )


@dataclass(frozen=True)
class _Oracle:
    """A detector and an orientation model in one."""

    owner_of: Callable[[Array], TrueObject | None]
    """Finds the object that some points lie on."""

    def score(self, phrases: Sequence[str], proposals: Sequence[Proposal], marked: Image.Image) -> Array:
        names = [_names(self.owner_of(proposal.points)) for proposal in proposals]
        return np.array([[float(phrase in own) for own in names] for phrase in phrases])

    def predict(
        self, points: Array, phrases: Sequence[str], *, colors: Array | None = None, name: str | None = None
    ) -> list[Direction]:
        owner = self.owner_of(points)
        return [_direction(owner, phrase) for phrase in phrases]


def _names(item: TrueObject | None) -> tuple[str, ...]:
    if item is None:
        return ()
    name = item.model.name.lower()
    return name, name.split()[-1]


def _direction(item: TrueObject | None, phrase: str) -> Direction:
    if item is None or phrase not in {*item.model.directions, *item.model.texture_directions}:
        return Direction(UP, 0.0, False)
    first, *equivalents = item.labels(phrase)
    return Direction(first, 1.0, True, tuple(equivalents))


def _owner_on_table(world: World, points: Array) -> TrueObject:
    sample = at_most(points, 200)
    return min(_visible(world), key=lambda item: _gaps(sample, item).mean())


def _owner_in_room(room: Room, points: Array) -> TrueObject | None:
    middle = np.median(points, axis=0)[None]
    gaps_m = [hull_of(item).outside(middle)[0] for item in room.objects]
    if min(gaps_m) >= MAX_OFF_FURNITURE_M:
        return None
    item = room.objects[int(np.argmin(gaps_m))]
    return TrueObject(item.model, item.mesh_to_world, 0, frozenset())


def _separate(world: World, cloud: Cloud, frames: Sequence[Frame], insist: bool) -> list[Cloud]:
    """Split a cluster among the objects that it truly covers."""
    sample = at_most(cloud.points, 300)
    near = [item for item in _visible(world) if np.mean(_gaps(sample, item) < 0.003) > 0.1]
    if len(near) < 2:
        return [cloud]
    owners = np.argmin([_gaps(cloud.points, item) for item in near], axis=0)
    return [cloud[owners == owner] for owner in np.flatnonzero(np.bincount(owners) > 30)]


def _visible(world: World) -> list[truth.TrueObject]:
    return [item for item in truth.snapshot(world).values() if item.model.surfaces]


def _gaps(points: Array, item: TrueObject) -> Array:
    return distances(points, transform(item.mesh_to_world, surface_points(item.model)))
