"""An arm in the 3D view, drawn with the shapes that the planner keeps clear."""

import mujoco
import numpy as np
import trimesh

from sofar_agent.motion.robots.robot_model import TCP_SITE, RobotModel
from sofar_agent.spatial.poses import Array, make_pose


class ArmShapes:
    def __init__(self, robot: RobotModel) -> None:
        # A model of its own, because the planner's is in use on another thread.
        self._model = model = robot.make_spec().compile()
        self._data = mujoco.MjData(model)
        self.triangles: dict[int, Array] = {}
        """(N, 3, 3) for each link, in its own frame."""
        for link in np.unique(model.geom_bodyid).tolist():
            geoms = np.flatnonzero(model.geom_bodyid == link)
            self.triangles[link] = np.concatenate([_mesh(model, int(geom)).triangles for geom in geoms])

    def poses(self, joints: Array) -> tuple[dict[int, Array], Array]:
        """Take the arm's joints and then the effector's. Returns each link's pose, and the tool's."""
        data = self._data
        data.qpos[: len(joints)] = joints
        mujoco.mj_kinematics(self._model, data)
        links = {link: make_pose(data.xmat[link].reshape(3, 3), data.xpos[link]) for link in self.triangles}
        return links, make_pose(data.site(TCP_SITE).xmat.reshape(3, 3), data.site(TCP_SITE).xpos)


def _mesh(model: mujoco.MjModel, geom: int) -> trimesh.Trimesh:
    """In the frame of its link."""
    kind, size, kinds = model.geom_type[geom], model.geom_size[geom], mujoco.mjtGeom
    if kind == kinds.mjGEOM_MESH:
        index = model.geom_dataid[geom]
        vertices = model.mesh_vert[model.mesh_vertadr[index] :][: model.mesh_vertnum[index]]
        faces = model.mesh_face[model.mesh_faceadr[index] :][: model.mesh_facenum[index]]
        mesh = trimesh.Trimesh(vertices.copy(), faces.copy(), process=False)
    elif kind == kinds.mjGEOM_SPHERE:
        mesh = trimesh.creation.icosphere(2, size[0])
    elif kind == kinds.mjGEOM_CYLINDER:
        mesh = trimesh.creation.cylinder(size[0], 2 * size[1])
    elif kind == kinds.mjGEOM_CAPSULE:
        mesh = trimesh.creation.capsule(2 * size[1], size[0])
    else:
        mesh = trimesh.creation.box(2 * model.geom_aabb[geom, 3:])
    geom_to_link = trimesh.transformations.quaternion_matrix(model.geom_quat[geom])
    geom_to_link[:3, 3] = model.geom_pos[geom]
    return mesh.apply_transform(geom_to_link)
