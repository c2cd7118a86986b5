"""Simulated RGB-D cameras, with optional noise and holes like a stereo sensor's."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import zoom

from sofar_agent.errors import InputError, unknown_name
from sofar_agent.sim.physics import World
from sofar_agent.sim.sensors.props import Prop
from sofar_agent.sim.sensors.render import render
from sofar_agent.spatial.camera import Frame, Intrinsics
from sofar_agent.spatial.poses import Array, look_at

FIXED_CAMERAS = {
    "front": look_at((1.22, 0, 0.68), (0.47, 0, 0.04)),
    "side": look_at((0.5, 0.85, 0.68), (0.5, 0.02, 0.02)),
}
FIXED_LENS = Intrinsics.from_field_of_view(1280, 960, np.radians(50))
WRIST_LENS = Intrinsics.from_field_of_view(640, 480, np.radians(62))
DEFAULT_CAMERAS = ("front", "wrist")
NOISE_AT_1_M = 0.002
"""At a noise level of 1. It grows with the square of the distance."""
MIN_RANGE_M = 0.04
HOLE_SHARE = 0.03
HOLE_PX = 8
EDGE_STEP_M = 0.02


@dataclass(frozen=True, eq=False)
class SimCamera:
    name: str
    world: World
    props: Sequence[tuple[Prop, int]]
    """Each with the body that carries it."""
    intrinsics: Intrinsics
    locate: Callable[[], Array]
    camera_to_tcp: Array | None
    noise: float
    rng: np.random.Generator

    def capture(self, width: int | None = None) -> Frame:
        intrinsics = self.intrinsics.resized(min(width or self.intrinsics.width, self.intrinsics.width))
        camera_to_world = self.locate()
        posed = [(prop, self.world.body_to_world(body)) for prop, body in self.props]
        color, depth = render(posed, intrinsics, camera_to_world)
        depth[depth < MIN_RANGE_M] = 0
        if self.noise > 0:
            depth = spoil(depth, self.noise, self.rng)
        return Frame(self.name, color, depth, intrinsics, camera_to_world)


def table_cameras(
    names: Sequence[str],
    world: World,
    links: Mapping[str, Prop],
    wrist: tuple[Array, Callable[[], Array]],
    noise: float,
    seed: int,
    *,
    fixed: Mapping[str, Array] = FIXED_CAMERAS,
    behind_wrist: Collection[str] = (),
) -> dict[str, SimCamera]:
    """`wrist` is that camera's `camera_to_tcp`, and where the tool is. It need not draw `behind_wrist`."""
    props = [(Prop(surface), body) for surface, body in world.surfaces]
    props += [(prop, world.model.body(link).id) for link, prop in links.items()]
    rng, (mount, tcp_to_world) = np.random.default_rng(seed), wrist

    def camera(name: str) -> SimCamera:
        if name in fixed:
            return SimCamera(name, world, props, FIXED_LENS, lambda: fixed[name], None, noise, rng)
        if name != "wrist":
            raise InputError(unknown_name("camera", name, (*fixed, "wrist")))
        seen = [(prop, body) for prop, body in props if world.model.body(body).name not in behind_wrist]
        return SimCamera(name, world, seen, WRIST_LENS, lambda: tcp_to_world() @ mount, mount, noise, rng)

    return {name: camera(name) for name in names}


def spoil(depth: Array, level: float, rng: np.random.Generator) -> Array:
    height, width = depth.shape
    noisy = depth + rng.standard_normal(depth.shape, np.float32) * level * NOISE_AT_1_M * depth**2
    patches = rng.random((height // HOLE_PX + 1, width // HOLE_PX + 1)) < HOLE_SHARE * min(level, 3)
    edges = np.hypot(*np.gradient(depth)) > EDGE_STEP_M / 2
    noisy[zoom(patches, HOLE_PX, order=0)[:height, :width] | (edges & (rng.random(depth.shape) < 0.5))] = 0
    return noisy
