"""Directions and parts that someone states, in place of those that shape gives."""

from dataclasses import replace

import numpy as np

from sofar_agent.perception.tabletop.track import Track
from sofar_agent.spatial.directions import Direction
from sofar_agent.spatial.poses import Array, angle_between, unit
from sofar_agent.spatial.words import OPPOSITES

SNAP_RAD = np.radians(35)
OFF_CENTRE = 0.35
"""As a share of the object's radius. A part nearer its centre than this points nowhere."""
PART_SHARE, MIN_PART_M = 0.4, 0.015
"""A part that is pointed at reaches this share of the object's radius around the spot, or this far."""


def state_direction(track: Track, phrase: str, vector: Array, guess: Direction) -> None:
    """Keep a direction, and its opposite side's. The confidence stays that of the model's own `guess`."""
    for name, way in ((phrase, vector), (OPPOSITES.get(phrase), -vector)):
        if name is not None:
            track.directions[name] = replace(guess, vector=way, sure=True, equivalents=())
            track.chosen.add(name)
            track.stated.add(name)


def nearest_axis(track: Track, guess: Direction, way: Array) -> Array:
    """Of the object's own axes, the one nearest to a rough direction."""
    axes = np.vstack([guess.vector, *guess.candidates, track.body.shape.box[0]])
    both_ways = np.vstack([axes, -axes])
    return both_ways[np.argmax(both_ways @ way)]


def state_part(track: Track, part: str, spot: Array, guess: Direction) -> None:
    """Keep where a part is. Unless that is in the middle, the part also points that way."""
    track.parts[part] = spot
    if (way := way_to(track, spot, guess)) is not None:
        state_direction(track, part, way, guess)


def way_to(track: Track, spot: Array, guess: Direction) -> Array | None:
    """The direction in which a spot lies on an object, or None if it is in the middle."""
    shape = track.body.shape
    offset = spot - shape.center
    if np.linalg.norm(offset) <= OFF_CENTRE * shape.radius:
        return None
    axis = nearest_axis(track, guess, offset)
    return axis if angle_between(axis, offset) < SNAP_RAD else unit(offset)


def points_of_part(track: Track, part: str) -> Array:
    """An object's points around the spot that was kept for a part."""
    points = track.cloud.points
    gaps_m = np.linalg.norm(points - track.parts[part], axis=1)
    return points[gaps_m < gaps_m.min() + max(PART_SHARE * track.body.shape.radius, MIN_PART_M)]
