"""A simulated arm and parallel gripper, driven through their position servos."""

import threading
from collections.abc import Callable

import mujoco
import numpy as np
from scipy.ndimage import uniform_filter1d

from sofar_agent.hardware.ports import EffectorState
from sofar_agent.motion.paths.timing import Trajectory
from sofar_agent.motion.robots.hands import EffectorCommand
from sofar_agent.motion.robots.mujoco_parts import world_pose
from sofar_agent.motion.robots.robot_model import TCP_SITE, RobotModel
from sofar_agent.sim.physics import STIFF_CONTACT, World
from sofar_agent.sim.sensors.stereo import NoisyForce
from sofar_agent.spatial.poses import Array

CONTROL_S = 0.01
ARM_TICK_S, BLENDED_TICKS = 0.004, 5
STILL_RAD_S = 0.01
MAX_SETTLE_S = 0.4
FORCE_SENSOR = "wrist force"
FINGER_SPEED_M_S = 0.05
SQUEEZE_M = 0.04
"""The target lies this far past closed, so that thin things get the full force too."""
EMPTY_WIDTH_M = 0.0008
FINGER_FORCE_N = 50.0
"""The real hand gives up to 70 N."""
PAD_FRICTION = (1.0, 0.006, 0.0003)
FINGER_JOINTS = ("finger_joint1", "finger_joint2")


def add_servo(spec: mujoco.MjSpec, joint: str, stiffness: float, damping: float, effort: float) -> None:
    servo = spec.add_actuator(target=joint, trntype=mujoco.mjtTrn.mjTRN_JOINT, forcerange=(-effort, effort))
    servo.set_to_position(kp=stiffness, kv=damping)


def add_arm_physics(spec: mujoco.MjSpec) -> None:
    """Make the arm carry its own weight and feel the force on its tool, as a real one does."""
    for body in spec.bodies[1:]:
        body.gravcomp = 1
    spec.add_sensor(
        name=FORCE_SENSOR,
        type=mujoco.mjtSensor.mjSENS_FORCE,
        objtype=mujoco.mjtObj.mjOBJ_SITE,
        objname=TCP_SITE,
    )


def add_jaw_drive(spec: mujoco.MjSpec) -> None:
    """One motor for both fingers of a Franka Hand."""
    tendon = spec.add_tendon(name="jaw")
    for joint in FINGER_JOINTS:
        tendon.wrap_joint(joint, 0.5)
        for geom in spec.joint(joint).parent.geoms:
            geom.contype = 1  # The fingers stop each other.
    mirror = spec.add_equality(type=mujoco.mjtEq.mjEQ_JOINT, name1=FINGER_JOINTS[0], name2=FINGER_JOINTS[1])
    mirror.data[:5], mirror.solref, mirror.solimp[:2] = (0, 1, 0, 0, 0), (0.005, 1), (0.95, 0.99)
    motor = spec.add_actuator(target="jaw", trntype=mujoco.mjtTrn.mjTRN_TENDON)
    motor.biastype = mujoco.mjtBias.mjBIAS_AFFINE
    set_jaw_force(spec, motor)


def set_jaw_force(spec: mujoco.MjSpec, motor: mujoco.MjsActuator) -> None:
    """The real hand squeezes with a set force."""
    stiffness = 2 * FINGER_FORCE_N / SQUEEZE_M
    motor.gainprm[0], motor.biasprm[1], motor.biasprm[2] = stiffness, -stiffness, -60
    motor.forcerange = (-2 * FINGER_FORCE_N, 2 * FINGER_FORCE_N)
    for finger in ("left_finger", "right_finger"):
        for geom in spec.body(finger).geoms:
            make_grippy(geom)


def make_grippy(geom: mujoco.MjsGeom) -> None:
    geom.priority, geom.condim, geom.friction = 1, 4, PAD_FRICTION
    geom.solref, geom.solimp = STIFF_CONTACT["solref"], STIFF_CONTACT["solimp"]


class SimArm:
    def __init__(self, world: World, model: RobotModel, sensor: NoisyForce | None = None) -> None:
        self.world, self.model, self._sensor = world, model, sensor
        self._joints = slice(model.joint_count)
        _, stiffness, damping = world.model.actuator_biasprm[self._joints, :3].T
        self._lag_s, self._stopped = damping / stiffness, threading.Event()
        world.data.qpos[self._joints] = world.data.ctrl[self._joints] = model.home
        self._site, self._wrist = world.data.site(TCP_SITE), world.data.sensor(FORCE_SENSOR)
        self._vacuums = world.model.actuator_trntype == mujoco.mjtTrn.mjTRN_BODY
        hand = world.model.site(TCP_SITE).bodyid[0]
        self._upper_links = slice(world.model.jnt_bodyid[0], hand)
        """An arm feels a push on these through the torques in its joints."""

    def joints(self) -> Array:
        return self.world.data.qpos[self._joints].copy()

    def tcp_to_world(self) -> Array:
        return world_pose(self._site)

    def follow(self, trajectory: Trajectory, keep_going: Callable[[], bool]) -> None:
        self._stopped.clear()
        times = np.arange(0, trajectory.duration_s + 2 * ARM_TICK_S, ARM_TICK_S)
        targets = np.column_stack(
            [np.interp(times, trajectory.times, joint) for joint in trajectory.joints.T]
        )
        # A real controller blends its set points, so that the speed has no steps.
        targets[1:-1] = uniform_filter1d(targets, BLENDED_TICKS, axis=0, mode="nearest")[1:-1]
        # Leading the target by the servo's lag cancels the drag of its damping.
        for target in targets[1:] + np.diff(targets, axis=0) * (self._lag_s / ARM_TICK_S - 0.5):
            if not keep_going() or self._stopped.is_set():
                self.stop()
                break
            self.world.data.ctrl[self._joints] = target
            self.world.sleep(ARM_TICK_S)
        else:
            self.world.data.ctrl[self._joints] = targets[-1]
        self._settle()

    def force(self) -> Array:
        data = self.world.data
        # A cup's vacuum is a force within the hand. MuJoCo's sensor shows only the lip's half of that pair.
        vacuum_n = data.actuator_force[self._vacuums].sum()
        true_n = self._site.xmat.reshape(3, 3) @ (self._wrist.data - (0, 0, vacuum_n))
        true_n -= data.cfrc_ext[self._upper_links, 3:].sum(axis=0)
        return true_n if self._sensor is None else self._sensor.read(true_n, self.world.now())

    def stop(self) -> None:
        self._stopped.set()
        self.world.data.ctrl[self._joints] = self.joints()

    def _settle(self) -> None:
        for _ in range(round(MAX_SETTLE_S / CONTROL_S / 2)):
            self.world.sleep(2 * CONTROL_S)
            if np.abs(self.world.data.qvel[self._joints]).max() < STILL_RAD_S:
                return


class SimGripper:
    """Two fingers on one actuator, which follow the arm's joints in the model."""

    def __init__(self, world: World, model: RobotModel) -> None:
        self.world, self._actuator = world, model.joint_count
        self._fingers = slice(model.joint_count, model.joint_count + 2)
        world.data.qpos[self._fingers] = model.hand.rest.joints
        world.data.ctrl[self._actuator] = model.hand.rest.joints[0]

    def command(self, command: EffectorCommand) -> None:
        data = self.world.data
        start = data.qpos[self._fingers].mean()
        goal = -SQUEEZE_M if command.grip else command.joints[0]
        for target in np.linspace(start, goal, int(abs(goal - start) / FINGER_SPEED_M_S / CONTROL_S / 2) + 2):
            data.ctrl[self._actuator] = target
            self.world.sleep(2 * CONTROL_S)
        self.world.sleep(0.1)

    def state(self) -> EffectorState:
        fingers = self.world.data.qpos[self._fingers]
        squeezing = self.world.data.ctrl[self._actuator] < 0
        return EffectorState(tuple(fingers.tolist()), bool(squeezing and fingers.sum() > EMPTY_WIDTH_M))
