"""A simulated suction cup, which holds by a limited force and only while it is sealed.

Its lip is a ring of sprung pads. Each presses itself to the surface with its share of the vacuum's force,
through one of MuJoCo's adhesion actuators, and friction does the rest. They come out only onto a surface that
closes the whole lip, and go back in as soon as air would get in.
"""

import mujoco
import numpy as np

from sofar_agent.hardware.ports import EffectorState
from sofar_agent.motion.robots.assembly import OWN_CONTACT_TYPE
from sofar_agent.motion.robots.effectors import SEAT_M, TOOL_LINK
from sofar_agent.motion.robots.hands import EffectorCommand, SuctionCup
from sofar_agent.motion.robots.links import ROBOT_GROUP
from sofar_agent.motion.robots.robot_model import TCP_SITE
from sofar_agent.sim.physics import STIFF_CONTACT, World
from sofar_agent.spatial.poses import UP, Array

PADS, RAYS_PER_PAD = 6, 4
PAD_RADIUS_M = 0.001
STOWED_M = SEAT_M + 0.006
"""How far behind the tool frame the pads wait, inside the cup."""
LIP_REACH_M = 0.006
"""Past the tool frame."""
MAX_STEP_M = 0.002
"""Between neighbouring points of the lip. A ledge or a crease any deeper leaks."""
PEEL_M = 0.001
LIP_N_M, LIP_DAMPING_N_S_M = 8000.0, 60.0
LIP_FRICTION = 0.6
PUMP_S, PUMP_STEPS, SETTLE_S = 0.2, 25, 0.1
_NOT_THE_ROBOT = (np.arange(6) != ROBOT_GROUP).astype(np.uint8)


def add_lip(spec: mujoco.MjSpec, cup: SuctionCup) -> None:
    for index, place in enumerate(_ring(cup)[::RAYS_PER_PAD]):
        name = f"lip {index}"
        pad = spec.body(TOOL_LINK).add_body(name=name, pos=place - UP * (STOWED_M + PAD_RADIUS_M), gravcomp=1)
        pad.add_joint(name=name, type=mujoco.mjtJoint.mjJNT_SLIDE, axis=UP, armature=0.3)
        geom = pad.add_geom(
            size=(PAD_RADIUS_M, 0, 0),
            mass=0.002,
            group=ROBOT_GROUP,
            contype=OWN_CONTACT_TYPE,
            **STIFF_CONTACT,
        )
        geom.priority, geom.friction[0] = 1, LIP_FRICTION
        geom.gap = PEEL_M
        spring = spec.add_actuator(name=name, target=name, trntype=mujoco.mjtTrn.mjTRN_JOINT)
        spring.set_to_position(kp=LIP_N_M, kv=LIP_DAMPING_N_S_M)
    for index in range(PADS):
        vacuum = spec.add_actuator(target=f"lip {index}", trntype=mujoco.mjtTrn.mjTRN_BODY)
        vacuum.gainprm[0] = cup.force_n / PADS


class SimSuction:
    """Its whole state is how far out the pads are sent and how hard they pull, which is in `ctrl`."""

    def __init__(self, world: World, cup: SuctionCup) -> None:
        self.world, self._ring = world, _ring(cup)
        first = world.model.actuator("lip 0").id
        self._pads, self._vacuum = slice(first, first + PADS), slice(first + PADS, first + 2 * PADS)
        world.on_step.append(self._check_seal)

    def command(self, command: EffectorCommand) -> None:
        if not command.grip:
            self._extend(np.zeros(PADS))
        elif not self._sealed:
            reach, bodies = self._surface(self._ring)
            closed = (bodies == bodies[0]).all() and reach.max() < STOWED_M + LIP_REACH_M
            if closed and np.abs(reach - np.roll(reach, 1)).max() < MAX_STEP_M:
                self._extend(reach[::RAYS_PER_PAD])
                # All of the force at once would fling a light thing about before the lip had settled on it.
                for share in np.geomspace(0.002, 1, PUMP_STEPS):
                    self.world.data.ctrl[self._vacuum] = share * self._sealed
                    self.world.sleep(PUMP_S / PUMP_STEPS)
        self.world.sleep(SETTLE_S)

    def state(self) -> EffectorState:
        """`holding` is what a vacuum switch would say."""
        return EffectorState((), self._sealed)

    @property
    def _sealed(self) -> bool:
        return bool(self.world.data.ctrl[self._pads].any())

    def _extend(self, reach: Array) -> None:
        data = self.world.data
        data.ctrl[self._pads], data.qpos[self._pads], data.qvel[self._pads] = reach, reach, 0
        data.ctrl[self._vacuum] = 0

    def _check_seal(self) -> None:
        if self._sealed:
            data = self.world.data
            gaps = self._surface(self._ring[::RAYS_PER_PAD])[0] - data.qpos[self._pads]
            if gaps.max() > PEEL_M:
                self._extend(np.zeros(PADS))

    def _surface(self, places: Array) -> tuple[Array, Array]:
        """How far ahead of the stowed pads the surface is at each place on the lip, and whose it is."""
        model, data = self.world.model, self.world.data
        site, geom = data.site(TCP_SITE), np.zeros(1, np.int32)
        axes = site.xmat.reshape(3, 3)
        reach, bodies = np.full(len(places), np.inf), np.zeros(len(places), int)
        for index, origin in enumerate(site.xpos + (places - UP * STOWED_M) @ axes.T):
            distance = mujoco.mj_ray(model, data, origin, axes[:, 2].copy(), _NOT_THE_ROBOT, True, -1, geom)
            if distance >= 0:
                reach[index], bodies[index] = distance, model.body_weldid[model.geom_bodyid[geom[0]]]
        return reach, bodies


def _ring(cup: SuctionCup) -> Array:
    angles = np.linspace(0, 2 * np.pi, PADS * RAYS_PER_PAD, endpoint=False)
    return (cup.radius_m - PAD_RADIUS_M) * np.column_stack([np.cos(angles), np.sin(angles), 0 * angles])
