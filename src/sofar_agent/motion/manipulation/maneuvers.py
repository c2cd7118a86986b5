"""What pushing, swinging and tipping share: the room on the support, and the arm's way through tool poses."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from sofar_agent.motion.manipulation.pairing import ARM_CLEARANCE_M
from sofar_agent.motion.paths.collision import CollisionWorld, PlanningState
from sofar_agent.motion.robots.hands import EffectorCommand, clearance
from sofar_agent.motion.robots.kinematics import Kinematics
from sofar_agent.spatial.clouds import voxel_downsample
from sofar_agent.spatial.poses import Array, glide, shifted
from sofar_agent.spatial.scene_graph import SceneGraph
from sofar_agent.spatial.shapes import COMPASS

HAND_CLEARANCE_M = 0.008
"""From the hand to the neighbours of the object that it moves."""
HAND_REACH_M = 0.25
RAISED_M = 0.002
EDGE_M = 0.03
"""How far the object's centre keeps from the edge of its support."""


@dataclass(frozen=True, eq=False)
class ArmPath:
    """Joint waypoints: in to the object, along with it, and away from it."""

    approach: Array
    stroke: Array
    retreat: Array


@dataclass(frozen=True, eq=False)
class Maneuver:
    """One move of an object that stays on its support."""

    hand: EffectorCommand
    """The hand's shape on its way in and out."""
    path: ArmPath
    change: Array
    """Takes the object from where it is to where it should come to rest, in the world frame."""


def outline_of(points: Array) -> Array:
    """(..., 48): how far points (..., N, 2 or 3) reach along each direction of the compass."""
    return (points[..., :2] @ COMPASS.T).max(axis=-2)


class Surroundings:
    """All that one object and the arm must keep clear of while the object moves on its support."""

    def __init__(self, kinematics: Kinematics, graph: SceneGraph, key: int) -> None:
        self.kinematics, self.graph, self.key = kinematics, graph, key
        self.body, self._support = graph.bodies[key], graph.level_under(key)
        self.floor_z_m = self._support.z_m
        others = list(graph.others(key).values())
        shapes = [*(body.shape for body in others), *graph.obstacles]
        outlines = [outline_of(shape.vertices) for shape in shapes if shape.top > self.floor_z_m + RAISED_M]
        self._outlines = np.array(outlines).reshape(-1, len(COMPASS))
        clouds = [voxel_downsample(body.surface, 0.006) for body in others]
        self._points = np.concatenate([np.zeros((0, 3)), *clouds])
        start = outline_of(self.body.shape.vertices)
        self._start_gaps_m, self._start_overreach_m = self._gaps_m(start), self._overreach_m(start)

    @cached_property
    def world(self) -> CollisionWorld:
        return CollisionWorld(self.kinematics.robot, self.graph, self.key)

    def has_room(self, outlines: Array, centers: Array, margin_m: float) -> Array:
        """Whether the object fits with each outline (..., 48) and centre (..., 2).

        It keeps the margin from each neighbour, or the gap that it starts with if that is less.
        """
        least_m = np.minimum(margin_m, self._start_gaps_m - RAISED_M)
        is_clear = np.all(self._gaps_m(outlines) >= least_m, axis=-1)
        is_inside = self._overreach_m(outlines) <= max(0.0, self._start_overreach_m + RAISED_M)
        edge_m = min(EDGE_M, float(self._support.covers(self.body.shape.center)) - RAISED_M)
        return is_clear & is_inside & (self._support.covers(centers) >= edge_m)

    def hand_fits(self, hand: EffectorCommand, poses: Array) -> bool:
        """Whether the hand keeps clear of the other objects at each tool pose."""
        boxes, tools = self.kinematics.robot.hand.boxes(hand), poses[:, :3, 3]
        low, high = tools.min(axis=0) - HAND_REACH_M, tools.max(axis=0) + HAND_REACH_M
        near = self._points[np.all((self._points > low) & (self._points < high), axis=1)]
        return all(clearance(boxes, pose, near) > HAND_CLEARANCE_M for pose in poses)

    def is_in_reach(self, tcp_to_world: Array) -> bool:
        return any(True for _ in self.kinematics.solutions(tcp_to_world, self.kinematics.robot.home, 1))

    def trace(
        self, hand: EffectorCommand, tools: Array, changes: Array, way_in: Array, way_out: Sequence[Array]
    ) -> ArmPath | None:
        """The arm's path through tool poses, while the object goes through as many changes.

        The hand comes straight from an offset of `way_in`, and leaves through the poses of `way_out`. Returns
        None if the arm cannot follow, or would meet anything but the object.
        """
        before = glide(tools[0], shifted(tools[0], way_in))[::-1]
        after = np.concatenate([glide(one, two) for one, two in pairwise([tools[-1], *way_out])])
        poses = np.concatenate([before, tools, after])
        if not self.hand_fits(hand, poses[::2]):
            return None
        moved = [changes[0]] * len(before) + list(changes) + [changes[-1]] * len(after)
        states = [PlanningState(hand, change, ignore=(self.key,)) for change in moved]
        # The end is the harder to reach, since the hand may have turned far by then.
        for end in self.kinematics.solutions(poses[-1], self.kinematics.robot.home):
            if self.world.clearance(end, states[-1], grazing=True) < ARM_CLEARANCE_M:
                continue
            backwards = self.kinematics.track(end, poses[-2::-1])
            if backwards is None:
                continue
            joints = backwards[::-1]
            if self._is_clear(joints, states):
                first, last = len(before), len(before) + len(tools) - 1
                return ArmPath(joints[: first + 1], joints[first : last + 1], joints[last:])
        return None

    def _is_clear(self, joints: Array, states: Sequence[PlanningState]) -> bool:
        """At its start the hand must be clear of the object too, for a free path to lead there."""
        if self.world.clearance(joints[0], PlanningState(states[0].hand, states[0].object_pose)) < RAISED_M:
            return False
        return all(
            self.world.clearance(posture, state, grazing=True) >= ARM_CLEARANCE_M
            for posture, state in zip(joints, states, strict=True)
        )

    def _gaps_m(self, outlines: Array) -> Array:
        """(..., K): from each outline to each neighbour."""
        nearest = -np.roll(outlines, len(COMPASS) // 2, axis=-1)
        return (nearest[..., None, :] - self._outlines).max(axis=-1)

    def _overreach_m(self, outlines: Array) -> Array:
        """How far each outline reaches out of the workspace."""
        (x_low, x_high), (y_low, y_high) = self.graph.workspace.x_m, self.graph.workspace.y_m
        return (outlines[..., :: len(COMPASS) // 4] - (x_high, y_high, -x_low, -y_low)).max(axis=-1)
