"""The simulated Panda at its table, with a fixed and a wrist camera."""

from collections.abc import Sequence

import mujoco

from sofar_agent.hardware.ports import Robot
from sofar_agent.motion.robots.mjcf import menagerie
from sofar_agent.motion.robots.panda import CAMERA_TO_TCP, DESCRIPTION, panda_model, panda_spec
from sofar_agent.sim.physics import World
from sofar_agent.sim.robots.actuators import SimArm, SimGripper, add_force_sensor, set_jaw_force
from sofar_agent.sim.robots.appearance import shown_meshes
from sofar_agent.sim.scenes import SceneObject
from sofar_agent.sim.sensors.cameras import (
    DEFAULT_CAMERAS,
    FIXED_CAMERAS,
    FIXED_LENS,
    WRIST_LENS,
    table_cameras,
)
from sofar_agent.sim.sensors.props import Prop
from sofar_agent.spatial.goals import Xyz
from sofar_agent.spatial.scene_graph import Workspace

__all__ = ["DEFAULT_CAMERAS", "FIXED_CAMERAS", "FIXED_LENS", "WORKSPACE", "WRIST_LENS", "simulated_panda"]

WORKSPACE = Workspace(x_m=(0.16, 0.86), y_m=(-0.5, 0.5))


def simulated_panda(
    objects: Sequence[SceneObject],
    *,
    cameras: Sequence[str] = DEFAULT_CAMERAS,
    depth_noise: float = 0.0,
    seed: int = 0,
    base: Xyz = (0, 0, 0),
) -> Robot:
    model, world = panda_model(base), World(_physical_spec(base), objects)
    arm, gripper = SimArm(world, model), SimGripper(world, model)
    world.settle()
    ports = {}
    if cameras:
        wrist = (CAMERA_TO_TCP, arm.tcp_to_world)
        ports = table_cameras(
            cameras, world, _link_props(), wrist, depth_noise, seed, behind_wrist=("link7", "hand")
        )
    return Robot("panda", ports, world, WORKSPACE, arm, gripper, simulation=world)


def _physical_spec(base: Xyz) -> mujoco.MjSpec:
    spec = panda_spec(base)
    # The real arm carries its own weight.
    for body in spec.bodies[1:]:
        body.gravcomp = 1
    for actuator in spec.actuators:
        actuator.ctrllimited = mujoco.mjtLimited.mjLIMITED_FALSE
    set_jaw_force(spec, spec.actuators[-1])
    add_force_sensor(spec)
    return spec


def _link_props() -> dict[str, Prop]:
    return shown_meshes(menagerie(DESCRIPTION))
