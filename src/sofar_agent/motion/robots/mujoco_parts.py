"""MuJoCo's frames, meshes and specs, in terms of 4x4 poses and arrays."""

from pathlib import Path
from typing import Any

import mujoco
import numpy as np
from numpy.typing import ArrayLike

from sofar_agent.spatial.poses import Array, make_pose, pose_from_quat, quat_xyzw


def mujoco_pose(position: ArrayLike, quat_wxyz: ArrayLike) -> Array:
    return pose_from_quat(position, np.roll(quat_wxyz, -1))


def placed(pose: Array) -> dict[str, Array]:
    """A pose as the arguments that MuJoCo takes."""
    return {"pos": pose[:3, 3], "quat": np.roll(quat_xyzw(pose), 1)}


def world_pose(frame: Any) -> Array:
    """The pose of `data.body(...)` or `data.site(...)`."""
    return make_pose(frame.xmat.reshape(3, 3), frame.xpos)


def posed(model: mujoco.MjModel, joints: ArrayLike) -> mujoco.MjData:
    """Fresh data with the first joints at these values, and its frames and contacts worked out."""
    data = mujoco.MjData(model)
    data.qpos[: np.size(joints)] = joints
    mujoco.mj_kinematics(model, data)
    mujoco.mj_collision(model, data)
    return data


def mesh_vertices(model: mujoco.MjModel, mesh: int) -> Array:
    return model.mesh_vert[model.mesh_vertadr[mesh] :][: model.mesh_vertnum[mesh]]


def remove_visuals(spec: mujoco.MjSpec) -> None:
    """Delete the geoms and meshes that are only for show. The spec then compiles in milliseconds."""
    for geom in [geom for geom in spec.geoms if not (geom.contype or geom.conaffinity)]:
        spec.delete(geom)
    used = {geom.meshname for geom in spec.geoms}
    for mesh in [mesh for mesh in spec.meshes if (mesh.name or Path(mesh.file).stem) not in used]:
        spec.delete(mesh)
