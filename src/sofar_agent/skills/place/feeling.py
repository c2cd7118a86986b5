"""Finding an opening by feel: when a load meets the rim, it is tried again in rings round that spot."""

from collections.abc import Callable

import numpy as np

from sofar_agent.control.arm import ArmController
from sofar_agent.motion.manipulation.pick_place import LOWERING_SPEED_M_S
from sofar_agent.skills.recovery import TOUCHDOWN_N
from sofar_agent.spatial.poses import Array, perpendicular, unit

RINGS = ((0.003, 6), (0.006, 8), (0.01, 12))
"""Each ring's radius in metres, and how many spots are tried on it."""
BACK_M, PAST_M = 0.005, 0.008
"""How far the load backs off between tries, and how far past the rim it is in the opening."""
PROBING_SPEED_M_S = 0.02


def feel_for_opening(
    arm: ArmController, ahead: Array, free_n: Array, is_allowed: Callable[[Array], bool] = lambda _: True
) -> bool:
    """The load has met something, with the offset `ahead` still to go. Search that surface for a way on.

    Returns True at the end of the way or at the next contact, and False, back at the first, if there is no
    opening. `free_n` is the force when nothing touches, and `is_allowed` judges a sideways shift.
    """
    way, contact = unit(ahead), arm.tcp_to_world()[:3, 3]
    past_m = min(PAST_M, float(np.linalg.norm(ahead)))
    for shift in filter(is_allowed, spots_to_try(way, arm.force_sensor.read() - free_n)):
        _go_before(arm, contact + shift, way)
        if arm.move_until_contact(way * (BACK_M + past_m), TOUCHDOWN_N, PROBING_SPEED_M_S, free_n) is False:
            rest = contact + shift + ahead - arm.tcp_to_world()[:3, 3]
            arm.move_until_contact(rest, TOUCHDOWN_N, LOWERING_SPEED_M_S, free_n)
            return True
    _go_before(arm, contact, way)
    arm.move_until_contact(way * BACK_M, TOUCHDOWN_N, PROBING_SPEED_M_S, free_n)
    return False


def spots_to_try(way: Array, push_n: Array) -> list[Array]:
    """Shifts across a way, nearest first. Each ring starts on the side that the rim pushed the load to."""
    against_n = -push_n * np.copysign(1, push_n @ way)  # Arms differ in the sign of their force.
    aside_n = against_n - way * (against_n @ way)
    first = unit(aside_n) if np.linalg.norm(aside_n) > 1e-6 else perpendicular(way)
    return [
        radius_m * (np.cos(turn) * first + np.sin(turn) * np.cross(way, first))
        for radius_m, count in RINGS
        for turn in sorted(np.linspace(-np.pi, np.pi, count, endpoint=False), key=abs)
    ]


def _go_before(arm: ArmController, spot: Array, way: Array) -> None:
    """Back off, and go across to just before a spot."""
    offset = spot - way * BACK_M - arm.tcp_to_world()[:3, 3]
    arm.move_line(way * (offset @ way), LOWERING_SPEED_M_S)
    arm.move_line(offset - way * (offset @ way), LOWERING_SPEED_M_S)
