"""What an arm with five joints can reach. Its tool can point only within one upright plane through its base.

The usual such arm turns on its base, bends at three parallel joints, and rolls its tool. A point in the plane
is a complex number here: its distance outwards, plus i times its height.
"""

from dataclasses import dataclass

import mujoco
import numpy as np
from scipy.spatial.transform import Rotation

from sofar_agent.motion.robots.mujoco_parts import posed, world_pose
from sofar_agent.motion.robots.robot_model import TCP_SITE, RobotModel
from sofar_agent.spatial.poses import UP, Array, invert, transform, unit

PARALLEL = 0.999


@dataclass(frozen=True, eq=False)
class ArmPlane:
    base: Array
    """A point on the first joint's axis."""
    aside_m: float
    """How far the plane passes to the left of that."""
    hub: Array
    """In the tool's frame: the nearest point on the axis about which it rolls."""
    chain: Array
    """At home: the three parallel joints and the hub, in the plane."""
    approach: complex
    """At home."""
    signs: Array
    """1 for each of those joints that turns upwards as it grows, and else -1."""
    room: Array
    """(3, 2): how far each can go from home, down and up."""

    @classmethod
    def of(cls, robot: RobotModel, model: mujoco.MjModel) -> "ArmPlane | None":
        """None unless the arm is built that way."""
        if robot.joint_count != 5 or np.any(model.jnt_type[:5] != mujoco.mjtJoint.mjJNT_HINGE):
            return None
        data = posed(model, robot.home)
        axes, anchors, tool = data.xaxis[:5], data.xanchor[:5], world_pose(data.site(TCP_SITE))
        alignments = [axes[0] @ UP, *(axes[2:4] @ axes[1]), axes[4] @ tool[:3, 2]]
        if np.abs(alignments).min() < PARALLEL or np.abs(axes[[0, 4]] @ axes[1]).max() > 0.02:
            return None
        hub = transform(invert(tool), anchors[4]) * (1, 1, 0)
        offsets = np.vstack([anchors[1:4], transform(tool, hub)]) - anchors[0]
        outward = np.cross(axes[1], UP)
        outward *= 1 if outward @ offsets[3] >= 0 else -1
        left, in_plane = np.cross(UP, outward), outward + 1j * UP
        return cls(
            anchors[0].copy(),
            float(offsets[3] @ left),
            hub,
            offsets @ in_plane,
            complex(tool[:3, 2] @ in_plane),
            -np.sign(axes[1:4] @ left),
            model.jnt_range[1:4] - robot.home[1:4, None],
        )

    def lean_rad(self, poses: Array) -> Array:
        """How far tool poses (..., 4, 4) point out of the plane, to its left."""
        _, left = self._directions(poses)
        return np.arcsin(np.clip((poses[..., :3, 2] * left).sum(axis=-1), -1, 1))

    def turn_rad(self, poses: Array) -> Array:
        """The least turn about the vertical that makes each pose point within the plane."""
        outward, left = self._directions(poses)
        approach = poses[..., :3, 2]
        angle = np.arctan2((approach * left).sum(axis=-1), (approach * outward).sum(axis=-1))
        return np.pi / 2 - (angle + np.pi / 2) % np.pi

    def snapped(self, poses: Array) -> Array:
        """Poses (N, 4, 4), each turned on the spot by as little as makes it point within the plane."""
        _, left = self._directions(poses)
        axes = unit(np.cross(left, poses[:, :3, 2]) + 1e-9)
        turned = poses.copy()
        turned[:, :3, :3] = (
            Rotation.from_rotvec(axes * self.lean_rad(poses)[:, None]).as_matrix() @ poses[:, :3, :3]
        )
        return turned

    def margin_rad(self, poses: Array) -> Array:
        """How far the three parallel joints stay from their limits and from a straight elbow, at each pose.

        It is negative where a pose is out of reach. Any lean out of the plane is ignored.
        """
        in_plane = self._directions(poses)[0] + 1j * UP
        shoulder, elbow, wrist, hub = self.chain
        upper, fore = elbow - shoulder, wrist - elbow
        pitch = np.angle((poses[..., :3, 2] * in_plane).sum(axis=-1) / self.approach)
        span = (self._offsets(poses) * in_plane).sum(axis=-1) - np.exp(1j * pitch) * (hub - wrist) - shoulder
        cosine = (np.abs(span) ** 2 - abs(upper) ** 2 - abs(fore) ** 2) / (2 * abs(upper * fore))
        # The elbow stays bent the way that it is at home.
        bend = np.copysign(np.arccos(np.clip(cosine, -1, 1)), np.angle(fore / upper))
        first = np.angle(span / (abs(upper) + abs(fore) * np.exp(1j * bend)) / upper)
        second = bend - np.angle(fore / upper)
        moves = np.angle(np.exp(1j * np.stack([first, second, pitch - first - second], axis=-1))) * self.signs
        margins = np.minimum(moves - self.room[:, 0], self.room[:, 1] - moves).min(axis=-1)
        return np.where(np.abs(cosine) < 1, np.minimum(margins, np.abs(bend)), -1.0)

    def _offsets(self, poses: Array) -> Array:
        return poses[..., :3, :3] @ self.hub + poses[..., :3, 3] - self.base

    def _directions(self, poses: Array) -> tuple[Array, Array]:
        """Outwards and to the left, for the plane that passes through each pose."""
        offsets = self._offsets(poses)
        distance = np.maximum(np.hypot(offsets[..., 0], offsets[..., 1]), abs(self.aside_m) + 1e-9)
        heading = np.arctan2(offsets[..., 1], offsets[..., 0]) - np.arcsin(self.aside_m / distance)
        outward = np.stack([np.cos(heading), np.sin(heading), np.zeros_like(heading)], axis=-1)
        return outward, np.cross(UP, outward)
