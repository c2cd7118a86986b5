"""Where the objects of a row or a grid go, and in which order they can get there."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

from sofar_agent.errors import GoalError
from sofar_agent.spatial.poses import Array
from sofar_agent.spatial.scene_graph import SceneGraph

GAP_M = 0.035
"""Room for a finger."""
CLEAR_M = 0.02
SEARCH_STEP_M = 0.02
EVEN_SPAN_M = 0.7
"""A longer row is spaced by each object's own width, and not by the widest."""
MEMBER_COST_M, STRANGER_COST_M = 0.04, 1.0
"""For a place that something else has to leave first, in metres of mean travel."""


def grid_places(
    graph: SceneGraph, keys: Sequence[int], columns: int, along: Array, *, ordered: bool
) -> dict[int, Array]:
    """Each object's centre, as x and y. Rows run `along`, and are filled in order if `ordered`."""
    shapes = [graph.bodies[key].shape for key in keys]
    radii, now = np.array([s.level_radius for s in shapes]), np.array([s.center[:2] for s in shapes])
    order = np.arange(len(keys))
    if not ordered and columns >= len(keys):
        order, ordered = np.argsort(now @ along[:2]), True
    offsets = _offsets(radii[order], columns) @ np.array([along[:2], (along[1], -along[0])])
    if not ordered:
        spread = now - now.mean(axis=0)
        order = linear_sum_assignment(np.linalg.norm(offsets[:, None] - spread, axis=2) ** 2)[1]
    space = graph.workspace
    middles = np.stack(np.meshgrid(*(np.arange(*ends, SEARCH_STEP_M) for ends in (space.x_m, space.y_m))), -1)
    places = middles.reshape(-1, 1, 2) + offsets
    costs = np.linalg.norm(places - now[order], axis=2).mean(axis=1)
    costs += np.linalg.norm(places - space.center[:2], axis=2).max(axis=1)
    for slot, index in enumerate(order.tolist()):
        costs[~space.contains(places[:, slot], radii[index] + CLEAR_M)] = np.inf
        for key, other in graph.others(keys[index]).items():
            taken = -other.shape.covers(places[:, slot]) < radii[index] + CLEAR_M
            costs += taken * (MEMBER_COST_M if key in keys else STRANGER_COST_M)
    if not np.isfinite(costs.min()):
        raise GoalError(f"The table has no room for {len(keys)} objects laid out so. Take fewer, or a grid.")
    return {keys[index]: place for index, place in zip(order.tolist(), places[costs.argmin()], strict=True)}


def moving_order(graph: SceneGraph, places: Mapping[int, Array]) -> list[int]:
    """Each goes when its place is free. Where none is, the least crowded goes next."""
    waiting, order = list(places), []

    def room(key: int) -> float:
        others = [graph.bodies[other].shape for other in waiting if other != key]
        gaps = [float(graph.bodies[key].shape.gap(other, places[key])) for other in others]
        return min([*gaps, GAP_M]) - any(graph.support_of(other) == key for other in waiting)

    while waiting:
        order.append(max(waiting, key=room))
        waiting.remove(order[-1])
    return order


def _offsets(radii: Array, columns: int) -> Array:
    pitch, index = 2 * radii.max() + GAP_M, np.arange(len(radii))
    offsets = pitch * np.column_stack([index % columns, index // columns])
    if columns >= len(radii) and pitch * len(radii) > EVEN_SPAN_M:
        offsets[:, 0] = np.cumsum(2 * radii + GAP_M) - radii
    return offsets - (offsets.min(axis=0) + offsets.max(axis=0)) / 2
