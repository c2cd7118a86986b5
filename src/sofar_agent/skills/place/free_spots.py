"""Loose places, such as "the back left corner" and "away from the bowl", each as one free spot in reach."""

from itertools import islice

import numpy as np

from sofar_agent.errors import GoalError
from sofar_agent.skills.place.goal_spec import Region
from sofar_agent.skills.workcell import Workcell
from sofar_agent.spatial.goals import PositionGoal
from sofar_agent.spatial.poses import UP, Array, make_pose, spin, unit
from sofar_agent.spatial.scene_graph import SceneGraph

GRID_M = 0.02
FINGER_ROOM_M = 0.03
USUAL_SHIFT_M = 0.10
LEAST_SHIFT_SHARE = 0.5
"""Where the whole shift has no room, this much of it will do."""
REGION_FROM, REGION_AIM = 1 / 3, 0.75
"""Shares of the way from the workspace's middle to its edge: where a side begins, and the spot aimed for."""
HAND_OVER_M = 0.1
"""The hand must reach this far over the object's top, to come down on the spot."""
MAX_REACH_TRIES = 60


def in_region(cell: Workcell, key: int, region: Region) -> PositionGoal:
    """A spot on that side of the workspace, as the viewer sees it. "Edge" and "corner" are the nearest."""
    graph = cell.scene.graph_with_load()
    sides = _nearest_sides(graph, key, region) if region in ("edge", "corner") else region.split()
    spots, aim = _grid(graph), graph.workspace.center
    for side in sides:
        spots = spots[_share(graph, spots, side) >= REGION_FROM]
        aim = aim + graph.viewer.axis(side) * REGION_AIM * _half_extent_m(graph, side)
    name = " ".join(sides)
    words = f"in the {name} corner of the table" if sides[1:] else f"at the {name} of the table"
    return _best_spot(cell, key, spots, aim, words)


def shifted(
    cell: Workcell, key: int, references: tuple[int, ...], distance_m: float | None, *, is_away: bool
) -> PositionGoal:
    """A spot nearer to the reference, or farther from it. With none, that is the middle of the table."""
    graph = cell.scene.graph_with_load()
    other = graph.bodies[references[0]] if references else None
    start, anchor = graph.bodies[key].shape.center, other.shape.center if other else graph.workspace.center
    apart_m = float(np.linalg.norm((start - anchor)[:2]))
    name = f"the {other.label}" if other else "the middle of the table"
    if apart_m < GRID_M:
        raise GoalError(f"The {graph.bodies[key].label} is right at {name}. Say which way to move it.")
    gain_m = distance_m or USUAL_SHIFT_M
    if not is_away:
        room_m = float(graph.bodies[key].shape.gap(other.shape)) - FINGER_ROOM_M if other else apart_m
        if room_m < GRID_M:
            raise GoalError(f"The {graph.bodies[key].label} is next to {name} already. Name another place.")
        gain_m = min(gain_m, room_m)
    sign = 1 if is_away else -1
    aim = start + sign * gain_m * unit((start - anchor) * (1, 1, 0))
    spots = np.concatenate([aim[None], _grid(graph)])
    gains_m = sign * (np.linalg.norm((spots - anchor)[:, :2], axis=1) - apart_m)
    is_near_aim = np.linalg.norm((spots - aim)[:, :2], axis=1) <= gain_m
    words = f"{'further from' if is_away else 'closer to'} {name}"
    return _best_spot(cell, key, spots[is_near_aim & (gains_m >= LEAST_SHIFT_SHARE * gain_m)], aim, words)


def _grid(graph: SceneGraph) -> Array:
    xs, ys = np.meshgrid(np.arange(*graph.workspace.x_m, GRID_M), np.arange(*graph.workspace.y_m, GRID_M))
    return np.column_stack([xs.ravel(), ys.ravel(), np.full(xs.size, graph.main_support.z_m)])


def _half_extent_m(graph: SceneGraph, side: str) -> float:
    """How far it is from the workspace's middle to its edge on that side."""
    half_m = np.array([np.ptp(graph.workspace.x_m), np.ptp(graph.workspace.y_m)]) / 2
    return float(1 / np.max(np.abs(graph.viewer.axis(side)[:2]) / half_m))


def _share(graph: SceneGraph, points: Array, side: str) -> Array:
    return np.asarray(
        (points - graph.workspace.center) @ graph.viewer.axis(side) / _half_extent_m(graph, side)
    )


def _nearest_sides(graph: SceneGraph, key: int, region: Region) -> list[str]:
    def nearness(side: str) -> float:
        return float(_share(graph, graph.bodies[key].shape.center, side))

    sides = [max(pair, key=nearness) for pair in (("front", "back"), ("left", "right"))]
    return sides if region == "corner" else [max(sides, key=nearness)]


def _best_spot(cell: Workcell, key: int, spots: Array, aim: Array, words: str) -> PositionGoal:
    """The spot nearest to `aim` at which the object has room, and the arm can put it."""
    graph = cell.scene.graph_with_load()
    shape, z_m = graph.bodies[key].shape, graph.main_support.z_m
    spots = spots[graph.workspace.contains(spots, shape.level_radius + GRID_M)]
    spots = spots[graph.main_support.covers(spots) > shape.level_radius]
    for other in [*(body.shape for body in graph.others(key).values()), *graph.obstacles]:
        if len(spots) and shape.covers(other.center) < 0:  # What is on it or in it goes along.
            spots = spots[shape.gap(other, spots[:, :2]) > FINGER_ROOM_M]
    misses: list[Array] = []
    ranked = spots[np.argsort(np.linalg.norm((spots - aim)[:, :2], axis=1))]
    untried = (spot for spot in ranked if all(np.linalg.norm(spot - m) > 2 * GRID_M for m in misses))
    for spot in islice(untried, MAX_REACH_TRIES):
        hand = np.array([*spot[:2], z_m + shape.top - shape.bottom + HAND_OVER_M])
        if not cell.has_arm or _reaches_down(cell, hand):
            x, y = np.round(spot[:2], 3).tolist()
            return PositionGoal("xyz", xyz=(x, y, z_m), words=words)
        misses.append(spot)
    raise GoalError(
        f"I find no free spot in reach for the {graph.bodies[key].label} {words}. Name another place."
    )


def _reaches_down(cell: Workcell, point: Array) -> bool:
    """Whether the tool can be at a point, turned as it is at home but for the swing of the arm's base."""
    kinematics, home = cell.arm.kinematics, cell.arm.model.home
    at_home = kinematics.tcp_to_world(home)
    here, there = (np.arctan2(*(p - kinematics.base)[1::-1]) for p in (at_home[:3, 3], point))
    pose = make_pose(spin(UP, there - here) @ at_home[:3, :3], point)
    return any(True for _ in kinematics.solutions(pose, home, 1))
