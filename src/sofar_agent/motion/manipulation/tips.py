"""Tipping an object onto its next side with two fingertips, about the far edge of its foot.

A tall object is toppled. A flat one is first raised by the friction of the fingertips.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np

from sofar_agent.motion.manipulation.fingertips import (
    GAP_M,
    LEAST_SPREAD_M,
    Touch,
    rise_from,
    spread_for,
    touches,
)
from sofar_agent.motion.manipulation.maneuvers import Maneuver, Surroundings
from sofar_agent.motion.manipulation.rolling import MAX_FALL_M, Roll, rolls_onto
from sofar_agent.motion.robots.hands import EffectorCommand, ParallelJaw
from sofar_agent.spatial.clouds import at_most, voxel_downsample
from sofar_agent.spatial.poses import UP, Array, angle_between, shifted, unit
from sofar_agent.spatial.shapes import COMPASS

ANGLES_RAD = np.radians([50, 125])
"""The least and the most that one tip turns an object."""
SUPPORT_FRICTION, FINGER_CONE_RAD = 0.8, np.radians(45)
"""The most that is hoped for. On a slicker support the object only slides, and the next look shows that."""
LEANS_RAD = np.radians([45, 60])
BELOW_TOP_M = 0.016
HEIGHT_SHARES = (1.0, 0.85, 0.7, 0.55)
SLOPE_STEP_M = 0.006
FOOT_M = 0.004
NUDGE_M = 0.008
"""The fingers first push the object this far, to be sure of touching it."""
TIP_WIDTH_M = 0.01
RAISED_RAD = np.radians(25)
"""Up to this tilt, only the fingers' friction holds a flat thing up."""
PAST_BALANCE_RAD = np.radians(25)
MARGIN_M = 0.02
MAX_TRACES = 8


@dataclass(frozen=True, eq=False)
class Tip(Maneuver):
    raised: int
    """The stroke's waypoint from which on the object leans on the fingers. It touches them at waypoint 1."""
    outward: Array
    """For each waypoint, the way from the foot to the fingers. Easing off along it frees a jam."""


@dataclass(frozen=True, eq=False)
class _Contact:
    hand: EffectorCommand
    touch: Touch
    slant_rad: float
    """Between the force that starts the tip and the normal of the surface."""


def plan_tips(around: Surroundings, down: Array) -> Iterator[Tip]:
    """Tips that leave the side that now faces `down` on the support, surest first."""
    hand, body = around.kinematics.robot.hand, around.body
    if not isinstance(hand, ParallelJaw) or not ANGLES_RAD[0] < angle_between(down, -UP) < ANGLES_RAD[1]:
        return
    (roll,) = rolls_onto(body, down)
    if roll.heights_m.max() - roll.heights_m[-1] > MAX_FALL_M:
        return
    surface = at_most(voxel_downsample(body.surface, 0.003), 5000)
    contacts = sorted(_contacts(around, hand, roll, surface), key=lambda contact: contact.slant_rad)
    for contact in contacts[:MAX_TRACES]:
        if (tip := _tip(around, roll, contact)) is not None:
            yield tip


def _contacts(around: Surroundings, hand: ParallelJaw, roll: Roll, surface: Array) -> Iterator[_Contact]:
    """Places high on the near side, in line with the centre of mass, at which the fingers would not slip."""
    shape, floor_z_m, heading = around.body.shape, around.floor_z_m, roll.heading
    width_m = float(np.ptp(shape.vertices @ np.cross(UP, heading)))
    commands = dict.fromkeys([spread_for(hand, width_m), hand.opened(LEAST_SPREAD_M)])
    for command, lean_rad, share in product(commands, LEANS_RAD, HEIGHT_SHARES):
        aim = np.append(roll.center[:2], floor_z_m + share * (shape.top - floor_z_m) - BELOW_TOP_M)
        if aim[2] < floor_z_m + FOOT_M:
            continue
        boxes = hand.boxes(command)
        higher = touches(boxes, surface, aim + SLOPE_STEP_M * UP, heading, lean_rad)
        for touch in touches(boxes, surface, aim, heading, lean_rad) if higher else ():
            receding_m = (higher[0].tcp_to_world - touch.tcp_to_world)[:3, 3] @ heading
            slope_rad = max(np.arctan2(receding_m, SLOPE_STEP_M), 0.0)
            slant_rad = _lifting_rad(around, roll, touch.point) + slope_rad
            if slant_rad < FINGER_CONE_RAD:
                yield _Contact(command, touch, slant_rad)


def _foot(around: Surroundings, roll: Roll) -> Array:
    """The middle of the edge that it tips about."""
    vertices = around.body.shape.vertices
    feet = vertices[vertices[:, 2] < vertices[:, 2].min() + FOOT_M]
    ahead_m = ((feet - roll.center) @ roll.heading).max()
    return np.append((roll.center + ahead_m * roll.heading)[:2], around.floor_z_m)


def _lifting_rad(around: Surroundings, roll: Roll, point: Array) -> float:
    """How steeply upward a push at a point must be for the object to tip, and not only to slide."""
    foot = _foot(around, roll)
    length_m, lever_m = (foot - point) @ roll.heading, (foot - roll.center) @ roll.heading
    grip_m = SUPPORT_FRICTION * (point[2] - foot[2])
    if grip_m >= lever_m:
        return float(lever_m / grip_m - 1)  # Negative: a level push tips it with friction to spare.
    borne = (lever_m - grip_m) / max(length_m - grip_m, 1e-6)
    return float(np.arctan2(borne, SUPPORT_FRICTION * (1 - borne)))


def _tip(around: Surroundings, roll: Roll, contact: _Contact) -> Tip | None:
    """The fingertips keep their attitude, and go round the object's foot with the point that they touch."""
    heading, touch = roll.heading, contact.touch
    centers = roll.center + np.outer(NUDGE_M + roll.travels_m, heading)
    centers[:, 2] += roll.heights_m - roll.heights_m[0]
    if not around.has_room(roll.outlines + centers[:, :2] @ COMPASS.T, centers[:, :2], MARGIN_M).all():
        return None
    angles_rad = roll.angles_rad[:-1][roll.angles_rad[:-1] < roll.balance_rad + PAST_BALANCE_RAD]
    radii = roll.rotations[: len(angles_rad)] @ (touch.point - _foot(around, roll))
    # Once the side has lain flat against the fingertips' ends, it meets their other edge, which is nearer.
    flush_rad = angle_between(touch.tcp_to_world[:3, 2], heading)
    nearer_m = TIP_WIDTH_M * np.sin(np.maximum(angles_rad - flush_rad, 0))
    shifts = NUDGE_M * heading + radii - radii[0] + nearer_m[:, None] * unit(radii)
    tools = np.array([shifted(touch.tcp_to_world, shift) for shift in (-GAP_M * heading, *shifts)])
    held = np.concatenate([np.eye(4)[None], roll.changes(centers)[: len(shifts)]])
    away = rise_from(touch.tcp_to_world)
    path = around.trace(contact.hand, tools, held, away, [shifted(tools[-1], away)])
    if path is None:
        return None
    is_flat = _lifting_rad(around, roll, touch.point) > 0
    raised = 1 + is_flat * int(np.searchsorted(angles_rad, RAISED_RAD))
    return Tip(contact.hand, path, roll.changes(centers)[-1], raised, unit(np.vstack([radii[:1], radii])))
