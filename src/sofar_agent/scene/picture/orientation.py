"""Directions in a picture. The model knows small things seen sharply; a room's things need other evidence."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sofar_agent.perception.photo.furniture import furniture_direction, is_furniture
from sofar_agent.perception.photo.phrases import SIDES
from sofar_agent.perception.track import Track
from sofar_agent.scene.models import Models
from sofar_agent.scene.orientation import Aids, OrientationEstimator
from sofar_agent.scene.picture.grounder import PhotoFinder
from sofar_agent.scene.picture.proposer import PhotoSight
from sofar_agent.spatial.directions import Direction
from sofar_agent.spatial.poses import unit

OFF_CENTRE = 0.2
"""As a share of the object's radius. A part nearer its centre than this points nowhere."""
EVEN = 0.5


class PhotoBearings(OrientationEstimator):
    def __init__(self, sight: PhotoSight, finder: PhotoFinder, parts: Models, aids: Aids) -> None:
        super().__init__(
            sight, parts.orientation, parts.chooser, aids, parts.legibility if sight.has_lengths else None
        )
        self._photo, self._finder = sight, finder

    def _predict(self, track: Track, phrases: Sequence[str]) -> list[Direction]:
        if not self._photo.is_measured(track.id):
            return [self._across(track, phrase) for phrase in phrases]
        layout, found = self._photo.layout, super()._predict(track, phrases)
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
        shape, axes = track.body.shape, self._photo.layout.frame.camera_to_world[:3, :3].T
        if phrase in SIDES:
            return Direction(axes[1] * (-1 if phrase == "top" else 1), 0.0, sure=False)
        for key in self._finder.part(track.id, phrase).ids[:1]:
            offset = self._photo.track(key).body.shape.center - shape.center
            if np.linalg.norm(offset) > OFF_CENTRE * shape.radius:
                return Direction(unit(offset), EVEN, sure=False)
        return Direction(shape.box[0][0], 0.0, sure=False)
