"""Simulated RGB-D cameras, with optional noise and holes like a stereo sensor's."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.ndimage import zoom

from sofar_agent.hardware.sim.physics import World
from sofar_agent.hardware.sim.props import Prop
from sofar_agent.hardware.sim.render import render
from sofar_agent.spatial.camera import Frame, Intrinsics
from sofar_agent.spatial.poses import Array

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
            depth = _spoil(depth, self.noise, self.rng)
        return Frame(self.name, color, depth, intrinsics, camera_to_world)


def _spoil(depth: Array, level: float, rng: np.random.Generator) -> Array:
    height, width = depth.shape
    noisy = depth + rng.standard_normal(depth.shape, np.float32) * level * NOISE_AT_1_M * depth**2
    patches = rng.random((height // HOLE_PX + 1, width // HOLE_PX + 1)) < HOLE_SHARE * min(level, 3)
    edges = np.hypot(*np.gradient(depth)) > EDGE_STEP_M / 2
    noisy[zoom(patches, HOLE_PX, order=0)[:height, :width] | (edges & (rng.random(depth.shape) < 0.5))] = 0
    return noisy
