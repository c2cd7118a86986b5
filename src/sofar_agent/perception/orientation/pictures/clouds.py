"""An orientation model that also looks at renders of the cloud, where shape leaves a doubt."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from sofar_agent.perception.orientation.pictures.weighing import is_in_doubt
from sofar_agent.perception.orientation.protocol import OrientationModel
from sofar_agent.perception.orientation.scorer.surface import is_flat, near_points
from sofar_agent.spatial.clouds import at_most
from sofar_agent.spatial.directions import Direction
from sofar_agent.spatial.poses import Array
from sofar_agent.spatial.shapes import Shape

if TYPE_CHECKING:
    from sofar_agent.perception.orientation.pictures.model import PictureModel

HULL_POINTS = 3000
MIN_RENDERED_POINTS = 500


@dataclass(frozen=True)
class WithPictures:
    """An `OrientationModel`. The picture model is loaded only when it is needed."""

    shape_model: OrientationModel
    load_pictures: Callable[[], "PictureModel"]

    def predict(
        self, points: Array, phrases: Sequence[str], *, colors: Array | None = None, name: str | None = None
    ) -> list[Direction]:
        """See `OrientationModel`."""
        found = self.shape_model.predict(points, phrases, colors=colors, name=name)
        has_print = colors is not None
        doubted = {
            p: way for p, way in zip(phrases, found, strict=True) if is_in_doubt(p, way, has_print=has_print)
        }
        if not doubted:
            return found
        kept = near_points(points)
        points, colors = np.asarray(points, float)[kept], None if colors is None else np.asarray(colors)[kept]
        if len(points) < MIN_RENDERED_POINTS or is_flat(points):
            return found

        from sofar_agent.perception.orientation.pictures.model import Sighting
        from sofar_agent.perception.orientation.pictures.rendering import cutouts_of_cloud

        top = dict(zip(phrases, found, strict=True)).get("top")
        top = top or self.shape_model.predict(points, ["top"], colors=colors, name=name)[0]
        shape = Shape.of(at_most(points, HULL_POINTS))
        seen = Sighting(points, colors, shape, name, lambda: cutouts_of_cloud(points, colors))
        refined = self.load_pictures().refine(seen, doubted, top)
        return [refined.get(phrase, way) for phrase, way in zip(phrases, found, strict=True)]
