"""Collision-free routes over the floor for a base, by OMPL's RRT-Connect in SE(2)."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from math import cos, sin
from typing import Any

import numpy as np
from ompl import base, geometric, util
from scipy.spatial import cKDTree

from sofar_agent.spatial.poses import Array
from sofar_agent.spatial.stances import along, apart, bearing, heading

DISCS_M, DISC_RADIUS_M = (-0.22, 0.0, 0.22), 0.21
"""Three discs along the body cover a GO2's 0.70 by 0.31 m."""
TURNING_RADIUS_M = DISCS_M[-1] + DISC_RADIUS_M
MARGINS_M = (0.3, 0.12)
"""With the first there is room to turn anywhere, so the robot can always face the way that it goes."""
REGAINED = 0.4
"""Near a tight end of a route the margin is less, and comes back by this much a metre."""
STEP_M, STEP_RAD = 0.04, 0.08
MAX_CHECKS = (5_000, 15_000)
"""Each search is bounded by work rather than time, so that a slow machine finds the same routes."""
SIDESTEP_M = 0.3


@dataclass(frozen=True, eq=False)
class FloorSpace:
    obstacles: cKDTree
    lower_m: Array
    upper_m: Array
    """With `lower_m`, the corners of the rectangle that the base's middle stays in."""

    def contains(self, places: Array) -> Array:
        return np.all((places[..., :2] >= self.lower_m) & (places[..., :2] <= self.upper_m), axis=-1)

    def clearance(self, stances: Array) -> Array:
        """The gap between the body and the nearest obstacle, at each of (N, 3)."""
        discs = stances[:, None, :2] + heading(stances[:, 2])[:, None] * np.array(DISCS_M)[:, None]
        return self.obstacles.query(discs)[0].min(axis=1) - DISC_RADIUS_M


def find_route(space: FloorSpace, start: Array, goal: Array) -> Array | None:
    """Stances to pass through in straight lines, or None. What was never seen counts as free."""
    ends = np.array([start, goal])
    room_m = space.clearance(ends)
    if room_m[1] <= 0 or not space.contains(goal):
        return None

    def is_clear(corners: Array, margin_m: float) -> bool:
        stances = along(corners, STEP_M, STEP_RAD)
        gaps = np.linalg.norm(stances[:, None, :2] - ends[:, :2], axis=-1)
        needed = np.minimum(margin_m, (room_m - 0.01 + REGAINED * gaps).min(axis=1))
        return bool(np.all(space.clearance(stances) >= needed))

    if apart(start, goal)[0] <= SIDESTEP_M and is_clear(ends, MARGINS_M[-1]):
        return ends
    for margin_m, checks in zip(MARGINS_M, MAX_CHECKS, strict=True):
        corners = ends if is_clear(ends, margin_m) else _search(space, ends, room_m, margin_m, checks)
        if corners is not None:
            return _facing_forward(corners, lambda some: is_clear(some, MARGINS_M[-1]))
    return None


def route_length_m(route: Array) -> float:
    return float(np.linalg.norm(np.diff(route[:, :2], axis=0), axis=1).sum())


def _facing_forward(corners: Array, is_clear: Callable[[Array], bool]) -> Array:
    """The camera looks ahead. So on each leg that has the room, turn first and then walk."""
    route = [corners[0]]
    for start, end in pairwise(corners):
        yaw = bearing(end - start)
        forward = np.array([route[-1], (*start[:2], yaw), (*end[:2], yaw), end])
        if apart(start, end)[0] > SIDESTEP_M and is_clear(forward):
            route += list(forward[1:3])
        else:
            route += [start, end]
    route.append(corners[-1])
    return np.array([route[0], *(b for a, b in pairwise(route) if max(apart(a, b)) > 1e-6)])


def _search(space: FloorSpace, ends: Array, room_m: Array, margin_m: float, most: int) -> Array | None:
    util.setLogLevel(util.LOG_NONE)
    util.RNG.setSeed(1)
    tight, checks = [(x, y, gap - 0.01) for (x, y, _), gap in zip(ends.tolist(), room_m, strict=True)], 0

    def is_free(state: Any) -> bool:
        nonlocal checks
        checks += 1
        x, y, yaw = state.getX(), state.getY(), state.getYaw()
        needed = min(margin_m, *(gap + REGAINED * abs(complex(x - a, y - b)) for a, b, gap in tight))
        gaps = space.obstacles.query([(x + d * cos(yaw), y + d * sin(yaw)) for d in DISCS_M])[0]
        return bool(min(gaps.tolist()) - DISC_RADIUS_M >= needed)

    # Beyond all that is known there is nothing to go round. A base that starts outside its box may come in.
    known = np.vstack([ends[:, :2], space.obstacles.data])
    plane, bounds = base.SE2StateSpace(), base.RealVectorBounds(2)
    bounds.low = np.minimum(np.maximum(space.lower_m, known.min(axis=0) - 1), ends[0, :2]).tolist()
    bounds.high = np.maximum(np.minimum(space.upper_m, known.max(axis=0) + 1), ends[0, :2]).tolist()
    plane.setBounds(bounds)
    setup = geometric.SimpleSetup(plane)
    setup.setStateValidityChecker(is_free)
    information = setup.getSpaceInformation()
    information.setStateValidityCheckingResolution(
        2 * STEP_M / np.hypot(*np.subtract(bounds.high, bounds.low))
    )
    states = [plane.allocState(), plane.allocState()]
    for state, (x, y, yaw) in zip(states, ends.tolist(), strict=True):
        state.setXY(x, y)
        state.setYaw(yaw)
        plane.enforceBounds(state)
    setup.setStartAndGoalStates(*states)
    planner = geometric.RRTConnect(information)
    planner.setRange(1.2)
    setup.setPlanner(planner)
    setup.solve(base.PlannerTerminationCondition(lambda: checks > most))
    if not setup.haveExactSolutionPath():
        return None
    path, simplifier = setup.getSolutionPath(), geometric.PathSimplifier(information)
    simplifier.reduceVertices(path)
    simplifier.partialShortcutPath(path, 20, 10)
    simplifier.reduceVertices(path, 30, 15, 1.0)
    return np.array([(state.getX(), state.getY(), state.getYaw()) for state in path.getStates()])
