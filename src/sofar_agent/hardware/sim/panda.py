"""The simulated Panda at its table, with a fixed and a wrist camera."""

from collections.abc import Sequence
from functools import lru_cache

import mujoco
import numpy as np
import trimesh

from sofar_agent.errors import InputError, unknown_name
from sofar_agent.hardware.ports import Robot
from sofar_agent.hardware.sim.actuators import FORCE_SENSOR, SQUEEZE_M, SimArm, SimGripper
from sofar_agent.hardware.sim.cameras import SimCamera
from sofar_agent.hardware.sim.physics import STIFF_CONTACT, World
from sofar_agent.hardware.sim.props import Prop
from sofar_agent.hardware.sim.scenes import SceneObject
from sofar_agent.motion.panda import CAMERA_TO_TCP, VISUAL_GROUP, panda_model, panda_spec
from sofar_agent.motion.robot_model import TCP_SITE
from sofar_agent.spatial.camera import Intrinsics
from sofar_agent.spatial.goals import Xyz
from sofar_agent.spatial.poses import look_at, pose_from_quat, transform
from sofar_agent.spatial.scene_graph import Workspace

WORKSPACE = Workspace(x_m=(0.16, 0.86), y_m=(-0.5, 0.5))
FIXED_CAMERAS = {
    "front": look_at((1.22, 0, 0.68), (0.47, 0, 0.04)),
    "side": look_at((0.5, 0.85, 0.68), (0.5, 0.02, 0.02)),
}
FIXED_LENS = Intrinsics.from_field_of_view(1280, 960, np.radians(50))
WRIST_LENS = Intrinsics.from_field_of_view(640, 480, np.radians(62))
DEFAULT_CAMERAS = ("front", "wrist")
FINGER_FORCE_N = 50.0
"""The real hand gives up to 70 N."""
PAD_FRICTION = (1.0, 0.006, 0.0003)


def simulated_panda(
    objects: Sequence[SceneObject],
    *,
    cameras: Sequence[str] = DEFAULT_CAMERAS,
    depth_noise: float = 0.0,
    seed: int = 0,
    base: Xyz = (0, 0, 0),
) -> Robot:
    for name in cameras:
        if name not in (*FIXED_CAMERAS, "wrist"):
            raise InputError(unknown_name("camera", name, (*FIXED_CAMERAS, "wrist")))
    model, world = panda_model(base), World(_physical_spec(base), objects)
    arm, gripper = SimArm(world, model), SimGripper(world, model)
    world.settle()
    if not cameras:
        return Robot("panda", {}, world, WORKSPACE, arm, gripper, simulation=world)
    props = [
        (Prop(surface), body)
        for item, body in zip(objects, world.bodies, strict=True)
        for surface in item.model.surfaces
    ]
    props += [(prop, world.model.body(link).id) for link, prop in _link_props().items()]
    rng = np.random.default_rng(seed)

    def camera(name: str) -> SimCamera:
        if name in FIXED_CAMERAS:
            return SimCamera(
                name, world, props, FIXED_LENS, lambda: FIXED_CAMERAS[name], None, depth_noise, rng
            )
        # The links behind the lens only cost time.
        seen = [(prop, body) for prop, body in props if world.model.body(body).name not in ("link7", "hand")]
        return SimCamera(
            name,
            world,
            seen,
            WRIST_LENS,
            lambda: arm.tcp_to_world() @ CAMERA_TO_TCP,
            CAMERA_TO_TCP,
            depth_noise,
            rng,
        )

    return Robot(
        "panda", {name: camera(name) for name in cameras}, world, WORKSPACE, arm, gripper, simulation=world
    )


def _physical_spec(base: Xyz) -> mujoco.MjSpec:
    spec = panda_spec(base)
    # The real arm carries its own weight, and its hand squeezes with a set force.
    for body in spec.bodies[1:]:
        body.gravcomp = 1
    for actuator in spec.actuators:
        actuator.ctrllimited = mujoco.mjtLimited.mjLIMITED_FALSE
    hand, stiffness = spec.actuators[-1], 2 * FINGER_FORCE_N / SQUEEZE_M
    hand.gainprm[0], hand.biasprm[1], hand.biasprm[2] = stiffness, -stiffness, -60
    hand.forcerange = (-2 * FINGER_FORCE_N, 2 * FINGER_FORCE_N)
    for finger in ("left_finger", "right_finger"):
        for geom in spec.body(finger).geoms:
            geom.priority, geom.condim, geom.friction = 1, 4, PAD_FRICTION
            geom.solref, geom.solimp = STIFF_CONTACT["solref"], STIFF_CONTACT["solimp"]
    spec.add_sensor(
        name=FORCE_SENSOR,
        type=mujoco.mjtSensor.mjSENS_FORCE,
        objtype=mujoco.mjtObj.mjOBJ_SITE,
        objname=TCP_SITE,
    )
    return spec


@lru_cache(maxsize=1)
def _link_props() -> dict[str, Prop]:
    model = panda_spec(visuals=True).compile()
    parts: dict[str, list[trimesh.Trimesh]] = {}
    for index in np.flatnonzero(model.geom_group == VISUAL_GROUP):
        mesh = model.geom_dataid[index]
        vertices = model.mesh_vert[model.mesh_vertadr[mesh] :][: model.mesh_vertnum[mesh]]
        faces = model.mesh_face[model.mesh_faceadr[mesh] :][: model.mesh_facenum[mesh]]
        geom_to_link = pose_from_quat(model.geom_pos[index], np.roll(model.geom_quat[index], -1))
        colour = (235 * model.mat_rgba[model.geom_matid[index]]).astype(np.uint8)
        part = trimesh.Trimesh(transform(geom_to_link, vertices), faces, face_colors=colour, process=False)
        parts.setdefault(model.body(model.geom_bodyid[index]).name, []).append(part)
    return {link: Prop(trimesh.util.concatenate(meshes)) for link, meshes in parts.items()}
