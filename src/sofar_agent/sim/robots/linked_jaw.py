"""A simulated jaw of any linkage: one motor of limited force, and every other joint geared to it."""

from collections.abc import Sequence

import mujoco
import numpy as np
from numpy.polynomial import Polynomial

from sofar_agent.hardware.ports import EffectorState
from sofar_agent.motion.robots.hands import EffectorCommand
from sofar_agent.motion.robots.linked_jaw import LinkedJaw
from sofar_agent.motion.robots.links import Link
from sofar_agent.sim.physics import World
from sofar_agent.sim.robots.actuators import CONTROL_S, EMPTY_WIDTH_M, add_servo, make_grippy

SPEED_M_S = 0.1
"""Of the opening."""
FULL_FORCE_M, SQUEEZE_M = 0.01, 0.015
"""The motor gives its full force this far from its target, and a grip aims that far past closed."""
LAG_S, SETTLE_S = 0.03, 0.15
ROTOR_KG_M2, ROTOR_KG = 0.003, 1.0
"""A geared motor's inertia. Without it the gearing between such light links would be soft."""
GEAR_SOLREF, GEAR_SOLIMP = (0.005, 1), (0.98, 0.99)


def add_geared_drive(spec: mujoco.MjSpec, jaw: LinkedJaw, links: Sequence[Link], force_n: float) -> None:
    """Each finger squeezes with about `force_n`. The fingers stay parallel, and wrap round nothing."""
    joints = [link.joint for link in links if link.joint is not None]
    drive, turns = joints[jaw.drive], (jaw.postures - [joint.reference for joint in joints]).T
    for joint, turn in zip(joints, turns, strict=True):
        physical = spec.joint(joint.name)
        physical.armature = ROTOR_KG if joint.slides else ROTOR_KG_M2
        physical.solref_limit, physical.solimp_limit[:2] = GEAR_SOLREF, GEAR_SOLIMP
        if joint is not drive:
            physical.limited = mujoco.mjtLimited.mjLIMITED_FALSE
            gear = spec.add_equality(type=mujoco.mjtEq.mjEQ_JOINT, name1=joint.name, name2=drive.name)
            curve = Polynomial.fit(turns[jaw.drive], turn, 4).convert().coef
            gear.data[:5] = np.pad(curve, (0, 5 - len(curve)))
            gear.solref, gear.solimp[:2] = GEAR_SOLREF, GEAR_SOLIMP
    for link in links[1:]:
        for geom in spec.body(link.name).geoms:
            make_grippy(geom)
    per_m = abs(_drive_per_m(jaw))
    effort = force_n / per_m
    stiffness = effort / (FULL_FORCE_M * per_m)
    add_servo(spec, drive.name, stiffness, LAG_S * stiffness, effort)


class SimLinkedJaw:
    def __init__(self, world: World, jaw: LinkedJaw, arm_joints: int) -> None:
        self.world, self._jaw, self._motor = world, jaw, arm_joints
        self._joints = slice(arm_joints, arm_joints + len(jaw.rest.joints))
        self._closed, self._per_m = jaw.closed.joints[jaw.drive], _drive_per_m(jaw)
        world.data.qpos[self._joints] = jaw.rest.joints
        world.data.ctrl[self._motor] = jaw.rest.joints[jaw.drive]

    def command(self, command: EffectorCommand) -> None:
        data = self.world.data
        goal = self._closed - SQUEEZE_M * self._per_m if command.grip else command.joints[self._jaw.drive]
        # A grip that is repeated must not slacken first.
        start = data.ctrl[self._motor] if command.grip else data.qpos[self._joints][self._jaw.drive]
        seconds = abs((goal - start) / self._per_m) / SPEED_M_S
        for target in np.linspace(start, goal, int(seconds / CONTROL_S / 2) + 2):
            data.ctrl[self._motor] = target
            self.world.sleep(2 * CONTROL_S)
        self.world.sleep(SETTLE_S)

    def state(self) -> EffectorState:
        joints = tuple(self.world.data.qpos[self._joints].tolist())
        is_squeezing = (self._closed - self.world.data.ctrl[self._motor]) / self._per_m > SQUEEZE_M / 2
        is_apart = self._jaw.width_m(joints) > self._jaw.width_at(0) + EMPTY_WIDTH_M
        return EffectorState(joints, bool(is_squeezing and is_apart))


def _drive_per_m(jaw: LinkedJaw) -> float:
    """How far the driven joint goes for each metre of opening, on the whole."""
    return float((jaw.postures[-1, jaw.drive] - jaw.postures[0, jaw.drive]) / np.ptp(jaw.widths_m))
