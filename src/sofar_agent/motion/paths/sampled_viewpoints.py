"""Viewpoints for an arm with five joints, which cannot put its camera at a chosen pose."""

from functools import lru_cache

import numpy as np

from sofar_agent.motion.robots.kinematics import Kinematics
from sofar_agent.spatial.poses import UP, Array, invert, spin, unit
from sofar_agent.spatial.shapes import Shape

SAMPLES = 12_000
OFF_AXIS_RAD = np.radians(17)
"""The object's middle may be this far from the place in the picture that is aimed at."""
AWAY_FROM_TOOL_RAD = np.radians(9)
"""That place is this far from the middle, on the side where no fingers show."""
OFF_SIDE_RAD = np.radians(40)
ELEVATION_RAD = np.radians(45)
MIN_RADII, WHOLE_RADII, FARTHEST_M = 1.5, 3.0, 0.5
"""From this many of its radii, an object fits in the picture. A short arm may have to come nearer."""
TURN_COST = 0.15
MAX_CANDIDATES = 150


def postures_that_see(
    kinematics: Kinematics,
    camera_to_tcp: Array,
    shape: Shape,
    azimuth_rad: float | None,
    near: Array,
    min_range_m: float,
) -> Array:
    """(N, J), best first: postures that show a shape from about one side, or from above for None."""
    postures, tools = _samples(kinematics)
    cameras = tools @ camera_to_tcp
    offsets = cameras[:, :3, 3] - shape.center
    distances, outward = np.linalg.norm(offsets, axis=1), unit(offsets)
    wanted = (
        UP
        if azimuth_rad is None
        else spin(UP, azimuth_rad) @ (np.cos(ELEVATION_RAD), 0, np.sin(ELEVATION_RAD))
    )
    off_side = np.arccos(np.clip(outward @ wanted, -1, 1))
    aims = cameras[:, :3, :3] @ _clear_of_the_tool(camera_to_tcp)
    sees = np.einsum("ij,ij->i", -outward, aims) > np.cos(OFF_AXIS_RAD)
    sees &= (distances > max(MIN_RADII * shape.radius, min_range_m + shape.radius)) & (distances < FARTHEST_M)
    sees &= off_side < OFF_SIDE_RAD
    costs = off_side + TURN_COST * np.abs(postures - near).max(axis=1)
    costs += np.clip(WHOLE_RADII - distances / shape.radius, 0, None)
    return postures[sees][np.argsort(costs[sees])[:MAX_CANDIDATES]]


def _clear_of_the_tool(camera_to_tcp: Array) -> Array:
    """In the camera's frame: the direction to aim at."""
    away = -unit(invert(camera_to_tcp)[:3, 3] * (1, 1, 0) + 1e-9)
    return np.cos(AWAY_FROM_TOOL_RAD) * UP + np.sin(AWAY_FROM_TOOL_RAD) * away


@lru_cache(maxsize=1)
def _samples(kinematics: Kinematics) -> tuple[Array, Array]:
    """Postures round home, and the tool's pose in each."""
    home = kinematics.robot.home
    low, high = np.clip([home - np.pi / 2, home + np.pi / 2], *kinematics.model.jnt_range[: len(home)].T)
    postures = np.random.default_rng(0).uniform(low, high, (SAMPLES, len(home)))
    return postures, np.array([kinematics.tcp_to_world(joints) for joints in postures])
