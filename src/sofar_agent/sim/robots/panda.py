"""The simulated Panda at its table, with a fixed and a wrist camera.

It keeps the Menagerie's own servos and collision shapes. Any other arm or effector is put together in `arms`.
"""

from collections.abc import Sequence

import mujoco

from sofar_agent.hardware.ports import Robot
from sofar_agent.motion.robots.appearance import shown_meshes
from sofar_agent.motion.robots.mjcf import menagerie
from sofar_agent.motion.robots.panda import CAMERA_TO_TCP, DESCRIPTION, panda_model, panda_spec
from sofar_agent.sim.physics import World
from sofar_agent.sim.robots.actuators import SimArm, SimGripper, add_arm_physics, set_jaw_force
from sofar_agent.sim.scenes import SceneObject
from sofar_agent.sim.sensors.cameras import DEFAULT_CAMERAS, table_cameras
from sofar_agent.sim.sensors.props import link_prop
from sofar_agent.sim.sensors.stereo import NoisyForce, seeded
from sofar_agent.spatial.goals import Xyz
from sofar_agent.spatial.scene_graph import Workspace

WORKSPACE = Workspace(x_m=(0.16, 0.86), y_m=(-0.5, 0.5))


def simulated_panda(
    objects: Sequence[SceneObject],
    *,
    cameras: Sequence[str] = DEFAULT_CAMERAS,
    depth_noise: float = 0.0,
    stereo: bool = False,
    seed: int = 0,
    base: Xyz = (0, 0, 0),
) -> Robot:
    model, world = panda_model(base), World(_physical_spec(base), objects)
    arm, gripper = (
        SimArm(world, model, NoisyForce(seeded(seed, "force")) if stereo else None),
        SimGripper(world, model),
    )
    world.settle()
    ports = {}
    if cameras:
        looks = {link: link_prop(mesh) for link, mesh in shown_meshes(menagerie(DESCRIPTION)).items()}
        wrist = (CAMERA_TO_TCP, arm.tcp_to_world)
        ports = table_cameras(
            cameras, world, looks, wrist, depth_noise, seed, stereo=stereo, behind_wrist=("link7", "hand")
        )
    return Robot("panda", ports, world, WORKSPACE, arm, gripper, simulation=world)


def _physical_spec(base: Xyz) -> mujoco.MjSpec:
    spec = panda_spec(base)
    for actuator in spec.actuators:
        actuator.ctrllimited = mujoco.mjtLimited.mjLIMITED_FALSE
    set_jaw_force(spec, spec.actuators[-1])
    add_arm_physics(spec)
    return spec
