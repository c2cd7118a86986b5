"""What a camera would see of a robot, going by its model."""

import numpy as np
import trimesh

from sofar_agent.motion.robots.mujoco_parts import posed, world_pose
from sofar_agent.motion.robots.robot_model import RobotModel
from sofar_agent.spatial.camera import Intrinsics
from sofar_agent.spatial.poses import Array, invert, transform

GRAZING = 1e-3


class Silhouette:
    def __init__(self, robot: RobotModel, meshes: dict[str, trimesh.Trimesh]) -> None:
        """`meshes` are by the name of the link that carries each."""
        self._model, self._meshes = robot.make_spec().compile(), meshes

    def render(self, joints: Array, lens: Intrinsics, camera_to_world: Array) -> tuple[Array, Array]:
        """Depth (H, W), which is 0 beside the robot, and normals (H, W, 3) in the camera's frame.

        `joints` are the arm's and then the effector's.
        """
        data = posed(self._model, joints)
        rays = lens.rays(*np.meshgrid(np.arange(lens.width), np.arange(lens.height))).reshape(-1, 3)
        lengths = np.linalg.norm(rays, axis=1)
        depth, normals = np.full(len(rays), np.inf), np.zeros_like(rays)
        for link, mesh in self._meshes.items():
            camera_to_link = invert(world_pose(data.body(link))) @ camera_to_world
            eye, turn = camera_to_link[:3, 3], camera_to_link[:3, :3]
            middle = transform(invert(camera_to_link), mesh.bounds.mean(axis=0))
            # Only the rays through the link's bounding sphere are cast.
            near = np.flatnonzero(middle @ middle - (rays @ middle / lengths) ** 2 < (mesh.scale / 2) ** 2)
            if not len(near):
                continue
            faces = mesh.ray.intersects_first(np.tile(eye, (len(near), 1)), rays[near] @ turn.T)
            near, faces = near[faces >= 0], faces[faces >= 0]
            facing = mesh.face_normals[faces] @ turn
            slopes = np.einsum("ij,ij->i", facing, rays[near])
            heights = np.einsum("ij,ij->i", mesh.face_normals[faces], mesh.triangles[faces, 0] - eye)
            hits = heights / np.where(np.abs(slopes) > GRAZING, slopes, np.nan)
            nearer = (hits > 0) & (hits < depth[near])
            depth[near[nearer]], normals[near[nearer]] = hits[nearer], facing[nearer]
        shape = lens.height, lens.width
        return np.where(np.isfinite(depth), depth, 0).reshape(shape), normals.reshape(*shape, 3)
