"""Names and directions in a room answered from simulator truth. Any result with one is labelled."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from PIL import Image

from sofar_agent.perception.naming.detection import Proposal
from sofar_agent.scene.models import Models
from sofar_agent.sim.room import Room, hull_of
from sofar_agent.sim.scenes import SceneObject
from sofar_agent.spatial.directions import Direction
from sofar_agent.spatial.poses import UP, Array

ASTRAY_M = 0.2


def with_room_oracles(parts: Models, room: Room, oracles: Sequence[str]) -> Models:
    oracle = _Oracle(room)
    return replace(
        parts,
        detector=oracle if "names" in oracles else parts.detector,
        orientation=oracle if "orientation" in oracles else parts.orientation,
    )


@dataclass(frozen=True)
class _Oracle:
    room: Room

    def score(self, phrases: Sequence[str], proposals: Sequence[Proposal], marked: Image.Image) -> Array:
        names = [owner and owner.model.name for owner in (self._owner(one.points) for one in proposals)]
        return np.array([[float(phrase == name) for name in names] for phrase in phrases])

    def predict(
        self, points: Array, phrases: Sequence[str], *, colors: Array | None = None, name: str | None = None
    ) -> list[Direction]:
        owner = self._owner(points)
        return [
            Direction(owner.mesh_to_world[:3, :3] @ owner.model.directions[phrase][0], 1.0, True)
            if owner and phrase in owner.model.directions
            else Direction(UP, 0.0, False)
            for phrase in phrases
        ]

    def _owner(self, points: Array) -> SceneObject | None:
        middle = np.median(points, axis=0)[None]
        gaps = [(float(hull_of(item).outside(middle)[0]), item) for item in self.room.objects]
        gap_m, item = min(gaps, key=lambda pair: pair[0])
        return item if gap_m < ASTRAY_M else None
