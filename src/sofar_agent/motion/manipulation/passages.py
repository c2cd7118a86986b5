"""How a load gets to and from a place that cannot be reached from above, and where it fits on a support."""

from dataclasses import dataclass

import numpy as np

from sofar_agent.spatial.poses import Array
from sofar_agent.spatial.scene_graph import SceneGraph
from sofar_agent.spatial.shapes import COMPASS, Shape
from sofar_agent.spatial.supports import Bay, Support

RISE_M, HEADROOM_M = 0.015, 0.005
CLEAR_M = 0.03
"""How far before an opening a load is in the open."""
EDGE_M, EASY_EDGE_M = 0.004, 0.02
"""The least and the usual room between a thing and the front edge of its shelf."""
WALL_M, HAND_ROOM_M = 0.01, 0.08
SNUG_M = -0.005
"""A compartment's floor is seen only up to a few millimetres from its walls."""
MIN_GAP_M, ROOMY_GAP_M = 0.006, 0.06
DEPTH_COST, SNUG_COST = 30.0, 100.0
"""For each metre."""


@dataclass(frozen=True, eq=False)
class Passage:
    """From its place, the load rises a little and then goes straight out."""

    rise_m: float
    out: Array
    """The offset from there into the open."""
    bay: Bay | None = None
    spare_m: float = 0.0
    """How far short of its place the load may stop on the way in, and still be safe there."""


def ways_out(bay: Bay, shape: Shape) -> list[Passage]:
    """One through each opening of the bay that a shape stands in."""
    return [
        Passage(RISE_M, opening * (float(bay.depths(shape.vertices, opening).max()) + CLEAR_M), bay)
        for opening in bay.openings
    ]


def fitting_costs(
    graph: SceneGraph, key: int, holder: int, support: Support, turned: Shape, centers: Array
) -> Array:
    """The cost of each place (N, 2) on a holder's support; infinite where the shape does not fit."""
    assert support.outline is not None
    height_m = turned.top - turned.bottom
    if support.bay is None:
        room = ((support.outline.vertices[:, :2] @ COMPASS.T).max(axis=0)) - (
            (turned.vertices - turned.center)[:, :2] @ COMPASS.T
        ).max(axis=0)
        gaps_m = (room - centers @ COMPASS.T).min(axis=1)
        costs = np.where(gaps_m < SNUG_M, np.inf, SNUG_COST * np.maximum(EASY_EDGE_M - gaps_m, 0))
    elif support.z_m + height_m + RISE_M + HEADROOM_M > support.bay.ceiling_z_m:
        return np.full(len(centers), np.inf)
    else:
        costs = _bay_costs(support.bay, turned, centers)
    others = [body.shape for body in graph.others(key, holder).values()]
    for other in (*others, *graph.obstacles):
        if other.top > support.z_m and other.bottom < support.z_m + height_m:
            gaps_m = turned.gap(other, centers)
            costs = costs + np.where(gaps_m < MIN_GAP_M, np.inf, 3 * np.clip(1 - gaps_m / ROOMY_GAP_M, 0, 1))
    return costs


def _bay_costs(bay: Bay, turned: Shape, centers: Array) -> Array:
    """Near an opening the hand need hardly go in, and away from the walls it has room."""
    footprint = (turned.vertices - turned.center) * (1, 1, 0)
    outline = footprint[np.unique((footprint[:, :2] @ COMPASS.T).argmax(axis=0))]
    places = np.column_stack([centers, np.zeros(len(centers))])[:, None] + outline
    edges_m = np.min([bay.depths(places, opening).min(axis=1) for opening in bay.openings], axis=0)
    walls_m = bay.wall_margins(places).min(axis=1)
    costs = DEPTH_COST * np.abs(edges_m - EASY_EDGE_M) + np.clip(1 - walls_m / HAND_ROOM_M, 0, 1)
    return np.where((edges_m < EDGE_M) | (walls_m < WALL_M), np.inf, costs)
