"""Poses in which an object hangs by its loop from a peg, each with the way on to that peg."""

from collections.abc import Iterator
from itertools import product

import numpy as np
from scipy.spatial import cKDTree

from sofar_agent.errors import GoalError
from sofar_agent.motion.manipulation.passages import Passage
from sofar_agent.motion.manipulation.placement import Placement
from sofar_agent.spatial.clouds import at_most, voxel_downsample
from sofar_agent.spatial.hooks import Loop, Peg, find_loop, find_pegs
from sofar_agent.spatial.poses import UP, Array, make_pose, shifted, spin, transform, unit
from sofar_agent.spatial.scene_graph import Body, SceneGraph

SWINGS_RAD = np.radians([0, 20, -20, 40, -40, 60, -60, 80, -80])
"""How far from hanging straight down it may be let go."""
SWING_COST = 2.5
"""For each radian. What is let go aslant swings, and may jump off."""
LEAST_PLAY_M = 0.002
LEAST_ON_M, MOST_ON_M, STEP_M = 0.02, 0.05, 0.005
"""How far past the peg's tip the loop goes."""
GAP_M, NEIGHBOUR_GAP_M = 0.006, 0.015
OFF_M = np.arange(0.03, 0.16, 0.015)
"""How far from the tip the loop may have to be, for the object to be clear of the holder."""
TAKEN_M = 0.015


def hanging_placements(graph: SceneGraph, key: int, holder: int) -> list[Placement]:
    """Best first. Raises GoalError if there is none."""
    body, rack = graph.bodies[key], graph.bodies[holder]
    loop, pegs = find_loop(body), find_pegs(rack)
    if loop is None:
        raise GoalError(f"I see no handle or hole to hang the {body.label} by. Put it somewhere instead.")
    if not pegs:
        raise GoalError(f"I see no peg or hook standing out from the {rack.label}. Turn it towards the arm.")
    others = graph.others(key, holder).values()
    free = [peg for peg in pegs if all(peg.gaps(other.points).min() > TAKEN_M for other in others)]
    thin = [peg for peg in free if loop.radius_m > peg.radius_m + LEAST_PLAY_M]
    if not thin:
        cause = f"too thick for the {body.label}'s handle" if free else "taken"
        raise GoalError(f"Every peg that I see on the {rack.label} is {cause}. Choose another place.")
    placements = [placement for peg in thin for placement in _on_peg(graph, key, holder, loop, peg)]
    if not placements:
        raise GoalError(f"The {body.label} has no room to hang from the {rack.label}. Choose another place.")
    return sorted(placements, key=lambda placement: placement.cost)


def _on_peg(graph: SceneGraph, key: int, holder: int, loop: Loop, peg: Peg) -> Iterator[Placement]:
    body, rack = graph.bodies[key], graph.bodies[holder]
    frame = voxel_downsample(rack.points, 0.004)
    solid = cKDTree(frame[peg.gaps(frame) > peg.radius_m + GAP_M])
    outline, play_m = at_most(body.surface, 800), loop.radius_m - peg.radius_m
    for side, swing_rad in product((1, -1), SWINGS_RAD):
        at_tip = _threaded(body, loop, peg, side, swing_rad)
        on_m = _furthest_on(transform(at_tip, outline), solid, peg)
        off_m = next(
            (off for off in OFF_M if _is_clear(body.moved(shifted(at_tip, peg.axis * off)), rack)), None
        )
        change = shifted(at_tip, -peg.axis * on_m - UP * play_m)
        if on_m < LEAST_ON_M or off_m is None or not _has_room(graph, key, holder, change):
            continue
        passage = Passage(play_m, peg.axis * (on_m + off_m), spare_m=on_m - LEAST_ON_M)
        yield Placement(
            change, SWING_COST * abs(swing_rad) + (MOST_ON_M - on_m) / MOST_ON_M, holder, 0.0, passage
        )


def _threaded(body: Body, loop: Loop, peg: Peg, side: int, swing_rad: float) -> Array:
    """The change that puts the loop round the peg's tip, with the object below it but for a swing."""

    def axes(through: Array, upward: Array) -> Array:
        upward = unit(upward - through * (upward @ through))
        return np.column_stack([through, upward, np.cross(through, upward)])

    now = axes(side * loop.axis, loop.center - body.center_of_mass)
    turn = spin(peg.axis, swing_rad) @ axes(peg.axis, UP) @ now.T
    return make_pose(turn, peg.tip - turn @ loop.center)


def _furthest_on(outline: Array, solid: cKDTree, peg: Peg) -> float:
    """How far points at the tip can slide along a peg before they come near the rest of its holder."""
    steps_m = np.arange(0, min(MOST_ON_M, peg.length_m) + STEP_M / 2, STEP_M)
    for on_m in steps_m:
        if np.isfinite(solid.query(outline - peg.axis * on_m, distance_upper_bound=GAP_M)[0]).any():
            return float(on_m - STEP_M)
    return float(steps_m[-1])


def _is_clear(body: Body, rack: Body) -> bool:
    """Whether their hulls are apart, so that a path can be planned from there."""
    gaps_m = (rack.shape.outside(body.shape.vertices), body.shape.outside(rack.shape.vertices))
    return bool(min(gap_m.min() for gap_m in gaps_m) > NEIGHBOUR_GAP_M)


def _has_room(graph: SceneGraph, key: int, holder: int, change: Array) -> bool:
    shape = graph.bodies[key].shape.moved(change)
    others = [*(other.shape for other in graph.others(key, holder).values()), *graph.obstacles]
    is_aloft = shape.bottom > graph.level_under(holder).z_m + 2 * NEIGHBOUR_GAP_M
    return is_aloft and all(other.top < shape.bottom or shape.gap(other) > GAP_M for other in others)
