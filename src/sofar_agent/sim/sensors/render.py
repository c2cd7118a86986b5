"""Colour and depth by ray casting, which needs no display, GPU or system library."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from sofar_agent.sim.physics import FLOOR_Z_M, TABLE_X_M, TABLE_Y_M
from sofar_agent.sim.sensors.props import Prop, wood
from sofar_agent.spatial.camera import Intrinsics
from sofar_agent.spatial.poses import Array, invert, transform, unit

NEAR_M, FAR_M = 0.02, 4.0
ROOM_COLOUR = (118, 124, 132)
KEY_LIGHT = unit((0.35, -0.3, 0.9)).astype(np.float32)
AMBIENT, KEY, HEADLIGHT = 0.42, 0.33, 0.35
_CORNER_PAIRS = np.array(list(combinations(range(8), 2)))
POSE_DECIMALS = 6


class Layer(NamedTuple):
    """The pixels that one prop would cover if nothing stood before it."""

    rows: Array
    columns: Array
    colors: Array
    depths: Array


_LAST_LAYERS: WeakKeyDictionary[Prop, dict[Intrinsics, tuple[bytes, Layer | None]]] = WeakKeyDictionary()
"""For each prop and lens: the poses of the prop and the camera when it was last drawn, and what showed."""


def render(
    props: Iterable[tuple[Prop, Array]], intrinsics: Intrinsics, camera_to_world: Array
) -> tuple[Array, Array]:
    """Colour (H, W, 3) and depth in metres with 0 for none, of props at their `prop_to_world` poses."""
    color, depth = (layer.copy() for layer in _room(intrinsics, camera_to_world.tobytes()))
    draw(props, intrinsics, camera_to_world, color, depth)
    depth[depth > FAR_M] = 0
    return color, depth


def draw(
    props: Iterable[tuple[Prop, Array]],
    intrinsics: Intrinsics,
    camera_to_world: Array,
    color: Array,
    depth: Array,
) -> None:
    """Paint props over a backdrop, in place."""
    for prop, prop_to_world in props:
        # Rounded, so that what only trembles is not drawn again.
        poses = (np.array([prop_to_world, camera_to_world]).round(POSE_DECIMALS) + 0.0).tobytes()
        last = _LAST_LAYERS.setdefault(prop, {})
        if intrinsics not in last or last[intrinsics][0] != poses:
            last[intrinsics] = poses, _layer(prop, intrinsics, *np.frombuffer(poses).reshape(2, 4, 4))
        if (layer := last[intrinsics][1]) is not None:
            is_nearer = layer.depths < depth[layer.rows, layer.columns]
            pixels = layer.rows[is_nearer], layer.columns[is_nearer]
            color[pixels], depth[pixels] = layer.colors[is_nearer], layer.depths[is_nearer]


def _layer(prop: Prop, intrinsics: Intrinsics, prop_to_world: Array, camera_to_world: Array) -> Layer | None:
    camera_to_prop = invert(prop_to_world) @ camera_to_world
    window = _window(transform(invert(camera_to_prop), prop.corners), intrinsics)
    if window is None:
        return None
    rays = _rays(intrinsics)[window].reshape(-1, 3) @ camera_to_prop[:3, :3].T.astype(np.float32)
    lengths, faces, weights = prop.cast(camera_to_prop[:3, 3], rays)
    hits = np.flatnonzero(faces >= 0).astype(np.int32)
    paint, normals = prop.look(faces[hits], weights.take(hits, axis=0))
    rays = rays.take(hits, axis=0)
    facing = -np.einsum("ij,ij->i", normals, rays) / np.sqrt(np.einsum("ij,ij->i", rays, rays))
    # Either side of a face may be its front in a user's mesh.
    lit = np.sign(facing) * (normals @ (prop_to_world[:3, :3].T @ KEY_LIGHT))
    shade = AMBIENT + KEY * np.clip(lit, 0, 1) + HEADLIGHT * np.abs(facing)
    rows, columns = np.divmod(hits, int(window[1].stop - window[1].start))
    colors = np.clip(paint * shade[:, None], 0, 255).astype(np.uint8)
    return Layer(rows + int(window[0].start), columns + int(window[1].start), colors, lengths[hits])


@lru_cache(maxsize=6)
def _rays(intrinsics: Intrinsics) -> Array:
    rays = np.ones((intrinsics.height, intrinsics.width, 3), np.float32)
    rays[..., 0] = (np.arange(intrinsics.width) - intrinsics.cx) / intrinsics.fx
    rays[..., 1] = (np.arange(intrinsics.height)[:, None] - intrinsics.cy) / intrinsics.fy
    return rays


@lru_cache(maxsize=6)
def _room(intrinsics: Intrinsics, pose_bytes: bytes) -> tuple[Array, Array]:
    """The table and floor, which a fixed camera need draw only once."""
    pose = np.frombuffer(pose_bytes).reshape(4, 4).astype(np.float32)
    # A ray is the sum of a part that its column gives and a part that its row gives.
    across, down = _rays(intrinsics)[0, :, 0], _rays(intrinsics)[:, :1, 1]
    x, y, z = (axis[0] * across + (axis[1] * down + axis[2]) for axis in pose[:3, :3])
    descent = np.maximum(-z, 1e-6)
    to_table = pose[2, 3] / descent
    u = (pose[0, 3] + to_table * x - TABLE_X_M[0]) / (TABLE_X_M[1] - TABLE_X_M[0])
    v = (pose[1, 3] + to_table * y - TABLE_Y_M[0]) / (TABLE_Y_M[1] - TABLE_Y_M[0])
    on_table, side = (u >= 0) & (u < 1) & (v >= 0) & (v < 1), len(wood())
    rows, columns = ((share.clip(0, 1) * (side - 1)).astype(np.int32) for share in (u, v))
    color = _palette().take(np.where(on_table, rows * side + columns, side**2), axis=0)
    return color, np.where(on_table, to_table, (pose[2, 3] - FLOOR_Z_M) / descent)


@lru_cache(maxsize=1)
def _palette() -> Array:
    """The colours of the table's grain, row after row, and last the room's."""
    return np.vstack([wood().reshape(-1, 3), np.array([ROOM_COLOUR], np.uint8)])


def _window(corners: Array, intrinsics: Intrinsics) -> tuple[slice, slice] | None:
    """The rows and columns that a box may cover, given its corners in the camera frame."""
    ahead = corners[:, 2] > NEAR_M
    if not ahead.any():
        return None
    crossing = _CORNER_PAIRS[ahead[_CORNER_PAIRS[:, 0]] != ahead[_CORNER_PAIRS[:, 1]]]
    first, second = corners[crossing[:, 0]], corners[crossing[:, 1]]
    cuts = first + (second - first) * (NEAR_M - first[:, 2:]) / (second[:, 2:] - first[:, 2:])
    pixels = intrinsics.pixels(np.concatenate([corners[ahead], cuts]))
    size = (intrinsics.width, intrinsics.height)
    low, high = (
        np.clip(pixels.min(axis=0), 0, size).astype(int),
        np.clip(pixels.max(axis=0) + 2, 0, size).astype(int),
    )
    return None if np.any(high <= low) else (slice(low[1], high[1]), slice(low[0], high[0]))
