"""The simulated GO2: a base in a room, with the paper's head camera and a LiDAR under its chin."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from sofar_agent.errors import InputError, unknown_name
from sofar_agent.hardware.ports import Robot
from sofar_agent.sim.object_model import ObjectModel
from sofar_agent.sim.room import CEILING_M, Room, Walls
from sofar_agent.sim.scenes import SceneObject
from sofar_agent.sim.sensors.cameras import spoil
from sofar_agent.sim.sensors.props import Prop
from sofar_agent.sim.sensors.render import draw
from sofar_agent.sim.sensors.stereo import STEREO, StereoCamera, seeded
from sofar_agent.spatial.camera import Frame, Intrinsics
from sofar_agent.spatial.poses import Array, invert, look_at, transform
from sofar_agent.spatial.scene_graph import Workspace
from sofar_agent.spatial.stances import heading, pose_of

SENSORS = ("head", "lidar")
WORKSPACE = Workspace((-8, 8), (-8, 8), height_m=2.0)
HEAD_LENS = Intrinsics(640, 480, 320, 320, 319.5, 239.5)
"""90 degrees across."""
HEAD_TO_BASE = look_at((0.33, 0, 0.42), (1, 0, 0.42))
DEPTH_RANGE_M = (0.2, 6.0)
LIDAR_PLACE = np.array([0.29, 0, 0.27])
LIDAR_RAYS, LIDAR_RANGE_M, LIDAR_NOISE_M = 1500, 8.0, 0.01
LIDAR_AZIMUTH_RAD, LIDAR_ELEVATION_RAD = np.radians([-150, 150]), np.radians([-20, 6])
"""The body hides what is behind. Steeper beams, which meet only the floor, are left out."""
SURFACE_COLOURS = np.array([(206, 204, 196), (188, 190, 186), (150, 132, 112), (232, 232, 228)])
"""Two pairs of walls, the floor and the ceiling."""
FLOOR, PLANK_M, PLANK_SHADES = 2, 0.16, np.array([1, 0.95, 1.04, 0.97, 1.02])


def simulated_go2(
    objects: Sequence[SceneObject],
    walls: Walls | None = None,
    *,
    sensors: Sequence[str] = SENSORS,
    depth_noise: float = 0.0,
    stereo: bool = False,
    seed: int = 0,
) -> Robot:
    for name in set(sensors) - set(SENSORS):
        raise InputError(unknown_name("sensor of go2", name, SENSORS))
    if "head" not in sensors:
        raise InputError("go2 finds things with its camera. Give --cameras head, or head,lidar.")
    objects = [_shut(item) for item in objects]
    room = Room(objects, walls or Walls.around(objects), seed)
    return Robot(
        "go2",
        {
            "head": HeadCamera(
                room, depth_noise, StereoCamera(STEREO, seeded(seed, "head")) if stereo else None
            )
        },
        room,
        WORKSPACE,
        base=room,
        lidar=ChinLidar(room) if "lidar" in sensors else None,
        simulation=room,
    )


class HeadCamera:
    camera_to_tcp = None

    def __init__(self, room: Room, noise: float, stereo: StereoCamera | None) -> None:
        self._room, self._noise, self._stereo = room, noise, stereo

    def capture(self, width: int | None = None) -> Frame:
        """It is drawn from the true pose, and carries the pose that the odometry gives."""
        room, lens = self._room, HEAD_LENS.resized(min(width or HEAD_LENS.width, HEAD_LENS.width))
        eye = pose_of(room.stance) @ HEAD_TO_BASE
        color, depth = _backdrop(room.walls, lens, eye)
        draw(_posed(room), lens, eye, color, depth)
        depth[(depth < DEPTH_RANGE_M[0]) | (depth > DEPTH_RANGE_M[1])] = 0
        believed = room.base_to_world() @ HEAD_TO_BASE
        if self._stereo is not None:
            nowhere = np.zeros(depth.shape, bool)
            depth, believed = (
                self._stereo.measure(depth, nowhere, nowhere),
                believed @ self._stereo.pose_error,
            )
        if self._noise > 0:
            depth = spoil(depth, self._noise, room.rng)
        return Frame("head", color, depth, lens, believed)


class ChinLidar:
    def __init__(self, room: Room) -> None:
        self._room = room

    def scan(self) -> Array:
        """No two sweeps take the same directions."""
        room, rng = self._room, self._room.rng
        azimuths, elevations = (
            rng.uniform(low, high, LIDAR_RAYS) for low, high in (LIDAR_AZIMUTH_RAD, LIDAR_ELEVATION_RAD)
        )
        beams = np.column_stack([heading(azimuths) * np.cos(elevations)[:, None], np.sin(elevations)])

        def seen_from(frame_to_world: Array) -> tuple[Array, Array]:
            base_to_frame = invert(frame_to_world) @ pose_of(room.stance)
            return transform(base_to_frame, LIDAR_PLACE), (beams @ base_to_frame[:3, :3].T).astype(np.float32)

        origin, rays = seen_from(room.walls.room_to_world)
        ranges = _to_surfaces(room.walls, origin, rays.T).min(axis=0)
        for prop, prop_to_world in _posed(room):
            ranges = np.minimum(ranges, prop.cast(*seen_from(prop_to_world))[0])
        points = LIDAR_PLACE + beams * (ranges + rng.normal(0, LIDAR_NOISE_M, LIDAR_RAYS))[:, None]
        return transform(room.base_to_world(), points[ranges < LIDAR_RANGE_M])


def _shut(item: SceneObject) -> SceneObject:
    """Nothing in a room moves, so a cabinet's drawers and doors become one with it."""
    model = item.model
    if any(item.opened.values()):
        raise InputError(f"In go2's room every drawer and door is shut. Leave `open` out of {item.id!r}.")
    surfaces = (*model.surfaces, *(surface for part in model.parts for surface in part.surfaces))
    pieces = (*model.pieces, *(piece for part in model.parts for piece in part.pieces))
    return replace(item, model=replace(model, surfaces=surfaces, pieces=pieces, parts=()))


def _posed(room: Room) -> list[tuple[Prop, Array]]:
    return [(prop, item.mesh_to_world) for item in room.objects for prop in _props(item.model)]


@lru_cache(maxsize=64)
def _props(model: ObjectModel) -> list[Prop]:
    return [Prop(surface) for surface in model.surfaces]


def _to_surfaces(walls: Walls, origin: Array, rays: Array) -> Array:
    """(3, ...): how many lengths each of the rays (3, ...) goes to the room's bounds along each axis."""
    low, high = (np.append(sign * walls.half_m, z) - origin for sign, z in ((-1, 0), (1, CEILING_M)))
    reach = [
        np.where(ray > 0, np.float32(high[axis]), np.float32(-low[axis])) for axis, ray in enumerate(rays)
    ]
    return np.array(reach) / np.maximum(np.abs(rays), np.float32(1e-9))


def _backdrop(walls: Walls, lens: Intrinsics, camera_to_world: Array) -> tuple[Array, Array]:
    """The colour and depth of the empty room."""
    eye = (invert(walls.room_to_world) @ camera_to_world).astype(np.float32)
    across = ((np.arange(lens.width) - lens.cx) / lens.fx).astype(np.float32)
    down = ((np.arange(lens.height) - lens.cy) / lens.fy).astype(np.float32)[:, None]
    rays = np.array([row[0] * across + (row[1] * down + row[2]) for row in eye[:3]])
    to_x, to_y, to_z = _to_surfaces(walls, eye[:3, 3], rays)
    depth = np.minimum(np.minimum(to_x, to_y), to_z)
    surface = np.where(depth == to_z, FLOOR + (rays[2] > 0), depth == to_y)
    plank = np.floor((eye[1, 3] + depth * rays[1]) / PLANK_M).astype(int) % len(PLANK_SHADES)
    palette = (SURFACE_COLOURS[:, None] * PLANK_SHADES[:, None]).astype(np.uint8).reshape(-1, 3)
    return palette.take(surface * len(PLANK_SHADES) + plank * (surface == FLOOR), axis=0), depth
