"""Directions in a picture. The model knows small things seen sharply; a room's things need other evidence."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from sofar_agent.perception.orientation.pictures.cutouts import cut_from_frame
from sofar_agent.perception.orientation.pictures.weighing import ENDS
from sofar_agent.perception.photo.furniture import furniture_direction, is_furniture
from sofar_agent.perception.tabletop.track import Track
from sofar_agent.scene.grounder import Grounder
from sofar_agent.scene.models import Models
from sofar_agent.scene.observer import Observer
from sofar_agent.scene.orientation import OrientationEstimator
from sofar_agent.scene.picture.proposer import PictureProposer
from sofar_agent.spatial.directions import Direction
from sofar_agent.spatial.poses import unit

if TYPE_CHECKING:
    from sofar_agent.perception.orientation.pictures.model import Sighting

OFF_CENTRE = 0.2
"""As a share of the object's radius. A part nearer its centre than this points nowhere."""
EVEN = 0.5
BLURRED = 0.65
"""The most that shape is trusted in noisy depth. The picture must then agree."""


class PictureOrientationEstimator(OrientationEstimator):
    def __init__(
        self, observer: Observer, models: Models, picture: PictureProposer, grounder: Grounder
    ) -> None:
        super().__init__(observer, models)
        self._picture, self._grounder = picture, grounder

    def study(self, key: int, phrases: Sequence[str]) -> dict[str, Direction]:
        track = self._scene.track(key)
        if self._picture.is_measured(key):
            return (self.guess if is_furniture(track.body.shape) else super().study)(key, phrases)
        found = super().study(key, phrases)
        # Only the part of a direction that lies in the picture's plane can be told: so it is never sure.
        track.directions.clear()
        track.chosen.clear()
        return {
            phrase: replace(way, sure=False)
            if way.confidence > EVEN
            else self._by_outline(track, phrase, way)
            for phrase, way in found.items()
        }

    def _predict(self, track: Track, phrases: Sequence[str]) -> list[Direction]:
        layout = self._picture.layout
        if not self._picture.is_measured(track.id):
            down, longest = layout.frame.camera_to_world[:3, 1], track.body.shape.box[0][0]
            return [
                Direction(-ENDS[one] * down if one in ENDS else longest, 0.0, sure=False) for one in phrases
            ]
        found = super()._predict(track, phrases)
        if not layout.is_sharp(track.cloud.points):
            found = [replace(way, sure=False, confidence=min(way.confidence, BLURRED)) for way in found]
        if not is_furniture(track.body.shape):
            return found
        eye = layout.frame.camera_to_world[:3, 3]
        return [
            furniture_direction(phrase, track.name, track.cloud.points, eye) or way
            for phrase, way in zip(phrases, found, strict=True)
        ]

    def _sighting(self, track: Track) -> "Sighting":
        layout, is_measured = self._picture.layout, self._picture.is_measured(track.id)
        cutout = cut_from_frame(layout.frame, track.cloud.points, self._picture.regions[track.id].mask)
        return replace(
            super()._sighting(track),
            cutouts=lambda: [cutout] if cutout else [],
            is_resting=is_measured and layout.is_tabletop,
            plane=None if is_measured else layout.frame.camera_to_world[:3, 2],
        )

    def _by_outline(self, track: Track, phrase: str, guess: Direction) -> Direction:
        """Towards the part of that name, if it is outlined and lies off the middle."""
        part, shape = None if phrase in ENDS else self._grounder.part(track.id, phrase), track.body.shape
        for key in part.ids[:1] if part else ():
            offset = self._scene.track(key).body.shape.center - shape.center
            if np.linalg.norm(offset) > OFF_CENTRE * shape.radius:
                return Direction(unit(offset), EVEN, sure=False)
        return guess
