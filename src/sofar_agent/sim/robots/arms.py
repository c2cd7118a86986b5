"""Any arm with any end effector, simulated at the table."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import mujoco
import numpy as np

from sofar_agent.errors import InputError, unknown_name
from sofar_agent.hardware.ports import EndEffector, Robot
from sofar_agent.motion.robots.appearance import robot_meshes
from sofar_agent.motion.robots.assembly import Assembly
from sofar_agent.motion.robots.descriptions import SO101, ArmConfig, EffectorConfig, assemble
from sofar_agent.motion.robots.hands import SuctionCup
from sofar_agent.motion.robots.leap import LeapHand
from sofar_agent.motion.robots.linked_jaw import LinkedJaw
from sofar_agent.motion.robots.robot_model import RobotModel
from sofar_agent.sim.physics import World
from sofar_agent.sim.robots import so101
from sofar_agent.sim.robots.actuators import SimArm, SimGripper, add_arm_physics, add_jaw_drive, add_servo
from sofar_agent.sim.robots.leap import SimLeap, add_motors
from sofar_agent.sim.robots.linked_jaw import SimLinkedJaw, add_geared_drive
from sofar_agent.sim.robots.panda import WORKSPACE, simulated_panda
from sofar_agent.sim.robots.suction import SimSuction, add_lip
from sofar_agent.sim.scenes import SceneObject
from sofar_agent.sim.sensors.cameras import DEFAULT_CAMERAS, FIXED_CAMERAS, as_webcam, table_cameras
from sofar_agent.sim.sensors.props import link_prop
from sofar_agent.sim.sensors.stereo import NoisyForce, seeded
from sofar_agent.spatial.poses import Array
from sofar_agent.spatial.scene_graph import Workspace

ROBOTIQ_HOME = (2.6, -2.1, 1.6, -1.3, -1.4, 2.62)
"""The wrist is turned so that its camera has the table's width across its picture."""
BODIES = {
    "panda": (ArmConfig(name="panda"), EffectorConfig(kind="jaw")),
    "panda-suction": (ArmConfig(name="panda"), EffectorConfig(kind="suction")),
    "ur5-leap": (ArmConfig(name="ur5"), EffectorConfig(kind="leap")),
    "ur5-robotiq": (
        ArmConfig(name="ur5", home=ROBOTIQ_HOME),
        EffectorConfig(name="robotiq-2f85", force_n=50),
    ),
    SO101: (ArmConfig(name=SO101), EffectorConfig(name=SO101)),
}
USUAL_EFFORT_NM = 100.0
EFFORTS_NM, STIFFNESSES_NM_RAD = (12.0, 87.0), (2000.0, 4500.0)
"""A joint's servo is as stiff as one of the Panda's that is about as strong."""
SERVO_LAG_S = 0.1


def named_body(
    name: str,
    objects: Sequence[SceneObject],
    *,
    cameras: Sequence[str] = DEFAULT_CAMERAS,
    depth_noise: float = 0.0,
    stereo: bool = False,
    seed: int = 0,
    has_depth: bool = True,
) -> Robot:
    if not has_depth:
        robot = named_body(name, objects, cameras=cameras, stereo=stereo, seed=seed)
        return replace(robot, cameras={key: as_webcam(camera) for key, camera in robot.cameras.items()})
    if name not in BODIES:
        raise InputError(unknown_name("simulated arm", name, BODIES))
    if name == "panda":
        return simulated_panda(objects, cameras=cameras, depth_noise=depth_noise, stereo=stereo, seed=seed)
    return simulated_body(
        *BODIES[name], objects, cameras=cameras, depth_noise=depth_noise, stereo=stereo, seed=seed, name=name
    )


def simulated_body(
    arm: ArmConfig,
    effector: EffectorConfig,
    objects: Sequence[SceneObject],
    *,
    cameras: Sequence[str] = DEFAULT_CAMERAS,
    depth_noise: float = 0.0,
    stereo: bool = False,
    seed: int = 0,
    name: str | None = None,
    fixed_cameras: Mapping[str, Array] | None = None,
    workspace: Workspace | None = None,
) -> Robot:
    """`cameras` are names: `wrist`, or those of `fixed_cameras`, which gives each one's `camera_to_world`."""
    assembly = assemble(arm, effector)
    usual_cameras, usual_workspace = usual_table(arm)
    fixed_cameras = usual_cameras if fixed_cameras is None else fixed_cameras
    force_n = min(effector.force_n, so101.MAX_GRIP_N) if effector.name == SO101 else effector.force_n
    world = World(_physical_spec(assembly, force_n, is_so101=arm.name == SO101), objects)
    arm_kind = so101.SimSo101 if arm.name == SO101 else SimArm
    sim_arm, hand = (
        arm_kind(world, assembly.model, NoisyForce(seeded(seed, "force")) if stereo else None),
        _effector(world, assembly.model),
    )
    world.settle()
    ports = {}
    if cameras:
        looks = {link: link_prop(mesh) for link, mesh in robot_meshes(assembly).items()}
        wrist = (assembly.effector.camera_to_tcp, sim_arm.tcp_to_world)
        ports = table_cameras(
            cameras, world, looks, wrist, depth_noise, seed, stereo=stereo, fixed=fixed_cameras
        )
    name = name or f"{assembly.name}-{effector.kind}"
    return Robot(name, ports, world, workspace or usual_workspace, sim_arm, hand, simulation=world)


def usual_table(arm: ArmConfig) -> tuple[Mapping[str, Array], Workspace]:
    """Where the fixed cameras stand and the objects lie, for an arm of this size."""
    return (so101.CAMERAS, so101.WORKSPACE) if arm.name == SO101 else (FIXED_CAMERAS, WORKSPACE)


def _physical_spec(assembly: Assembly, force_n: float, *, is_so101: bool) -> mujoco.MjSpec:
    spec, hand = assembly.model.make_spec(), assembly.model.hand
    for joint in assembly.joints:
        if is_so101:
            so101.add_hobby_servo(spec, joint)
            continue
        effort = joint.effort or USUAL_EFFORT_NM
        stiffness = float(np.interp(effort, EFFORTS_NM, STIFFNESSES_NM_RAD))
        add_servo(spec, joint.name, stiffness, SERVO_LAG_S * stiffness, effort)
    if isinstance(hand, SuctionCup):
        add_lip(spec, hand)
    elif isinstance(hand, LeapHand):
        add_motors(spec)
    elif isinstance(hand, LinkedJaw):
        add_geared_drive(spec, hand, assembly.effector.links, force_n)
    else:
        add_jaw_drive(spec)
    add_arm_physics(spec)
    return spec


def _effector(world: World, model: RobotModel) -> EndEffector:
    if isinstance(model.hand, SuctionCup):
        return SimSuction(world, model.hand)
    if isinstance(model.hand, LeapHand):
        return SimLeap(world, model.hand, model.joint_count)
    if isinstance(model.hand, LinkedJaw):
        return SimLinkedJaw(world, model.hand, model.joint_count)
    return SimGripper(world, model)
