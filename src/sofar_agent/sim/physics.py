"""The MuJoCo world: a robot, a table and free objects, which move by contact forces alone."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import combinations
from typing import Any

import mujoco
import numpy as np
import trimesh
from scipy.spatial.distance import cdist

from sofar_agent.errors import InputError
from sofar_agent.motion.robots.mujoco_parts import placed, world_pose
from sofar_agent.sim.scenes import SceneObject
from sofar_agent.spatial.poses import UP, Array, shifted, transform
from sofar_agent.spatial.shapes import convex_hull

TIMESTEP_S = 0.002
TABLE_X_M, TABLE_Y_M = (-0.25, 1.0), (-0.65, 0.65)
FLOOR_Z_M = -0.75
FRICTION = (0.9, 0.004, 0.0003)
"""Sliding, then the arms in metres of twisting and rolling friction, without which a can rolls for ever."""
STIFF_CONTACT = {"solref": (0.004, 1.0), "solimp": (0.98, 0.999, 0.001, 0.5, 2)}
"""MuJoCo's default lets a gripper sink centimetres into a light object."""
SETTLING_SPEED_M_S = 0.25
MAX_SETTLING_S = 8.0
REST_SPEED_M_S = 0.002
MAX_OVERLAP_M = 0.01
JOINT_ARMATURE = 0.01
"""Keeps a light door's stops and friction from going soft, since MuJoCo scales them by inertia."""
WHOLE_STATE = mujoco.mjtState.mjSTATE_INTEGRATION
SLEEP = int(mujoco.mjtEnableBit.mjENBL_SLEEP)
AWAKE_WITHIN_M, WATCH_PERIOD_S = 0.02, 0.1


class World:
    """Also the robot's `Clock`: time passes only while it steps."""

    def __init__(self, spec: mujoco.MjSpec, objects: Sequence[SceneObject]) -> None:
        self.objects = tuple(objects)
        self.on_step: list[Callable[[], None]] = []
        """Called after each batch of steps, for whoever watches or disturbs the world."""
        self.on_substep: list[Callable[[], None]] = []
        """Called after every single step, which is slow."""
        option = spec.option
        option.timestep, option.cone = TIMESTEP_S, mujoco.mjtCone.mjCONE_ELLIPTIC
        option.impratio, option.noslip_iterations = 10, 3
        # What rests, and touches nothing that moves, is left out of the steps. That is five times as quick.
        option.enableflags |= SLEEP
        _add_furniture(spec)
        for index, item in enumerate(objects):
            _add_object(spec, f"object {index}", item)
        self.model = spec.compile()
        self.data, self._unstepped = mujoco.MjData(self.model), mujoco.MjData(self.model)
        self._watched_s = -np.inf
        self.bodies = [self.model.body(f"object {index}").id for index in range(len(objects))]
        self._dofs = self.model.body_dofadr[self.bodies][:, None] + np.arange(6)
        self.part_bodies = [
            {part.name: self.model.body(f"object {index}/{part.name}").id for part in item.model.parts}
            for index, item in enumerate(objects)
        ]
        """For each object, the body of each of its moving parts."""
        for item, bodies in zip(objects, self.part_bodies, strict=True):
            for part in item.model.parts:
                self.joint_value(bodies[part.name])[:] = item.opened.get(part.name, 0) * part.travel
        made_of = (self.model.nq, self.model.nu, [(item.id, item.model.name) for item in objects])
        self._fingerprint = hashlib.sha256(repr(made_of).encode()).digest()[:8]

    def now(self) -> float:
        return float(self.data.time)

    def sleep(self, seconds: float) -> None:
        steps = max(1, round(seconds / TIMESTEP_S))
        if abs(self.data.time - self._watched_s) > WATCH_PERIOD_S:
            self._keep_awake_near_robot()
        for batch in [1] * steps if self.on_substep else [steps]:
            mujoco.mj_step(self.model, self.data, batch)
            for hook in self.on_substep:
                hook()
        for hook in self.on_step:
            hook()

    def _keep_awake_near_robot(self) -> None:
        """MuJoCo judges rest by speed alone, so what the robot lets go of could fall asleep in the air."""
        model, self._watched_s = self.model, self.data.time
        trees = model.body_treeid[model.geom_bodyid]
        is_object = np.isin(trees, model.body_treeid[self.bodies])
        is_robot = (trees >= 0) & ~is_object
        gaps_m = cdist(self.data.geom_xpos[is_object], self.data.geom_xpos[is_robot])
        gaps_m -= model.geom_rbound[is_object, None] + model.geom_rbound[is_robot]
        near = trees[is_object][(gaps_m < AWAKE_WITHIN_M).any(axis=1)]
        model.tree_sleep_policy[trees[is_object]] = mujoco.mjtSleepPolicy.mjSLEEP_ALLOWED
        model.tree_sleep_policy[near] = mujoco.mjtSleepPolicy.mjSLEEP_NEVER

    @contextmanager
    def all_awake(self) -> Iterator[None]:
        """Step resting objects too, so that one which only hesitates on an edge goes on to fall."""
        self.model.opt.enableflags &= ~SLEEP
        try:
            yield
        finally:
            self.model.opt.enableflags |= SLEEP

    def contacts(self) -> Any:
        """MuJoCo's list of all contacts. The one in `data` lacks those of resting objects."""
        self._unstepped.qpos[:] = self.data.qpos
        mujoco.mj_kinematics(self.model, self._unstepped)
        mujoco.mj_collision(self.model, self._unstepped)
        return self._unstepped.contact

    def save(self) -> bytes:
        """All of the world's state. So an actuator keeps its own in MuJoCo's: in `ctrl` or `userdata`."""
        state = np.empty(mujoco.mj_stateSize(self.model, WHOLE_STATE), "<f8")
        mujoco.mj_getState(self.model, self.data, state, WHOLE_STATE)
        return self._fingerprint + state.tobytes()

    def restore(self, saved: bytes) -> None:
        if not saved.startswith(self._fingerprint):
            raise InputError("The scene or the robot is not the one that this run began with. Put it back.")
        state = np.frombuffer(saved.removeprefix(self._fingerprint), "<f8").copy()
        mujoco.mj_setState(self.model, self.data, state, WHOLE_STATE)
        mujoco.mj_forward(self.model, self.data)

    def body_to_world(self, body: int) -> Array:
        return world_pose(self.data.body(body))

    @property
    def object_velocities(self) -> Array:
        """(N, 6): linear in the world frame, then angular in the object's."""
        return self.data.qvel[self._dofs]

    def velocity_of(self, index: int) -> Array:
        """One object's row of those, as a view."""
        return self.data.qvel[self._dofs[index, 0] :][:6]

    def joint_value(self, part_body: int) -> Array:
        """How far a moving part is open, as a view of one number."""
        return self.data.joint(self.model.body_jntadr[part_body]).qpos

    @property
    def surfaces(self) -> list[tuple[trimesh.Trimesh, int]]:
        """All that cameras see of the objects, each with the body that carries it."""
        shown = []
        for item, body, bodies in zip(self.objects, self.bodies, self.part_bodies, strict=True):
            shown += [(surface, body) for surface in item.model.surfaces]
            shown += [(surface, bodies[part.name]) for part in item.model.parts for surface in part.surfaces]
        return shown

    def settle(self) -> None:
        """Let the objects come to rest gently, so that one given a little high does not bounce over."""
        mujoco.mj_forward(self.model, self.data)
        self._refuse_overlaps()
        calm_s = 0.0
        while calm_s < 0.15 and self.data.time < MAX_SETTLING_S:
            mujoco.mj_step(self.model, self.data, 5)
            velocities = self.object_velocities
            velocities[:, :3] = np.clip(velocities[:, :3], -SETTLING_SPEED_M_S, SETTLING_SPEED_M_S)
            velocities[:, 3:] *= 0.95
            self.data.qvel[self._dofs] = velocities
            still = np.all(np.abs(velocities) * (1, 1, 1, 0.05, 0.05, 0.05) < REST_SPEED_M_S)
            calm_s = calm_s + 5 * TIMESTEP_S if still else 0.0
        for item, body in zip(self.objects, self.bodies, strict=True):
            if self.data.xipos[body, 2] < -0.02:
                raise InputError(
                    f"The object {item.id!r} fell off the table, which spans x {TABLE_X_M[0]} to "
                    f"{TABLE_X_M[1]} m and y {TABLE_Y_M[0]} to {TABLE_Y_M[1]} m. Change its position."
                )
        self.data.time = 0.0

    def _refuse_overlaps(self) -> None:
        names = {
            body: f"the object {item.id!r}" for item, body in zip(self.objects, self.bodies, strict=True)
        }
        for geoms, distance in zip(self.data.contact.geom, self.data.contact.dist, strict=True):
            bodies = self.model.body_rootid[self.model.geom_bodyid[geoms]]
            if distance < -MAX_OVERLAP_M and any(body in names for body in bodies):
                first, second = (names.get(body, "the robot") for body in bodies)
                raise InputError(f"In the scene, {first} and {second} overlap. Move one of them.")


def _add_furniture(spec: mujoco.MjSpec) -> None:
    half = (np.ptp(TABLE_X_M) / 2, np.ptp(TABLE_Y_M) / 2, 0.05)
    middle = (np.mean(TABLE_X_M), np.mean(TABLE_Y_M), -half[2])
    common = {"friction": FRICTION, **STIFF_CONTACT}
    spec.worldbody.add_geom(name="table", type=mujoco.mjtGeom.mjGEOM_BOX, size=half, pos=middle, **common)
    spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_PLANE, size=(3, 3, 1), pos=(0, 0, FLOOR_Z_M), **common)


def _add_object(spec: mujoco.MjSpec, name: str, item: SceneObject) -> None:
    pieces = item.model.pieces
    # A mesh's origin may be anywhere in it, so one that starts partly in the table is lifted out.
    sunk_m = max(0.0, -transform(item.mesh_to_world, np.concatenate(pieces))[:, 2].min())
    pose = shifted(item.mesh_to_world, UP * sunk_m)
    body = spec.worldbody.add_body(name=name, **placed(pose))
    body.add_freejoint()
    if item.fixed:
        bolt = spec.add_equality(
            type=mujoco.mjtEq.mjEQ_WELD, objtype=mujoco.mjtObj.mjOBJ_BODY, name1=name, **STIFF_CONTACT
        )
        bolt.data[:10] = 0  # With no pose given, it is held where it starts.
    _add_pieces(spec, body, pieces, item.model.mass_kg)
    carriers: dict[str | None, mujoco.MjsBody] = {None: body}
    for part in item.model.parts:
        # Its weight is borne, as a lid's is by a stay.
        link = carriers[part.name] = carriers[part.parent].add_body(name=f"{name}/{part.name}", gravcomp=1)
        link.add_joint(
            type=mujoco.mjtJoint.mjJNT_SLIDE if part.hinge is None else mujoco.mjtJoint.mjJNT_HINGE,
            pos=(0, 0, 0) if part.hinge is None else part.hinge,
            axis=part.axis,
            range=(
                0,
                np.degrees(part.travel) if spec.compiler.degree and part.hinge is not None else part.travel,
            ),
            limited=True,
            frictionloss=part.friction,
            damping=part.friction + np.sqrt(part.spring * JOINT_ARMATURE),
            stiffness=part.spring,
            armature=JOINT_ARMATURE,
            solref_limit=STIFF_CONTACT["solref"],
            solimp_limit=STIFF_CONTACT["solimp"],
        )
        _add_pieces(spec, link, part.pieces, part.mass_kg)
    # Joints alone guide the parts, whose convex pieces overlap where they fit closely.
    for one, two in combinations(carriers.values(), 2):
        spec.add_exclude(bodyname1=one.name, bodyname2=two.name)


def _add_pieces(spec: mujoco.MjSpec, body: mujoco.MjsBody, pieces: Sequence[Array], mass_kg: float) -> None:
    volumes = np.array([convex_hull(piece).volume for piece in pieces])
    for index, (piece, share) in enumerate(zip(pieces, volumes / volumes.sum(), strict=True)):
        mesh = spec.add_mesh(
            name=f"{body.name} {index}", uservert=piece.ravel(), maxhullvert=max(32, 400 // len(pieces))
        )
        body.add_geom(
            type=mujoco.mjtGeom.mjGEOM_MESH,
            meshname=mesh.name,
            mass=mass_kg * share,
            condim=6,
            friction=FRICTION,
            **STIFF_CONTACT,
        )
