"""The hollow of a cup or a bowl, which no silhouette shows."""

import numpy as np

from sofar_agent.spatial.poses import Array, unit
from sofar_agent.spatial.scene_graph import Body

WALL_M = 0.008
"""A hull is a little too large, so the true wall lies somewhere in this band."""
LID_M = 0.02
"""The hull closes the opening with a roof, which lies within this of its top."""


def hollowed(body: Body) -> Body:
    """A carved body as an upright vessel: with its roof taken off, and an inner wall."""
    shape = body.shape

    def without_roof(points: Array) -> Array:
        return points[(points[:, 2] < shape.top - LID_M) | (shape.covers(points) < WALL_M)]

    outer = without_roof(body.points)
    inner = outer + WALL_M * unit((shape.center - outer) * (1, 1, 0) + 1e-9)
    return Body(body.label, np.concatenate([outer, inner]), shape, without_roof(body.hidden))
