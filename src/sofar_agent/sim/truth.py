"""What only the simulator knows. For scoring, reports and training data: the agent never imports this."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any

import mujoco
import numpy as np

from sofar_agent.hardware.ports import Robot
from sofar_agent.sim.object_model import ObjectModel
from sofar_agent.sim.physics import TIMESTEP_S, World
from sofar_agent.spatial.poses import Array, quat_xyzw
from sofar_agent.spatial.shapes import Shape

TOUCH_M = 0.0005
WATCH_S, WATCH_READINGS = 0.2, 5


@dataclass(frozen=True, eq=False)
class TrueObject:
    model: ObjectModel
    mesh_to_world: Array
    speed_m_s: float
    """Of a point 5 cm from its centre, at most."""
    touches: frozenset[str]
    """Object ids, `table` and `robot`."""
    openings: Mapping[str, float] = field(default_factory=dict)
    """How far each moving part is open, in metres or radians."""

    @cached_property
    def shape(self) -> Shape:
        return hull_of(self.model).moved(self.mesh_to_world)

    def labels(self, phrase: str) -> Array:
        """Every right answer to a phrase, in the world frame."""
        return {**self.model.texture_directions, **self.model.directions}[phrase] @ self.mesh_to_world[
            :3, :3
        ].T

    def pose_fields(self) -> dict[str, Any]:
        joints = {name: round(value, 4) for name, value in self.openings.items()}
        return {
            "position": self.mesh_to_world[:3, 3].round(6).tolist(),
            "quat_xyzw": quat_xyzw(self.mesh_to_world).round(6).tolist(),
            **({"joints": joints} if joints else {}),
        }


@lru_cache(maxsize=128)
def hull_of(model: ObjectModel) -> Shape:
    return Shape.of(np.concatenate(model.pieces))


def world_of(robot: Robot) -> World | None:
    """None for a real robot."""
    return robot.clock if isinstance(robot.clock, World) else None


def snapshot(world: World) -> dict[str, TrueObject]:
    names = {0: "table"} | {body: item.id for item, body in zip(world.objects, world.bodies, strict=True)}
    contacts = world.contacts()
    touching = world.model.geom_bodyid[contacts.geom[contacts.dist < TOUCH_M]]
    pairs = world.model.body_rootid[touching].tolist()
    return {
        item.id: TrueObject(
            item.model,
            world.body_to_world(body),
            float(np.linalg.norm(velocity[:3]) + 0.05 * np.linalg.norm(velocity[3:])),
            frozenset(names.get(sum(pair) - body, "robot") for pair in pairs if body in pair),
            {name: float(world.joint_value(part)[0]) for name, part in parts.items()},
        )
        for item, body, velocity, parts in zip(
            world.objects, world.bodies, world.object_velocities, world.part_bodies, strict=True
        )
    }


def watch(world: World, seconds: float) -> dict[str, TrueObject]:
    """The state after a wait, with speeds and contacts taken over its last moments.

    A resting mesh loses a contact for one step now and then, which a single reading would take for motion.
    """
    with world.all_awake():
        world.sleep(seconds - WATCH_S)
        readings = [snapshot(world)]
        for _ in range(WATCH_READINGS):
            world.sleep(WATCH_S / WATCH_READINGS)
            readings.append(snapshot(world))
    return {
        key: replace(
            last,
            speed_m_s=float(
                np.linalg.norm(last.shape.vertices - readings[0][key].shape.vertices, axis=1).max()
            )
            / WATCH_S,
            touches=frozenset().union(*(reading[key].touches for reading in readings)),
        )
        for key, last in readings[-1].items()
    }


def slide(world: World, object_id: str, offset_xy: Array, seconds: float = 0.4) -> None:
    """Push an object steadily along the table while the world runs on, as a careful hand would."""
    velocity = world.velocity_of([item.id for item in world.objects].index(object_id))
    for _ in range(round(seconds / TIMESTEP_S)):
        velocity[:2], velocity[3:] = offset_xy / seconds, 0
        world.sleep(TIMESTEP_S)
    velocity[:] = 0


def knock(world: World, object_id: str, velocity_m_s: Array) -> None:
    """Strike an object, as a careless hand would."""
    index = [item.id for item in world.objects].index(object_id)
    world.velocity_of(index)[:3] += velocity_m_s


def put(world: World, object_id: str, place_xy: Array) -> None:
    """Stand an object that nothing holds somewhere else at once, as a quick hand would."""
    body = world.bodies[[item.id for item in world.objects].index(object_id)]
    world.data.joint(world.model.body_jntadr[body]).qpos[:2] = place_xy


def push_on(world: World, object_id: str) -> Array:
    """The net force on an object, in newtons, from all that touches it but the table."""
    model, data = world.model, world.data
    body = world.bodies[[item.id for item in world.objects].index(object_id)]
    pairs = model.body_rootid[model.geom_bodyid[data.contact.geom]]
    total, wrench = np.zeros(3), np.zeros(6)
    for index in np.flatnonzero((pairs == body).any(axis=1) & pairs.all(axis=1)):
        mujoco.mj_contactForce(model, data, index, wrench)
        total += (1 if pairs[index, 1] == body else -1) * wrench[:3] @ data.contact.frame[index].reshape(3, 3)
    return total
