"""Parallel-jaw grasps from a perceived cloud.

A pinch is a line along which the jaws close. It is judged by the outline that the pads would meet, which
needs no normals and so serves thin tools and rims as well as solid things. Each is tried from every side.
"""

from dataclasses import dataclass

import numpy as np

from sofar_agent.errors import InputError
from sofar_agent.motion.grasping.grasps import Grasp
from sofar_agent.motion.robots.hands import Hand, ParallelJaw
from sofar_agent.spatial.clouds import at_most, local_axes, voxel_downsample
from sofar_agent.spatial.poses import UP, Array, make_pose, perpendicular, unit
from sofar_agent.spatial.scene_graph import Body
from sofar_agent.spatial.shapes import COMPASS

CLOUD_VOXEL_M = 0.003
SEED_COUNT = 110
CLOSE_PINCHES, MAX_PINCHES = 36, 72
APPROACH_COUNT = 24
PAD_RADIUS_M = 0.011
CORE_RADIUS_M = 0.005
FINGER_GAP_M = 0.02
"""A gap this wide takes a finger, so what lies beyond it is not pinched."""
OVERHANG_M = 0.06
"""A level sheet this high may leave room for the hand beneath it."""
SPARE_WIDTH_M = 0.003
OPENING_SPARE_M = 0.026
NECK_SHARES, LEAST_NECK_M = (0.04, 0.08, 0.12, 0.16, 0.22, 0.78, 0.84, 0.88, 0.92, 0.96), 0.012
SLIP_SLOPE = 0.55
"""The slope of the surface under a pad at which the score has fallen to a third."""
LEVER_M = 0.045
"""The distance from the centre of mass at which the score has halved."""


@dataclass(frozen=True, eq=False)
class Pinch:
    center: Array
    axis: Array
    width_m: float
    score: float


class AntipodalGrasper:
    def propose(self, body: Body, hand: Hand) -> list[Grasp]:
        if not isinstance(hand, ParallelJaw):
            raise InputError("The antipodal grasper needs a parallel jaw. Choose another with --grasper.")
        return [grasp for pinch in find_pinches(body, hand.max_width_m) for grasp in _around(pinch, hand)]


def find_pinches(body: Body, max_width_m: float) -> list[Pinch]:
    """Distinct ones, best first."""
    points, mass_center = thinned_surface(body), body.center_of_mass
    lines = zip(*_closing_lines(body, points), strict=True)
    pinches = [_pinch(points, seed, axis, mass_center, max_width_m) for seed, axis in lines]
    return _distinct([pinch for pinch in pinches if pinch])


def neck_grasps(body: Body, hand: ParallelJaw) -> list[Grasp]:
    """Grasps across either end of its length, scored without their lever, for a swing on the support."""
    points, sides = thinned_surface(body), body.shape.box[0]
    along, pinches = points @ sides[0], []
    for share in NECK_SHARES:
        station_m = along.min() + share * np.ptp(along)
        section = body.points[np.abs(body.points @ sides[0] - station_m) < CORE_RADIUS_M] @ sides.T
        if len(section):
            seed = (section.min(axis=0) + section.max(axis=0)) / 2 @ sides
            axes = COMPASS[:24:4] @ sides[1:]
            pinches += [_pinch(points, seed, axis, seed, hand.max_width_m) for axis in axes]
    solid = [pinch for pinch in pinches if pinch and pinch.width_m > LEAST_NECK_M]
    return [grasp for pinch in _distinct(solid) for grasp in _around(pinch, hand)]


def thinned_surface(body: Body) -> Array:
    return at_most(voxel_downsample(body.surface, CLOUD_VOXEL_M), 5000)


def approaches_to(pinch: Pinch) -> Array:
    """Directions evenly round its line, but for those from below."""
    down = pinch.axis * pinch.axis[2] - UP
    first = unit(down) if np.linalg.norm(down) > 0.1 else perpendicular(pinch.axis)
    angles = np.linspace(0, 2 * np.pi, APPROACH_COUNT, endpoint=False)
    approaches = np.outer(np.cos(angles), first) + np.outer(np.sin(angles), np.cross(pinch.axis, first))
    return approaches[approaches[:, 2] < 0.05]


def _closing_lines(body: Body, points: Array) -> tuple[Array, Array]:
    """Points and directions: through the middle, across the surface, and across thin parts."""
    sides, size = body.shape.box
    level = np.column_stack([COMPASS[:24:2], np.zeros(12)])
    middles = body.center_of_mass + np.outer([0, -0.15, 0.15, -0.3, 0.3], sides[0] * size[0])
    high = np.append(body.center_of_mass[:2], max(body.shape.top - 0.02, body.center_of_mass[2]))
    through = [(middle, axis) for middle in (*middles, high) for axis in (*sides, *level)]

    seeds = at_most(voxel_downsample(body.points, 0.012), SEED_COUNT)
    normals, lengths = local_axes(points, seeds, 20)[:, :, 0], local_axes(points, seeds, 160)[:, :, 2]
    for seed, normal, length in zip(seeds, normals, lengths, strict=True):
        is_level = abs(normal[2]) > 0.85
        if not is_level or seed[2] > body.shape.bottom + OVERHANG_M:
            through.append((seed, normal))
        if is_level and abs(length[2]) < 0.7:
            through.append((seed, unit(np.cross(UP, length))))
    return np.array([seed for seed, _ in through]), np.array([axis for _, axis in through])


def _pinch(points: Array, seed: Array, axis: Array, mass_center: Array, max_width_m: float) -> Pinch | None:
    offsets = points - seed
    along = offsets @ axis
    radii = np.sqrt(np.maximum(np.einsum("ij,ij->i", offsets, offsets) - along**2, 0))
    under_pad = radii < PAD_RADIUS_M
    along, radii = along[under_pad], radii[under_pad]
    if len(along) < 8:
        return None
    if np.ptp(along) > max_width_m - SPARE_WIDTH_M:
        order = np.sort(along)
        cuts = order[1:][np.diff(order) > FINGER_GAP_M]
        runs = np.searchsorted(cuts, along, side="right")
        nearest = runs == runs[np.argmin(np.abs(along))]
        along, radii = along[nearest], radii[nearest]
    core, width = along[radii < CORE_RADIUS_M], float(np.ptp(along))
    if len(core) < 3 or width > max_width_m - SPARE_WIDTH_M:
        return None
    center = seed + axis * (along.max() + along.min()) / 2
    if width < 0.012 and len(along) > 25 and _is_solid_behind(points, center, axis):
        return None
    slope = max(along.max() - core.max(), core.min() - along.min()) / (PAD_RADIUS_M - CORE_RADIUS_M)
    touching = min((along > along.max() - 0.002).sum(), (along < along.min() + 0.002).sum())
    patch = min(1.0, touching * CLOUD_VOXEL_M**2 / (np.pi * PAD_RADIUS_M**2))
    lever = np.linalg.norm(center - mass_center)
    tight = 0.7 if width > max_width_m - 0.008 else 1.0
    score = np.exp(-((slope / SLIP_SLOPE) ** 2)) * (0.6 + 0.4 * patch) * tight / (1 + (lever / LEVER_M) ** 2)
    return Pinch(center, axis, width, float(score))


def _is_solid_behind(points: Array, center: Array, axis: Array) -> bool:
    """Whether a thin pinch is one face of a closed object: a wall has an edge within a finger's reach."""
    offsets = points - center
    sheet = offsets[(np.abs(offsets @ axis) < 0.012) & (np.linalg.norm(offsets, axis=1) < 0.04)]
    first = perpendicular(axis)
    reach = (sheet @ np.array([first, np.cross(axis, first)]).T @ COMPASS.T).max(axis=0)
    return bool(reach.min() > 0.03)


def _distinct(pinches: list[Pinch]) -> list[Pinch]:
    kept: list[Pinch] = []
    for pinch in sorted(pinches, key=lambda pinch: -pinch.score):
        if pinch.score < 0.03 or len(kept) == MAX_PINCHES:
            break
        # The rest must really differ, so that a neck or a wing gets its turn after the body's many pinches.
        like_axis, like_m = (0.975, 0.011) if len(kept) < CLOSE_PINCHES else (0.85, 0.025)
        if not any(
            abs(pinch.axis @ other.axis) > like_axis and np.abs(pinch.center - other.center).max() < like_m
            for other in kept
        ):
            kept.append(pinch)
    return kept


def _around(pinch: Pinch, hand: ParallelJaw) -> list[Grasp]:
    """The pinch from each side that is not below it, with the hand either way round."""
    approaches = approaches_to(pinch)
    ready = hand.opened(pinch.width_m + OPENING_SPARE_M)
    setback_m, aside = hand.setback_m(pinch.width_m), hand.aside_m(pinch.width_m) * pinch.axis
    return [
        Grasp(
            make_pose(
                np.column_stack([sign * x, sign * pinch.axis, z]), pinch.center + setback_m * z - sign * aside
            ),
            pinch.score,
            ready,
            hand.closed,
        )
        for x, z in zip(np.cross(pinch.axis, approaches), approaches, strict=True)
        for sign in (1, -1)
    ]
