"""Setting the two open fingers of a jaw against an object's side, to push it or to tip it."""

from dataclasses import dataclass

import numpy as np

from sofar_agent.motion.robots.hands import EffectorCommand, ParallelJaw, box_corners
from sofar_agent.spatial.poses import UP, Array, make_pose, shifted

GAP_M, RISE_M = 0.015, 0.06
"""The fingers come down this far behind the object, from about this high."""
TIP_BAND_M = 0.012
"""A part of the hand that reaches this near to its foremost point is a fingertip."""
RUN_UP_M = 0.5
UNEVEN_M = 0.008
"""One finger may meet the object this much sooner than the other."""
PALM_CLEARANCE_M = 0.006
SPREAD_SHARE, LEAST_SPREAD_M = 0.6, 0.015


@dataclass(frozen=True, eq=False)
class Touch:
    tcp_to_world: Array
    point: Array
    """Halfway between the places where the two fingers meet the object."""


def spread_for(hand: ParallelJaw, width_m: float) -> EffectorCommand:
    """The fingers as far apart as a side of this width allows, which keeps it from turning away."""
    return hand.opened(max(SPREAD_SHARE * width_m, LEAST_SPREAD_M))


def rise_from(tcp_to_world: Array) -> Array:
    """The offset that takes the hand up and back from a pose."""
    return RISE_M * (UP - tcp_to_world[:3, 2]) / 2


def touches(boxes: Array, surface: Array, aim: Array, heading: Array, lean_rad: float) -> list[Touch]:
    """Where a hand that moves along a level heading first meets a surface, with the hand either way round.

    The fingertips travel towards `aim`, with their lowest corner at its height. They point down, and lean
    forward by `lean_rad`. A way round is left out unless both fingers touch, and nothing else does.
    """
    approach = np.sin(lean_rad) * heading - np.cos(lean_rad) * UP
    is_tip = boxes[:, 1, 2] > boxes[:, 1, 2].max() - TIP_BAND_M
    middle_m = (boxes[is_tip, 0, 1].min() + boxes[is_tip, 1, 1].max()) / 2
    sides = np.where(boxes[:, 0, 1] > middle_m, 1, np.where(boxes[:, 1, 1] < middle_m, -1, 0))
    corners, found = box_corners(boxes), []
    for across in (np.cross(UP, heading), np.cross(heading, UP)):
        rotation = np.column_stack([np.cross(across, approach), across, approach])
        lowest_m = (corners @ rotation[2]).min()
        start = make_pose(rotation, aim - RUN_UP_M * heading - middle_m * across - lowest_m * UP)
        travels_m = _travels_m(boxes, (surface - start[:3, 3]) @ rotation, heading @ rotation)
        left_m, right_m, palm_m = (travels_m[sides == s].min(axis=0, initial=np.inf) for s in (1, -1, 0))
        first_m, second_m = sorted((left_m.min(), right_m.min()))
        if second_m < first_m + UNEVEN_M and palm_m.min() > second_m + PALM_CLEARANCE_M:
            point = surface[[left_m.argmin(), right_m.argmin()]].mean(axis=0)
            found.append(Touch(shifted(start, heading * (first_m + second_m) / 2), point))
    return found


def _travels_m(boxes: Array, points: Array, way: Array) -> Array:
    """(B, N): how far each box moves along `way` until it meets each point; infinite if it never does."""
    way = np.where(np.abs(way) < 1e-9, 1e-9, way)
    lows, highs = ((points.T[None] - boxes[:, end, :, None]) / way[:, None] for end in (0, 1))
    enters, leaves = np.minimum(lows, highs).max(axis=1), np.maximum(lows, highs).min(axis=1)
    return np.where(enters < leaves, enters, np.inf)
