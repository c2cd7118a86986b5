"""Directions that a colour names, such as "the red side"."""

import re

import numpy as np

from sofar_agent.perception.tabletop.appearance import COLOUR_WORDS, colour_names
from sofar_agent.spatial.clouds import at_most
from sofar_agent.spatial.directions import Direction
from sofar_agent.spatial.poses import Array, unit
from sofar_agent.spatial.shapes import Shape

_COLOURED = re.compile(rf"({'|'.join(COLOUR_WORDS)}|gray)(?: (?:side|face|end|part|half|bit|tip|one))?")
OUTER_SHARE = 0.15
"""A side is this share of the points: those that reach furthest its way."""
MIN_COVER, MIN_LEAD = 0.25, 0.2
"""The colour must cover this much of a side, and this much more of it than of any other."""
APART_COS, SNAP_COS = np.cos(np.radians([60, 30]))


def colour_of(phrase: str) -> str | None:
    """The colour by which a phrase names a side, if it does."""
    match = _COLOURED.fullmatch(phrase)
    return match and match[1].replace("gray", "grey")


def coloured_side(colour: str, points: Array, colors: Array, shape: Shape) -> Direction:
    """The side that shows most of a colour. It is sure only if no other side shows nearly as much."""
    cloud = at_most(np.hstack([points, colors]), 6000)
    offsets, is_coloured = cloud[:, :3] - shape.center, colour_names(cloud[:, 3:]) == colour
    sides = np.vstack([shape.box[0], -shape.box[0]])
    if not is_coloured.any():
        return Direction(sides[0], 0.0, sure=False)

    # On a round thing the box's axes mean nothing, so the way to the colour's middle is tried too.
    in_box = offsets[is_coloured].mean(axis=0) @ shape.box[0].T / shape.size**2
    middle = unit(in_box @ shape.box[0] + 1e-9)
    if not shape.is_boxy and (sides @ middle).max() < SNAP_COS:
        sides = np.vstack([sides, middle])
    reaches = offsets @ sides.T
    is_outer = reaches >= np.quantile(reaches, 1 - OUTER_SHARE, axis=0)
    covers = is_outer[is_coloured].sum(axis=0) / is_outer.sum(axis=0)
    best = int(covers.argmax())
    lead = covers[best] - covers[sides @ sides[best] < APART_COS].max()
    is_sure = bool(covers[best] > MIN_COVER and lead > MIN_LEAD)
    return Direction(
        sides[best], float(np.clip(0.5 + 1.5 * lead, 0, 0.99)) if is_sure else float(lead), is_sure
    )
