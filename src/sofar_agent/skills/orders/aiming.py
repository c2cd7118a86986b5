"""Pointing at an object with the hand, and looking at it with the camera on the wrist."""

from abc import abstractmethod
from collections.abc import Iterator
from contextlib import suppress
from typing import TypeVar

import numpy as np
from pydantic import Field

from sofar_agent.errors import GoalError, NoPathError
from sofar_agent.hardware.ports import sensor_of
from sofar_agent.motion.paths.arm_viewpoints import ROLLS_RAD, view_posture
from sofar_agent.motion.paths.collision import CollisionWorld
from sofar_agent.motion.paths.plan import Plan
from sofar_agent.perception import pictures
from sofar_agent.scene.arguments import Arguments, ObjectRef
from sofar_agent.skills.orders.order import Order, OrderGoal
from sofar_agent.skills.recovery import recover
from sofar_agent.skills.skill import Unfinished
from sofar_agent.skills.workcell import Workcell
from sofar_agent.spatial.goals import Check
from sofar_agent.spatial.poses import (
    UP,
    Array,
    angle_between,
    invert,
    look_at,
    make_pose,
    rotation_angle,
    spin,
    unit,
)

POINTING_GAP_M = 0.07
POINTING_SLOPES_RAD = np.radians([60, 75, 45, 89])
VIEW_AZIMUTHS_RAD = (None, np.pi, np.pi / 2, -np.pi / 2)
"""From above first, which also shows what is in it."""
AIMED_DEG = 10.0
CLOSE_UP_MARGIN = 1.6


class AimArguments(Arguments):
    object: ObjectRef


class PointArguments(AimArguments):
    from_above: bool = Field(default=False, description="Hover straight over it.")


class AimGoal(OrderGoal, frozen=True):
    from_above: bool = False


Aimed = TypeVar("Aimed", bound=AimArguments)


class _AimingOrder(Order[Aimed, AimGoal]):
    goal = AimGoal
    verb: str

    def bind(self, cell: Workcell, arguments: Aimed) -> AimGoal:
        key = cell.find(arguments.object)
        if cell.arm.attached is not None:
            recover(cell)
        cell.memory.focus, label = key, cell.scene.last_known(key).label
        reply = f"I am {self.verb}ing at the {label}."
        return AimGoal(subject=key, text=f"{self.verb} at the {label}", reply=reply)

    def plan(self, cell: Workcell, goal: AimGoal) -> Plan:
        for target in self.targets(cell, goal):
            with suppress(NoPathError):
                planner = cell.planner()
                planner.move_to(self.verb, target)
                return planner.build()
        raise NoPathError(f"I cannot reach a place from which to {goal.text}. Move it closer to me.")

    def verify(self, cell: Workcell, goal: AimGoal) -> list[Check]:
        pose, center = self.aimed_pose(cell), cell.scene.track(goal.subject).body.shape.center
        miss_deg = np.degrees(angle_between(pose[:3, 2], center - pose[:3, 3]))
        return [Check.at_most("aimed at it, off by", miss_deg, AIMED_DEG, "deg")]

    @abstractmethod
    def targets(self, cell: Workcell, goal: AimGoal) -> Iterator[Array]:
        """Poses of the tool, or postures, that would do. The best comes first."""

    @abstractmethod
    def aimed_pose(self, cell: Workcell) -> Array:
        """The pose, as it is now, whose z axis is to pass through the object."""


class PointAt(_AimingOrder[PointArguments]):
    name = "point_at"
    description = "Point the empty hand at an object."
    cues = ("point at", "point to", "point out", "show", "hover")
    arguments = PointArguments
    verb = "point"

    def bind(self, cell: Workcell, arguments: PointArguments) -> AimGoal:
        goal = super().bind(cell, arguments)
        if not arguments.from_above:
            return goal
        place = f"over the {cell.scene.last_known(goal.subject).label}"
        return AimGoal(
            subject=goal.subject, text=f"hover {place}", reply=f"My hand is {place}.", from_above=True
        )

    def targets(self, cell: Workcell, goal: AimGoal) -> Iterator[Array]:
        """The hand comes from the arm's own side, so that it hides nothing from someone across the table."""
        shape, world_to_tcp = cell.scene.track(goal.subject).body.shape, invert(cell.arm.tcp_to_world())
        inward = unit((cell.arm.kinematics.base - shape.center) * (1, 1, 0))
        for slope in POINTING_SLOPES_RAD[-1:] if goal.from_above else POINTING_SLOPES_RAD:
            outward = np.cos(slope) * inward + np.sin(slope) * UP
            aimed = look_at(shape.center + (shape.extent(outward) + POINTING_GAP_M) * outward, shape.center)
            poses = [aimed @ make_pose(spin(UP, roll)) for roll in ROLLS_RAD]
            yield from sorted(poses, key=lambda pose: rotation_angle(world_to_tcp @ pose))

    def aimed_pose(self, cell: Workcell) -> Array:
        return cell.arm.tcp_to_world()


class LookAt(_AimingOrder[AimArguments]):
    name = "look_at"
    description = "Aim the wrist camera at an object, and stay there."
    cues = ("look", "inspect", "examine")
    arguments = AimArguments
    verb = "look"

    def bind(self, cell: Workcell, arguments: AimArguments) -> AimGoal:
        _wrist(cell)
        return super().bind(cell, arguments)

    def targets(self, cell: Workcell, goal: AimGoal) -> Iterator[Array]:
        arm, shape = cell.arm, cell.scene.track(goal.subject).body.shape
        world, (mount, min_range_m) = CollisionWorld(arm.model, cell.scene.graph()), _wrist(cell)
        for azimuth_rad in VIEW_AZIMUTHS_RAD:
            posture = view_posture(
                arm.kinematics, world, mount, shape, azimuth_rad, arm.joints(), min_range_m
            )
            if posture is not None:
                yield posture

    def execute(self, cell: Workcell, goal: AimGoal, plan: Plan) -> Unfinished:
        super().execute(cell, goal, plan)
        frame, track = cell.arm_observer.glance(), cell.scene.last_known(goal.subject)
        if frame is not None:
            close_up, _ = pictures.close_up(frame, track.body.shape.vertices, CLOSE_UP_MARGIN)
            cell.log.picture(f"The {track.label}, from the wrist", close_up)
        return None

    def aimed_pose(self, cell: Workcell) -> Array:
        return cell.arm.tcp_to_world() @ _wrist(cell)[0]


def _wrist(cell: Workcell) -> tuple[Array, float]:
    """The wrist camera's pose on the tool, and its least range. Raises GoalError if there is none."""
    camera = cell.arm_observer.wrist
    if camera is None or camera.camera_to_tcp is None:
        raise GoalError("I have no camera on my wrist to aim. Ask me about it, or have me point at it.")
    return camera.camera_to_tcp, sensor_of(camera).min_range_m
