"""How an object has slid and turned on its support, from its outline before and after."""

import numpy as np

from sofar_agent.spatial.clouds import at_most
from sofar_agent.spatial.poses import UP, Array, make_pose, spin
from sofar_agent.spatial.shapes import COMPASS

TURNS_RAD = np.radians(np.arange(-60, 61, 1.5))
STRAY_SHARE = 0.003
TURN_COST_M = 0.002
"""For each radian, so that an outline that shows no heading is taken not to have turned."""


def slide_between(before: Array, after: Array) -> Array:
    """The level 4x4 change that best lays the outline of some (N, 3) points on that of others."""
    center = before.mean(axis=0)
    old, new = at_most(before - center, 1500)[:, :2], at_most(after - center, 1500)[:, :2]
    seen_m, best = _reaches_m(new), (np.inf, np.eye(4))
    for turn_rad in TURNS_RAD:
        rotation = spin(UP, turn_rad)
        misses_m = seen_m - _reaches_m(old @ rotation[:2, :2].T)
        shift = 2 * misses_m @ COMPASS / len(COMPASS)
        misses_m -= COMPASS @ shift
        # Noise swells an outline all round, which is no sign of a turn.
        cost_m = np.abs(misses_m - np.median(misses_m)).mean() + TURN_COST_M * abs(turn_rad)
        if cost_m < best[0]:
            best = (cost_m, make_pose(rotation, center + np.append(shift, 0) - rotation @ center))
    return best[1]


def _reaches_m(points_xy: Array) -> Array:
    return np.quantile(points_xy @ COMPASS.T, 1 - STRAY_SHARE, axis=0)
