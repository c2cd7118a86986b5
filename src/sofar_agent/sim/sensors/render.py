"""Colour and depth by ray casting, which needs no display, GPU or system library."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import combinations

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
    rays = _rays(intrinsics)
    for prop, prop_to_world in props:
        camera_to_prop = invert(prop_to_world) @ camera_to_world
        window = _window(transform(invert(camera_to_prop), prop.corners), intrinsics)
        if window is None:
            continue
        local = rays[window].reshape(-1, 3) @ camera_to_prop[:3, :3].T.astype(np.float32)
        lengths, faces, weights = prop.cast(camera_to_prop[:3, 3], local)
        mask = lengths.reshape(depth[window].shape) < depth[window]
        nearer = np.flatnonzero(mask)
        paint, normals = prop.look(faces[nearer], weights.take(nearer, axis=0))
        local = local.take(nearer, axis=0)
        facing = -np.einsum("ij,ij->i", normals, local) / np.sqrt(np.einsum("ij,ij->i", local, local))
        # Either side of a face may be its front in a user's mesh.
        lit = np.sign(facing) * (normals @ (prop_to_world[:3, :3].T @ KEY_LIGHT))
        shade = AMBIENT + KEY * np.clip(lit, 0, 1) + HEADLIGHT * np.abs(facing)
        color[window][mask] = np.clip(paint * shade[:, None], 0, 255)
        depth[window][mask] = lengths[nearer]


@lru_cache(maxsize=6)
def _rays(intrinsics: Intrinsics) -> Array:
    return intrinsics.rays(*np.meshgrid(np.arange(intrinsics.width), np.arange(intrinsics.height))).astype(
        np.float32
    )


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
    return np.vstack([wood().reshape(-1, 3), np.uint8([ROOM_COLOUR])])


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
