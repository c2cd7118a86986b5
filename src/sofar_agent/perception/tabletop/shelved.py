"""Telling what stands in a bay from the furniture, which it touches and so joins in depth."""

import numpy as np

from sofar_agent.perception.tabletop.foreground import Cloud
from sofar_agent.perception.tabletop.proposals import FLOATING_M, FRAGMENT_REACH_M, LINK_M, MIN_POINTS
from sofar_agent.spatial.clouds import at_most, clusters, distances
from sofar_agent.spatial.hooks import find_pegs
from sofar_agent.spatial.interiors import BOARD_M
from sofar_agent.spatial.poses import Array
from sofar_agent.spatial.scene_graph import Body
from sofar_agent.spatial.shapes import Shape
from sofar_agent.spatial.supports import Bay

OFF_FLOOR_M, OFF_WALL_M, OFF_CEILING_M = 0.006, 0.004, 0.012
OVERHANG_M = 0.03
"""How far a thing may stick out of its bay."""
MIN_HEIGHT_M = 0.012
MIN_RACK_HEIGHT_M, SHARED_M = 0.2, 0.005
WALL_SHARE = 0.9
"""What spans this much of a floor both ways is its walls."""
FOOT_M, INSET_M = 0.004, 0.015
MIN_BOARD_M2, BOARD_SHARE, MIN_BOARD_HEIGHT_M = 0.025, 0.5, 0.09


def is_loose(points: Array, bay: Bay) -> Array:
    """Which points lie in a bay, clear of its floor, walls and ceiling."""
    is_clear = (points[:, 2] > bay.low[2] + OFF_FLOOR_M) & (points[:, 2] < bay.ceiling_z_m - OFF_CEILING_M)
    return is_clear & (bay.wall_margins(points) > OFF_WALL_M) & (bay.margins(points) > -OVERHANG_M)


def is_furniture(cloud: Cloud, table_z_m: float) -> bool:
    """Whether a cluster has pegs, or a raised board that covers much of it. An outline would cut it up."""
    body = Body("", cloud.points, Shape.of(at_most(cloud.points, 3000)))
    if body.shape.top > table_z_m + MIN_RACK_HEIGHT_M and find_pegs(body):
        return True
    if not body.may_have_bays:
        return False
    least_m2 = max(MIN_BOARD_M2, BOARD_SHARE * body.shape.footprint_m2)
    boards = [one.outline for one in body.supports if one.z_m > table_z_m + MIN_BOARD_HEIGHT_M]
    return any(board is not None and board.footprint_m2 > least_m2 for board in boards)


def unloaded(cloud: Cloud, body: Body) -> tuple[Cloud, list[Cloud]]:
    """The furniture alone, and each thing in its bays or on its top."""
    things = []
    for bay in [*body.bays, *_over_top(body)]:
        loose = np.flatnonzero(is_loose(cloud.points, bay))
        pieces = [loose[group] for group in clusters(cloud.points[loose], 1.5 * LINK_M)]
        taken = np.zeros(len(cloud), bool)
        for piece in _joined(
            [piece for piece in pieces if _is_thing(cloud.points[piece], bay)], cloud.points, bay
        ):
            own = _with_foot(cloud.points, piece, bay) & ~taken
            things.append(cloud[own])
            taken |= own
        cloud = cloud[~taken] if taken.any() else cloud
    return cloud, things


def are_halves(one: Shape, other: Shape) -> bool:
    """Whether two shapes reach further into each other than two things that touch could."""
    is_level = min(one.top, other.top) - max(one.bottom, other.bottom) > MIN_HEIGHT_M
    return bool(is_level and one.gap(other) < -SHARED_M)


def _over_top(body: Body) -> list[Bay]:
    """The space over the board that roofs the highest bay, as far as that bay reaches."""
    if not body.bays:
        return []
    bay = body.bays[0]
    low, high = np.append(bay.low[:2], bay.ceiling_z_m + BOARD_M), np.append(bay.high[:2], body.shape.top + 1)
    return [Bay(bay.axes, low, high, (*bay.axes[:2], *-bay.axes[:2]))]


def _is_thing(points: Array, bay: Bay) -> bool:
    """A divider reaches the ceiling, a ledge lies along an edge, and a ripple has no height."""
    top_z_m = points[:, 2].max()
    is_within = bay.margins(np.append(points[:, :2].mean(axis=0), bay.center[2])) > INSET_M
    is_low = top_z_m < bay.ceiling_z_m - OFF_CEILING_M - OFF_WALL_M
    is_within &= np.any(np.ptp(points @ bay.axes[:2].T, axis=0) < WALL_SHARE * (bay.high - bay.low)[:2])
    return bool(len(points) > 2 * MIN_POINTS and is_within and is_low and top_z_m > bay.low[2] + MIN_HEIGHT_M)


def _joined(pieces: list[Array], points: Array, bay: Bay) -> list[Array]:
    """A piece with no foot, such as the far wall of a cup, is part of one that stands by it."""
    wholes: list[Array] = []
    for piece in sorted(pieces, key=lambda piece: float(points[piece, 2].min())):
        floats = points[piece, 2].min() > bay.low[2] + FLOATING_M
        gaps_m = [distances(points[piece], points[whole]).min() for whole in wholes]
        if floats and gaps_m and min(gaps_m) < 2 * FRAGMENT_REACH_M:
            wholes[int(np.argmin(gaps_m))] = np.concatenate([wholes[int(np.argmin(gaps_m))], piece])
        else:
            wholes.append(piece)
    return wholes


def _with_foot(points: Array, piece: Array, bay: Bay) -> Array:
    """A mask of a thing's points, with those under it that were too near the floor to tell."""
    own = np.zeros(len(points), bool)
    heights_m = points[:, 2] - bay.low[2]
    low = np.flatnonzero((heights_m > OFF_FLOOR_M / 3) & (heights_m <= OFF_FLOOR_M))
    own[low] = distances(points[low, :2], points[piece, :2], FOOT_M) < FOOT_M
    own[piece] = True
    return own
