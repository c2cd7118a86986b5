"""Directions in a picture. The model knows small things seen sharply; a room's things need other evidence."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sofar_agent.perception.photo.furniture import furniture_direction, is_furniture
from sofar_agent.perception.tabletop.track import Track
from sofar_agent.scene.grounder import Grounder
from sofar_agent.scene.models import Models
from sofar_agent.scene.observer import Observer
from sofar_agent.scene.orientation import ENDS, OrientationEstimator
from sofar_agent.scene.picture.proposer import PictureProposer
from sofar_agent.spatial.directions import Direction
from sofar_agent.spatial.poses import unit

OFF_CENTRE = 0.2
"""As a share of the object's radius. A part nearer its centre than this points nowhere."""
EVEN = 0.5


class PictureOrientationEstimator(OrientationEstimator):
    def __init__(
        self, observer: Observer, models: Models, picture: PictureProposer, grounder: Grounder
    ) -> None:
        super().__init__(observer, models)
        self._picture, self._grounder = picture, grounder

    def _predict(self, track: Track, phrases: Sequence[str]) -> list[Direction]:
        if not self._picture.is_measured(track.id):
            return [self._across(track, phrase) for phrase in phrases]
        layout, found = self._picture.layout, super()._predict(track, phrases)
        if not layout.is_sharp(track.cloud.points):
            found = [replace(way, sure=False, confidence=min(way.confidence, EVEN)) for way in found]
        if not is_furniture(track.body.shape):
            return found
        eye = layout.frame.camera_to_world[:3, 3]
        return [
            furniture_direction(phrase, track.name, track.cloud.points, eye) or way
            for phrase, way in zip(phrases, found, strict=True)
        ]

    def _across(self, track: Track, phrase: str) -> Direction:
        """In the picture's plane, which is all that can be told without depth: so it is never sure."""
        shape, axes = track.body.shape, self._picture.layout.frame.camera_to_world[:3, :3].T
        if phrase in ENDS:
            return Direction(axes[1] * (-1 if phrase == "top" else 1), 0.0, sure=False)
        part = self._grounder.part(track.id, phrase)
        for key in part.ids[:1] if part else ():
            offset = self._scene.track(key).body.shape.center - shape.center
            if np.linalg.norm(offset) > OFF_CENTRE * shape.radius:
                return Direction(unit(offset), EVEN, sure=False)
        return Direction(shape.box[0][0], 0.0, sure=False)
