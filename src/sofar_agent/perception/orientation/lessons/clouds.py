"""Lessons for a bare cloud, whose pictures are renders of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from sofar_agent.errors import InputError
from sofar_agent.perception.orientation.lessons.folder import Title
from sofar_agent.perception.orientation.lessons.lessons import Lessons
from sofar_agent.perception.orientation.pictures.clouds import HULL_POINTS, MIN_RENDERED_POINTS
from sofar_agent.perception.orientation.protocol import OrientationModel
from sofar_agent.perception.orientation.scorer.surface import is_flat, near_points
from sofar_agent.spatial.clouds import at_most
from sofar_agent.spatial.directions import Direction
from sofar_agent.spatial.poses import Array
from sofar_agent.spatial.shapes import Shape

if TYPE_CHECKING:
    from sofar_agent.perception.orientation.pictures.model import Sighting


@dataclass(frozen=True)
class WithLessons:
    """An `OrientationModel` in which what the user has taught has the last word."""

    model: OrientationModel
    lessons: Lessons

    def predict(
        self, points: Array, phrases: Sequence[str], *, colors: Array | None = None, name: str | None = None
    ) -> list[Direction]:
        """See `OrientationModel`."""
        found = dict(zip(phrases, self.model.predict(points, phrases, colors=colors, name=name), strict=True))
        taught = self.lessons.taught(phrases, name)
        if taught and (seen := _sighting(points, colors, name)):
            found |= self.lessons.recall(seen, {phrase: found[phrase] for phrase in taught})
        return [found[phrase] for phrase in phrases]


def teach_cloud(
    lessons: Lessons, points: Array, phrase: str, vector: Array, colors: Array | None, name: str | None
) -> Title:
    """Keep a direction, given in the frame of the points. Raises InputError if either is unusable."""
    if vector.shape != (3,) or not np.isfinite(vector).all() or not vector.any():
        raise InputError("A direction is three finite numbers that are not all zero, such as 1,0,0.")
    seen = _sighting(points, colors, name) if len(points) >= MIN_RENDERED_POINTS else None
    if seen is None:
        raise InputError(f"To be taught, an object needs {MIN_RENDERED_POINTS} points, not all in one plane.")
    return lessons.teach(seen, phrase, vector / np.abs(vector).max())


def _sighting(points: Array, colors: Array | None, name: str | None) -> "Sighting | None":
    """None if the cloud is too slight to draw."""
    from sofar_agent.perception.orientation.pictures.model import Sighting
    from sofar_agent.perception.orientation.pictures.rendering import cutouts_of_cloud

    kept = near_points(points)
    points, colors = np.asarray(points, float)[kept], None if colors is None else np.asarray(colors)[kept]
    if len(points) < MIN_RENDERED_POINTS or is_flat(points):
        return None
    shape = Shape.of(at_most(points, HULL_POINTS))
    return Sighting(points, colors, shape, name, lambda: cutouts_of_cloud(points, colors))
