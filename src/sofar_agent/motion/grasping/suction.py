"""Suction grasps from a perceived cloud: patches that close the cup's whole lip, near the centre of mass."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import cKDTree

from sofar_agent.errors import InputError
from sofar_agent.motion.grasping.grasps import Grasp
from sofar_agent.motion.robots.hands import Hand, SuctionCup
from sofar_agent.spatial.clouds import at_most, local_axes, voxel_downsample
from sofar_agent.spatial.poses import UP, Array, make_pose, perpendicular, spin, unit
from sofar_agent.spatial.scene_graph import Body

CLOUD_VOXEL_M = 0.002
SEED_SPACING_M, SEED_COUNT = 0.007, 400
EDGE_M = 0.002
"""The surface must go on this far past the lip."""
SECTORS = 10
MAX_BEND_M = 0.005
"""What a lip can follow, between the highest and the lowest point under it."""
ROUGH_M = 0.0012
"""The departure from a smooth surface at which the score has fallen to a third."""
LEVER_M = 0.04
MAX_PATCHES, APART_M = 40, 0.012
ROLLS = 8
LEAN_RAD = np.radians(7)
"""A lip takes up this much, which lifts the wrist off the table when the cup comes from the side."""
LEAN_SCORE = 0.7


@dataclass(frozen=True, eq=False)
class Patch:
    center: Array
    normal: Array
    """Outwards."""
    seal: float
    """From 0 to 1."""


class SuctionGrasper:
    def propose(self, body: Body, hand: Hand) -> list[Grasp]:
        if not isinstance(hand, SuctionCup):
            raise InputError("The suction grasper needs a suction cup. Choose another with --grasper.")
        points, mass_center = voxel_downsample(body.points, CLOUD_VOXEL_M), body.center_of_mass
        seeds = at_most(voxel_downsample(points, SEED_SPACING_M), SEED_COUNT)
        normals = local_axes(points, seeds, 40)[:, :, 0]
        normals *= np.where(((seeds - body.shape.center) * normals).sum(axis=1) < 0, -1, 1)[:, None]
        # A thin floor, such as a plate's, lies below the hull's centre and is still taken from above.
        normals[normals[:, 2] < -0.7] *= -1
        scored = [
            (patch.seal / (1 + (_lever_m(patch, mass_center) / LEVER_M) ** 2), patch)
            for patch in find_patches(points, seeds, normals, hand.radius_m)
            if patch.normal[2] > -0.2
        ]
        return [grasp for score, patch in _distinct(scored) for grasp in _around(patch, score, hand)]


def find_patches(points: Array, seeds: Array, normals: Array, radius_m: float) -> list[Patch]:
    """Those of the seeds, with their rough outward normals, at which a cup would seal."""
    nearby = cKDTree(points).query_ball_point(seeds, 1.25 * (radius_m + EDGE_M))
    patches = (
        _patch(points[near], seed, normal, radius_m)
        for seed, normal, near in zip(seeds, normals, nearby, strict=True)
    )
    return [patch for patch in patches if patch is not None]


def _patch(points: Array, seed: Array, normal: Array, radius_m: float) -> Patch | None:
    first = perpendicular(normal)
    axes = np.array([first, np.cross(normal, first), normal])
    local = (points - seed) @ axes.T / radius_m
    x, y, z = local[np.hypot(local[:, 0], local[:, 1]) < 1 + EDGE_M / radius_m].T
    sectors = ((np.arctan2(y, x) / (2 * np.pi) + 1) * SECTORS).astype(int) % SECTORS
    if len(np.unique(sectors[np.hypot(x, y) > 1 - EDGE_M / radius_m / 2])) < SECTORS:
        return None
    terms = np.column_stack([np.ones(len(x)), x, y, x * x, x * y, y * y])
    fit = np.linalg.lstsq(terms, z, rcond=None)[0]
    rough_m = radius_m * float(np.quantile(np.abs(terms @ fit - z), 0.95))
    heights_m = radius_m * np.append(np.linalg.eigvalsh([[fit[3], fit[4] / 2], [fit[4] / 2, fit[5]]]), 0)
    bend_m = float(np.ptp(heights_m))
    if bend_m > MAX_BEND_M or rough_m > 2 * ROUGH_M:
        return None
    # In a hollow the cup stops at the rim, and on a dome it goes a little past the top to reach it.
    center = seed + normal * (fit[0] * radius_m + heights_m.max() + heights_m.min() / 3)
    seal = np.exp(-((rough_m / ROUGH_M) ** 2)) * (1 - 0.5 * (bend_m / MAX_BEND_M) ** 2)
    return Patch(center, unit(np.array([-fit[1], -fit[2], 1]) @ axes), float(seal))


def _lever_m(patch: Patch, mass_center: Array) -> float:
    """The weight's arm about the cup as it lifts, and some of what it may become once turned."""
    offset = patch.center - mass_center
    return float(np.linalg.norm(offset[:2]) + 0.3 * abs(offset[2]))


def _distinct(scored: list[tuple[float, Patch]]) -> list[tuple[float, Patch]]:
    kept: list[tuple[float, Patch]] = []
    for score, patch in sorted(scored, key=lambda pair: -pair[0]):
        if score < 0.02 or len(kept) == MAX_PATCHES:
            break
        # The rest lie wider apart, so that other faces get their turn.
        apart_m = APART_M if len(kept) < MAX_PATCHES / 3 else 1.6 * APART_M
        if all(np.linalg.norm(patch.center - other.center) > apart_m for _, other in kept):
            kept.append((score, patch))
    return kept


def _around(patch: Patch, score: float, cup: SuctionCup) -> list[Grasp]:
    """At each roll, straight on and leaning towards the camera's side, which is then away from the table."""
    level = np.cross(UP, patch.normal)
    first = unit(level) if np.linalg.norm(level) > 0.1 else perpendicular(patch.normal)
    straight = np.column_stack([first, np.cross(first, patch.normal), -patch.normal])
    return [
        Grasp(
            make_pose(straight @ spin(UP, roll) @ spin((0, 1, 0), -lean), patch.center),
            score * share,
            cup.rest,
            cup.closed,
        )
        for roll in np.linspace(0, 2 * np.pi, ROLLS, endpoint=False)
        for lean, share in ((0.0, 1.0), (LEAN_RAD, LEAN_SCORE))
    ]
