"""Simulated cameras: ideal, with a stereo sensor's faults, or with no depth at all."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.ndimage import zoom

from sofar_agent.errors import InputError, unknown_name
from sofar_agent.hardware.ports import Camera
from sofar_agent.sim.physics import World
from sofar_agent.sim.sensors.props import Prop
from sofar_agent.sim.sensors.render import draw, render
from sofar_agent.sim.sensors.stereo import CLOSE_RANGE, STEREO, StereoCamera, seeded
from sofar_agent.sim.sensors.webcam import as_a_webcam_shows
from sofar_agent.spatial.camera import Frame, Intrinsics
from sofar_agent.spatial.poses import Array, look_at
from sofar_agent.spatial.sensor_model import EXACT, SensorModel

FIXED_CAMERAS = {
    "front": look_at((1.22, 0, 0.68), (0.47, 0, 0.04)),
    "side": look_at((0.5, 0.85, 0.68), (0.5, 0.02, 0.02)),
}
FIXED_LENS = Intrinsics.from_field_of_view(1280, 960, np.radians(50))
WRIST_LENS = Intrinsics.from_field_of_view(640, 480, np.radians(62))
DEFAULT_CAMERAS = ("front", "wrist")
NOISE_AT_1_M = 0.002
"""Of the extra noise that `depth_noise` adds, at a level of 1. It grows with the square of the distance."""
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
    """Its true pose."""
    mount: Array | None
    """Its true pose on the hand, if it is there."""
    noise: float
    rng: np.random.Generator
    stereo: StereoCamera | None = None
    has_depth: bool = True

    @property
    def sensor(self) -> SensorModel:
        """What an adapter would know of it, which is not how noisy it is."""
        if not self.has_depth:
            return replace(EXACT if self.stereo is None else SensorModel(), has_depth=False)
        return EXACT if self.stereo is None else SensorModel(min_range_m=self.stereo.model.min_range_m)

    @property
    def camera_to_tcp(self) -> Array | None:
        return (
            self.mount if self.mount is None or self.stereo is None else self.mount @ self.stereo.pose_error
        )

    def capture(self, width: int | None = None) -> Frame:
        intrinsics = self.intrinsics.resized(min(width or self.intrinsics.width, self.intrinsics.width))
        camera_to_world = self.locate()
        color, depth = render(self._posed(self.props), intrinsics, camera_to_world)
        depth[depth < MIN_RANGE_M] = 0
        if not self.has_depth:
            color, depth = as_a_webcam_shows(color, self.rng), np.zeros_like(depth)
        elif self.stereo is not None:
            glass, gloss = (self._showing(finish, depth, intrinsics) for finish in ("glass", "glossy"))
            depth = self.stereo.measure(depth, glass, gloss)
        if self.stereo is not None:
            camera_to_world = camera_to_world @ self.stereo.pose_error
        if self.noise > 0:
            depth = spoil(depth, self.noise, self.rng)
        return Frame(self.name, color, depth, intrinsics, camera_to_world, sensor=self.sensor)

    def _posed(self, props: Sequence[tuple[Prop, int]]) -> list[tuple[Prop, Array]]:
        return [(prop, self.world.body_to_world(body)) for prop, body in props]

    def _showing(self, finish: str, depth: Array, intrinsics: Intrinsics) -> Array:
        """The pixels that show an object with a finish."""
        bodies = [
            body
            for item, body in zip(self.world.objects, self.world.bodies, strict=True)
            if item.finish == finish
        ]
        if not bodies:
            return np.zeros(depth.shape, bool)
        own = np.full(depth.shape, np.inf, np.float32)
        props = self._posed([(prop, body) for prop, body in self.props if body in bodies])
        draw(props, intrinsics, self.locate(), np.zeros((*depth.shape, 3), np.uint8), own)
        return own < depth + 1e-4


def as_webcam(camera: Camera) -> SimCamera:
    """A simulated camera with its depth taken away. Its error of calibration stays."""
    assert isinstance(camera, SimCamera)
    return replace(camera, has_depth=False)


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
    stereo: bool = False,
) -> dict[str, SimCamera]:
    """`wrist` is that camera's `camera_to_tcp`, and where the tool is. It need not draw `behind_wrist`."""
    props = [(Prop(surface), body) for surface, body in world.surfaces]
    props += [(prop, world.model.body(link).id) for link, prop in links.items()]
    rng, (mount, tcp_to_world) = np.random.default_rng(seed), wrist

    def camera(name: str) -> SimCamera:
        faults = (
            StereoCamera(STEREO if name in fixed else CLOSE_RANGE, seeded(seed, name)) if stereo else None
        )
        if name in fixed:
            return SimCamera(name, world, props, FIXED_LENS, lambda: fixed[name], None, noise, rng, faults)
        if name != "wrist":
            raise InputError(unknown_name("camera", name, (*fixed, "wrist")))
        seen = [(prop, body) for prop, body in props if world.model.body(body).name not in behind_wrist]
        return SimCamera(
            name, world, seen, WRIST_LENS, lambda: tcp_to_world() @ mount, mount, noise, rng, faults
        )

    return {name: camera(name) for name in names}


def spoil(depth: Array, level: float, rng: np.random.Generator) -> Array:
    height, width = depth.shape
    noisy = depth + rng.standard_normal(depth.shape, np.float32) * level * NOISE_AT_1_M * depth**2
    patches = rng.random((height // HOLE_PX + 1, width // HOLE_PX + 1)) < HOLE_SHARE * min(level, 3)
    edges = np.hypot(*np.gradient(depth)) > EDGE_STEP_M / 2
    noisy[zoom(patches, HOLE_PX, order=0)[:height, :width] | (edges & (rng.random(depth.shape) < 0.5))] = 0
    return noisy
