"""Taking a shallow dish by its rim, where the palm has no room to come in along the dish's wall.

The open fingers come down steeply, and the lower one scoops the rim up. As the rim rises, the hand gains the
room to turn into line with the wall, and only then closes. The dish's far side stays on the support.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, product

import numpy as np

from sofar_agent.motion.grasping.grasps import Grasp
from sofar_agent.motion.robots.hands import ParallelJaw, box_corners
from sofar_agent.spatial.poses import UP, Array, make_pose
from sofar_agent.spatial.scene_graph import Body

MIN_CAVITY_M, SHALLOW_RAD = 0.006, np.radians(45)
HALF_PAD_M, RIM_BAND_M, WALL_M = 0.01, 0.008, 0.025
DIPS_RAD = np.radians(np.arange(45, 76, 3))
"""How steeply the fingers may come down."""
DEPTHS_M = np.arange(0.022, 0.007, -0.002)
"""How far the fingertips may reach past the rim."""
OPENING_M = 0.045
SPARE_M, PRESS_M = 0.007, 0.005
"""The lower finger comes down this far from the rim, and is then pressed this far past it."""
SCOOP_RAD = np.radians(15)
"""How far the dish is tilted before the fingers close."""


@dataclass(frozen=True, eq=False)
class RimGrasp(Grasp):
    """Its own pose is where the open hand comes down."""

    hand: ParallelJaw
    inward: Array
    sign: int
    """Which way round the hand is."""
    rim: Array
    dip_rad: float
    slope_rad: float
    depth_m: float

    def pose_at(self, rim: Array, tilt_rad: float) -> Array:
        """The tool's pose once the dish has tilted this far, and its rim is there."""
        share = min(tilt_rad / SCOOP_RAD, 1.0)
        dip_rad = (1 - share) * self.dip_rad + share * self.slope_rad + tilt_rad * share
        is_open = tilt_rad < SCOOP_RAD + 1e-6
        width_m = self.hand.width_m(self.ready.joints) if is_open else 0.0
        pressed = rim + PRESS_M * self.inward * (1 + share)
        return _pose(self.hand, pressed, self.inward, self.sign, dip_rad, self.depth_m, width_m)


def rim_grasps(body: Body, hand: ParallelJaw, inward: Array, floor_z_m: float) -> list[RimGrasp]:
    """The deepest scoop that comes in along a level direction, with the hand either way round."""
    wall = _wall(body, inward) if body.cavity_depth() > MIN_CAVITY_M else None
    if wall is None or wall[1] > SHALLOW_RAD:
        return []
    (rim, slope_rad), ready = wall, hand.opened(OPENING_M)
    corners, width_m = box_corners(hand.boxes(ready)), hand.width_m(ready.joints)

    def scoops(sign: int) -> Iterator[RimGrasp]:
        for depth_m, dip_rad in product(DEPTHS_M, DIPS_RAD):
            pose = _pose(hand, rim - SPARE_M * inward, inward, sign, dip_rad, depth_m, width_m)
            if (corners @ pose[2, :3]).min() + pose[2, 3] > floor_z_m:
                score = float(depth_m / DEPTHS_M[0])
                yield RimGrasp(
                    pose, score, ready, hand.closed, hand, inward, sign, rim, dip_rad, slope_rad, depth_m
                )

    return [grasp for sign in (1, -1) for grasp in islice(scoops(sign), 1)]


def _pose(
    hand: ParallelJaw, rim: Array, inward: Array, sign: int, dip_rad: float, depth_m: float, width_m: float
) -> Array:
    """The tool's pose with the rim on the lower finger's pad, `depth_m` from its tip."""
    approach = np.cos(dip_rad) * inward - np.sin(dip_rad) * UP
    over = np.sin(dip_rad) * inward + np.cos(dip_rad) * UP
    tip_m = hand.boxes(hand.opened(width_m))[:, 1, 2].max()
    middle = rim + (depth_m - tip_m) * approach + (width_m / 2 - sign * hand.aside_m(width_m)) * over
    return make_pose(np.column_stack([np.cross(sign * over, approach), sign * over, approach]), middle)


def _wall(body: Body, inward: Array) -> tuple[Array, float] | None:
    """The rim's outermost point on the side that `inward` comes from, and the wall's slope there."""
    middle = body.mouth().center
    offsets = body.points - middle
    cut = body.points[(np.abs(offsets @ np.cross(UP, inward)) < HALF_PAD_M) & (offsets @ inward < 0)]
    rim = cut[cut[:, 2] > body.rim_z() - RIM_BAND_M]
    if len(rim) < 5:
        return None
    along_m = np.quantile((rim - middle) @ inward, 0.02)
    lip = rim[(rim - middle) @ inward < along_m + RIM_BAND_M / 2]
    edge = np.append((middle + along_m * inward)[:2], np.median(lip[:, 2]))
    wall = cut[np.linalg.norm(cut - edge, axis=1) < WALL_M]
    if len(wall) < 10:
        return None
    level, rise = np.linalg.eigh(np.cov([wall @ inward, wall[:, 2]]))[1][:, 1]
    return edge, float(np.arctan2(-rise * np.sign(level), abs(level)))
