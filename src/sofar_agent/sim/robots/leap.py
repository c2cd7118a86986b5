"""A simulated LEAP Hand: sixteen weak position servos, and fingertips that hold by friction."""

import mujoco
import numpy as np

from sofar_agent.hardware.ports import EffectorState
from sofar_agent.motion.robots.assembly import OWN_CONTACT_TYPE
from sofar_agent.motion.robots.hands import EffectorCommand
from sofar_agent.motion.robots.leap import MAX_TORQUE_NM, SERVO_NM_RAD, LeapHand, leap_links
from sofar_agent.sim.physics import World
from sofar_agent.sim.robots.actuators import CONTROL_S, add_servo, make_grippy

DAMPING_NM_S_RAD = 0.15
ROTOR_KG_M2 = 0.002
JOINT_SPEED_RAD_S = 0.8
SETTLE_S = 0.25
TIP_CONTACT_TYPE = 4
GRIP_FLAG = 0
"""Its place in `userdata`."""


def add_motors(spec: mujoco.MjSpec) -> None:
    spec.nuserdata = max(spec.nuserdata, GRIP_FLAG + 1)
    for link in leap_links():
        for geom in spec.body(link.name).geoms:
            make_grippy(geom)
            if geom.name.endswith("_tip"):
                geom.contype, geom.conaffinity = OWN_CONTACT_TYPE | TIP_CONTACT_TYPE, 1 | TIP_CONTACT_TYPE
        if link.joint is not None:
            spec.joint(link.joint.name).armature = ROTOR_KG_M2
            add_servo(spec, link.joint.name, SERVO_NM_RAD, DAMPING_NM_S_RAD, MAX_TORQUE_NM)


class SimLeap:
    def __init__(self, world: World, hand: LeapHand, arm_joints: int) -> None:
        self.world, self._hand = world, hand
        self._joints = slice(arm_joints, arm_joints + len(hand.rest.joints))
        world.data.qpos[self._joints] = world.data.ctrl[self._joints] = hand.rest.joints

    def command(self, command: EffectorCommand) -> None:
        data = self.world.data
        start, data.userdata[GRIP_FLAG] = data.ctrl[self._joints].copy(), command.grip
        seconds = np.abs(start - command.joints).max() / JOINT_SPEED_RAD_S
        for targets in np.linspace(start, command.joints, int(seconds / CONTROL_S / 2) + 2):
            data.ctrl[self._joints] = targets
            self.world.sleep(2 * CONTROL_S)
        self.world.sleep(SETTLE_S)

    def state(self) -> EffectorState:
        data = self.world.data
        joints = tuple(data.qpos[self._joints].tolist())
        sent = EffectorCommand(tuple(data.ctrl[self._joints].tolist()), bool(data.userdata[GRIP_FLAG]))
        return EffectorState(joints, self._hand.holds(joints, sent))
