"""Measurements of which way things point."""

import numpy as np

from sofar_agent.errors import NotFoundError
from sofar_agent.scene.measuring.places import Finding, pair
from sofar_agent.scene.measuring.spec import MeasureArguments, Subject
from sofar_agent.scene.measuring.things import VIEWER, Survey, Thing
from sofar_agent.spatial.angles import Aim, angle_rad, turn_rad
from sofar_agent.spatial.lengths import viewer_axes, words_for
from sofar_agent.spatial.poses import Array, unit

HEADING_WORDS = {
    "left": "to the left",
    "right": "to the right",
    "front": "towards the viewer",
    "back": "away from the viewer",
    "up": "up",
    "down": "down",
}
FACING_RAD = np.radians(30)
MAX_NAMED = 6


def degrees(angle: float) -> str:
    return f"{abs(np.degrees(angle)):.0f}°"


def direction(survey: Survey, arguments: MeasureArguments) -> Finding:
    thing, aim = survey.aim(survey.things(arguments.objects)[0])
    local = aim.options @ viewer_axes(survey.graph.viewer).T
    ways = dict.fromkeys(" and ".join(HEADING_WORDS[word] for word in words_for(way)) for way in local)
    text = f"{thing} points {', or equally '.join(list(ways)[:2])}"
    if survey.confidence is not None and not survey.doubts:
        text += f" (confidence {survey.confidence:.2f})"
    return Finding(text, axes=local[0], either_way=len(ways) > 1)


def angle(survey: Survey, arguments: MeasureArguments) -> Finding:
    one, other = pair(survey, arguments)
    (one, first), (other, second) = aims(survey, one, other)
    value = angle_rad(first, second)
    is_acute = "plane" in (first.form, second.form) or "line" in (first.form, second.form)
    beside = f" ({degrees(np.pi - value)} on the other side)" if is_acute and not other.is_floor else ""
    return Finding(
        f"the angle between {one} and {other} is {degrees(value)}{beside}", value, "rad", either_way=is_acute
    )


def aims(survey: Survey, one: Thing, other: Thing) -> tuple[tuple[Thing, Aim], tuple[Thing, Aim]]:
    """The two directions that an angle is taken between."""
    if one.is_floor:
        one, other = other, one
    if one.is_viewer and other.is_floor:
        survey.need_depth("the camera's tilt")
        ahead = survey.scene.overview.camera_to_world[:3, 2]
        return (Thing("viewer", part="line of sight"), Aim("arrow", ahead[None])), survey.aim(other)
    usual = "front" if one.is_viewer or other.is_viewer else None
    return survey.aim(one, usual), survey.aim(other, usual)


def bearing(survey: Survey, one: Thing, other: Thing) -> Array:
    """The level way from one thing to another, (1, 3)."""
    start, end = survey.spots(one.whole, other)
    return unit((end.center - start.center) * (1, 1, 0) + (1e-9, 0, 0))[None]


def turn(survey: Survey, arguments: MeasureArguments) -> Finding:
    one, other = pair(survey, arguments)
    one, aim = survey.heading(one)
    if other.part is None:
        value, purpose = turn_rad(aim, bearing(survey, one, other)), "point at"
    else:
        value, purpose = turn_rad(aim, survey.heading(other)[1].options), "line up with"
    is_left = value >= 0 if arguments.sense is None else arguments.sense == "counterclockwise"
    if arguments.sense is not None:
        value = (value if is_left else -value) % (2 * np.pi)
    way = "counterclockwise (to its left)" if is_left else "clockwise (to its right)"
    text = f"{one} must turn {degrees(value)} {way}, as seen from above, to {purpose} {other}"
    return Finding(text, value, "rad")


def miss_rad(survey: Survey, one: Thing, aim: Aim, other: Thing, sign: float = 1.0) -> tuple[float, bool]:
    """How far an aim is off the other's centre, and whether it still faces it, as it does a wide thing."""
    start, end = survey.spots(one.whole, other)
    way = bearing(survey, one, other)
    offsets = end.points - start.center
    half = np.abs(np.arctan2(np.cross(way[0], offsets)[:, 2], offsets @ way[0])).max()
    miss = abs(turn_rad(aim, sign * way))
    return miss, bool(miss <= max(FACING_RAD, min(half, np.pi / 2)))


def facing(survey: Survey, arguments: MeasureArguments) -> Finding:
    one, aim = survey.heading(survey.things(arguments.objects)[0])
    others = survey.kinds(arguments.references or [Subject(name="object")], [one])
    others += [] if arguments.references else [VIEWER]
    if not others:
        raise NotFoundError(f"I see none of the references. {survey.scene.listing()}")
    ranked = sorted(((miss_rad(survey, one, aim, other), other) for other in others), key=lambda p: p[0])
    (_, holds), best = ranked[0]
    misses = ", ".join(f"{other} by {degrees(miss)}" for (miss, _), other in ranked[:MAX_NAMED])
    text = f"{one} points at {best if holds else 'none of these'}; it is off {misses}"
    return Finding(text, holds=holds, objects=[other.listed(miss) for (miss, _), other in ranked])
