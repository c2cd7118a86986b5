"""Which perceived points are the robot itself."""

import mujoco
import numpy as np

from sofar_agent.motion.robots.kinematics import Kinematics
from sofar_agent.motion.robots.mujoco_parts import mesh_vertices
from sofar_agent.spatial.poses import Array
from sofar_agent.spatial.shapes import beyond_planes, convex_hull

MARGIN_M = 0.015
"""Covers and cables stand a little proud of the collision shapes."""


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


def _planes(model: mujoco.MjModel, geom: int) -> Array:
    if model.geom_type[geom] == mujoco.mjtGeom.mjGEOM_MESH:
        return convex_hull(mesh_vertices(model, model.geom_dataid[geom])).equations
    return np.column_stack([np.vstack([np.eye(3), -np.eye(3)]), -np.tile(model.geom_aabb[geom, 3:], 2)])
