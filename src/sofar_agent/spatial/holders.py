"""Which of an object's supports a goal means: "the bottom shelf", "the back compartment"."""

from collections.abc import Callable, Sequence

import numpy as np

from sofar_agent.spatial.goals import PositionGoal
from sofar_agent.spatial.poses import Array, unit
from sofar_agent.spatial.scene_graph import MIN_CAVITY_M, Body, SceneGraph
from sofar_agent.spatial.shapes import Shape
from sofar_agent.spatial.supports import Support

ANY_SHELF = "shelf"
"""The region of a goal that names a set of shelves, and none of them in particular."""
LEVELS = ("upper", "middle", "lower")
SIDE_WORDS = frozenset(["left", "right", "front", "back"])
SAME_PLACE_M = 0.025
RESTING_M, EDGE_M = 0.02, 0.01


def shelves_of(holder: Body) -> list[Support]:
    """Its supports that have a ceiling, from the top down."""
    return [support for support in holder.supports if support.bay] if holder.bays else []


def compartments_of(holder: Body) -> list[Support]:
    """Its supports that are open to the sky, and lie well below its top."""
    floor_z_m = holder.shape.top - MIN_CAVITY_M
    return [support for support in holder.supports if not support.bay and support.z_m < floor_z_m]


def supports_meant(part: PositionGoal, graph: SceneGraph) -> list[Support]:
    """Those of its reference's supports that `on` or `in` may mean. None for its top or its one hollow."""
    if part.relation not in ("on", "in") or not part.references:
        return []
    holder = graph.bodies[part.references[0]]
    if part.region == "top" or (part.region is None and part.relation == "on"):
        return []
    shelves = shelves_of(holder)
    if part.region in (None, ANY_SHELF):
        return shelves
    if part.region in LEVELS and shelves:
        return _at_level(part.region, shelves, holder)
    choices = shelves or compartments_of(holder)
    if len(choices) < 2:
        return shelves
    if part.region in LEVELS:
        is_middle = part.region == "middle"
        return _foremost(choices, lambda at: -np.linalg.norm((at - holder.shape.center)[:2])) * is_middle
    return _foremost(choices, lambda at: at @ side_of(part, graph))


def level_of(point: Array, holder: Body) -> str | None:
    """The word for the shelf that a point lies over, if the holder has several."""
    bay = holder.bay_at(point)
    if bay is None or len(holder.bays) < 2:
        return None
    return "upper" if bay is holder.bays[0] else "lower" if bay is holder.bays[-1] else "middle"


def side_of(part: PositionGoal, graph: SceneGraph) -> Array:
    """The level direction of a region such as "back left". It is zero for any other region."""
    words = [word for word in (part.region or "").split() if word in SIDE_WORDS]
    return unit(sum(graph.viewer.axis(word) for word in words)) if words else np.zeros(3)


def is_half(part: PositionGoal, graph: SceneGraph) -> bool:
    """Whether a side means a half of the reference, which has no compartment there."""
    if not side_of(part, graph).any():
        return False
    holder = graph.bodies[part.references[0]]
    return len(supports_meant(part, graph)) in (0, len(shelves_of(holder) or compartments_of(holder)))


def rests_on(shape: Shape, support: Support, holder: Body) -> bool:
    """Whether a shape stands on a shelf, or has its foot in a compartment."""
    if support.bay is not None:
        return bool(support.covers(shape.center) > 0 and abs(shape.bottom - support.z_m) < RESTING_M)
    foot = shape.vertices[shape.vertices[:, 2] < shape.bottom + EDGE_M].mean(axis=0)
    highest_z_m = max(support.z_m + RESTING_M, (support.z_m + holder.shape.top) / 2)
    return bool(support.covers(foot) > -EDGE_M and support.z_m - RESTING_M < shape.bottom < highest_z_m)


def describe_region(relation: str, region: str | None, label: str) -> str:
    """Such as "on the lower shelf of the bookcase"."""
    if region in (None, ANY_SHELF):
        return f"{relation} the {label}"
    if region == "top":
        return f"on top of the {label}"
    if region in LEVELS and relation == "on":
        return f"on the {region} shelf" + f" of the {label}" * ("shel" not in label)
    return f"{relation} the {region} part of the {label}"


def _at_level(level: str, shelves: Sequence[Support], holder: Body) -> list[Support]:
    """Where there are too few shelves for the word, the object's top counts as the highest."""
    heights_m = [shelf.z_m for shelf in shelves]
    count = 1 + int(np.sum(-np.diff(heights_m) > SAME_PLACE_M))
    if count < {"upper": 2, "middle": 3, "lower": 1}[level]:
        shelves = [holder.supports[0], *shelves]
    if level != "middle":
        return _foremost(shelves, lambda at: at[2] * (1 if level == "upper" else -1))
    inner = [
        shelf
        for shelf in shelves
        if shelves[-1].z_m + SAME_PLACE_M < shelf.z_m < shelves[0].z_m - SAME_PLACE_M
    ]
    return inner or list(shelves[1:])


def _foremost(supports: Sequence[Support], measure: Callable[[Array], Array | np.floating]) -> list[Support]:
    places_m = [float(measure(one.outline.center)) if one.outline else 0.0 for one in supports]
    return [one for one, at_m in zip(supports, places_m, strict=True) if at_m > max(places_m) - SAME_PLACE_M]
