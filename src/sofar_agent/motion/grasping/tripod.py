"""Grasps for a hand whose thumb opposes two fingers.

Each pinch that a jaw might make is tried from every side, by sweeping the three fingertips in to the cloud.
"""

from collections.abc import Iterator

import numpy as np

from sofar_agent.errors import InputError
from sofar_agent.motion.grasping.antipodal import Pinch, approaches_to, find_pinches, thinned_surface
from sofar_agent.motion.grasping.grasps import Grasp
from sofar_agent.motion.robots.hands import Hand
from sofar_agent.motion.robots.leap import FINGER_SPACING_M, TIP_RADIUS_M, LeapHand
from sofar_agent.spatial.clouds import local_axes
from sofar_agent.spatial.poses import Array, make_pose
from sofar_agent.spatial.scene_graph import Body

MAX_PINCHES = 48
OPENING_SPARE_M = 0.024
BACK_OFFS_M = (0.0, 0.012)
"""The thumb is thick, so a low thing is taken a little above its middle."""
HAND_DEPTH_M, HAND_HALF_WIDTH_M = 0.06, 0.04
"""The digits pass this much of the object on their way in."""
UNEVEN_M = 0.008
"""The difference between the two fingers' reach at which the score has fallen to a third."""
SLIP_SINE, SPLAY_SINE = 0.45, 0.9
"""Likewise for a surface's slant: along the approach, and between the fingers, whose slants cancel."""
LEVER_M = 0.04


class TripodGrasper:
    def propose(self, body: Body, hand: Hand) -> list[Grasp]:
        if not isinstance(hand, LeapHand):
            raise InputError("The tripod grasper needs a LEAP Hand. Choose another with --grasper.")
        points = thinned_surface(body)
        normals, mass_center = local_axes(points, points, 20)[:, :, 0], body.center_of_mass
        return [
            grasp
            for pinch in find_pinches(body, hand.max_width_m)[:MAX_PINCHES]
            for grasp in _around(pinch, points, normals, mass_center, hand)
        ]


def _around(
    pinch: Pinch, points: Array, normals: Array, mass_center: Array, hand: LeapHand
) -> Iterator[Grasp]:
    offsets = points - pinch.center
    within = np.abs(offsets @ pinch.axis) < pinch.width_m / 2 + OPENING_SPARE_M
    offsets, normals = offsets[within], normals[within]
    for approach in approaches_to(pinch):
        for closing in (pinch.axis, -pinch.axis):
            axes = np.column_stack([np.cross(closing, approach), closing, approach])
            local = offsets @ axes
            passed = (np.abs(local[:, 0]) < HAND_HALF_WIDTH_M) & (np.abs(local[:, 2]) < HAND_DEPTH_M)
            level = passed & (local[:, 2] < TIP_RADIUS_M) & (local[:, 2] > -TIP_RADIUS_M - max(BACK_OFFS_M))
            touchable, slants = local[level], normals[level] @ axes
            for back_m in BACK_OFFS_M:
                if (met := _contacts(touchable + np.array([0, 0, back_m]), slants)) is None:
                    continue
                middle_m, width_m, hold = met
                center = pinch.center + middle_m * closing - back_m * approach
                score = hold / (1 + (np.linalg.norm(center - mass_center) / LEVER_M) ** 2)
                if score > 0.03 and width_m < hand.max_width_m:
                    widest_m = 2 * np.abs(local[passed & (local[:, 2] < TIP_RADIUS_M), 1] - middle_m).max()
                    ready = hand.opened(widest_m + OPENING_SPARE_M)
                    yield Grasp(make_pose(axes, center), float(score), ready, hand.gripping(width_m))


def _contacts(points: Array, normals: Array) -> tuple[float, float, float] | None:
    """The middle and the width of the grip along y, and how well it holds. None if a fingertip misses."""
    lanes = np.array([FINGER_SPACING_M / 2, -FINGER_SPACING_M / 2, 0])[:, None]
    sides = np.array([1, 1, -1])[:, None]
    room = TIP_RADIUS_M**2 - (points[:, 0] - lanes) ** 2 - points[:, 2] ** 2
    if (room > TIP_RADIUS_M**2 / 2).sum(axis=1).min() < 2:
        return None
    stops = np.where(room > 0, sides * points[:, 1] + np.sqrt(np.abs(room)) - TIP_RADIUS_M, -np.inf)
    (index, middle, thumb), touched = stops.max(axis=1), stops.argmax(axis=1)
    outward = normals[touched] * np.sign(normals[touched, 1:2]) * sides
    fingers = outward[:2].mean(axis=0)
    faults = (
        (index - middle) / UNEVEN_M,
        np.hypot(fingers[0], fingers[2]) / SLIP_SINE,
        np.hypot(outward[2, 0], outward[2, 2]) / SLIP_SINE,
        (outward[0, 0] - outward[1, 0]) / 2 / SPLAY_SINE,
    )
    reach = (index + middle) / 2
    return (reach - thumb) / 2, max(reach + thumb, 0.0), float(np.exp(-np.sum(np.square(faults))))
