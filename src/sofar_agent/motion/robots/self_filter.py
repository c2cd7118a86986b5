"""Which perceived points, and which pixels, are the robot itself."""

import mujoco
import numpy as np
from PIL import Image, ImageDraw
from scipy.spatial import ConvexHull

from sofar_agent.motion.robots.hands import box_corners
from sofar_agent.motion.robots.kinematics import Kinematics
from sofar_agent.motion.robots.mujoco_parts import mesh_vertices
from sofar_agent.spatial.camera import Intrinsics
from sofar_agent.spatial.poses import Array, invert, transform
from sofar_agent.spatial.shapes import beyond_planes, convex_hull

MARGIN_M = 0.015
"""Covers and cables stand a little proud of the collision shapes."""
MASK_MARGIN_M, NEAREST_M = 0.004, 0.015


class SelfFilter:
    def __init__(self, kinematics: Kinematics) -> None:
        self._kinematics, model = kinematics, kinematics.model
        self._planes = [_planes(model, geom) for geom in range(model.ngeom)]

    def covers(self, points: Array, joints: Array, effector: tuple[float, ...]) -> Array:
        data, covered = self._kinematics.posed(joints, effector), np.zeros(len(points), bool)
        if len(points) == 0:
            return covered
        low, high = points.min(axis=0), points.max(axis=0)
        for geom, planes in enumerate(self._planes):
            center, reach = data.geom_xpos[geom], self._kinematics.model.geom_rbound[geom] + MARGIN_M
            if np.any((center < low - reach) | (center > high + reach)):
                continue
            offsets = points - center
            near = np.flatnonzero((np.einsum("ij,ij->i", offsets, offsets) < reach**2) & ~covered)
            local = offsets[near] @ data.geom_xmat[geom].reshape(3, 3)
            covered[near] = beyond_planes(local, planes) < MARGIN_M
        return covered

    def mask(
        self, lens: Intrinsics, camera_to_world: Array, joints: Array, effector: tuple[float, ...]
    ) -> Array:
        """(H, W): the pixels that look at the robot, with a margin for errors of calibration."""
        data, model = self._kinematics.posed(joints, effector), self._kinematics.model
        image = Image.new("1", (lens.width, lens.height))
        for geom in range(model.ngeom):
            corners = (
                data.geom_xpos[geom] + _padded_corners(model, geom) @ data.geom_xmat[geom].reshape(3, 3).T
            )
            pixels = lens.pixels(_ahead(transform(invert(camera_to_world), corners)))
            if len(pixels) > 2:
                outline = pixels[ConvexHull(pixels, qhull_options="QJ").vertices]
                ImageDraw.Draw(image).polygon(outline.ravel().tolist(), fill=1)
        return np.asarray(image)


def _padded_corners(model: mujoco.MjModel, geom: int) -> Array:
    middle, half = model.geom_aabb[geom].reshape(2, 3)
    if model.geom_type[geom] != mujoco.mjtGeom.mjGEOM_MESH:
        return box_corners(np.array([[middle - half - MASK_MARGIN_M, middle + half + MASK_MARGIN_M]]))
    return middle + (mesh_vertices(model, model.geom_dataid[geom]) - middle) * (1 + MASK_MARGIN_M / half)


def _ahead(corners: Array) -> Array:
    """The corners of the part of a convex body that lies before a camera, in the camera's frame."""
    is_ahead = corners[:, 2] > NEAREST_M
    ahead, behind = corners[is_ahead][:, None], corners[~is_ahead][None]
    cuts = ahead + (behind - ahead) * (NEAREST_M - ahead[..., 2:]) / (behind[..., 2:] - ahead[..., 2:])
    return np.concatenate([corners[is_ahead], cuts.reshape(-1, 3)])


def _planes(model: mujoco.MjModel, geom: int) -> Array:
    if model.geom_type[geom] == mujoco.mjtGeom.mjGEOM_MESH:
        return convex_hull(mesh_vertices(model, model.geom_dataid[geom])).equations
    return np.column_stack([np.vstack([np.eye(3), -np.eye(3)]), -np.tile(model.geom_aabb[geom, 3:], 2)])
