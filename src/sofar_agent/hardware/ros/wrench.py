"""The force on the tool, from a `WrenchStamped` topic."""

import time

import numpy as np

from sofar_agent.errors import InputError
from sofar_agent.hardware.ros.messages import Message, frame_of, vector_of
from sofar_agent.hardware.ros.rosbridge import Rosbridge
from sofar_agent.hardware.ros.tf import TransformTree, listening
from sofar_agent.motion.robots.assembly import ARM_PREFIX
from sofar_agent.motion.robots.mujoco_parts import posed, world_pose
from sofar_agent.motion.robots.robot_model import RobotModel
from sofar_agent.spatial.poses import Array

WRENCH = "geometry_msgs/msg/WrenchStamped"
PERIOD_S = 0.005


class Wrench:
    """Its frame is found once, on a link of the arm's model. From then on the joints say how it is turned."""

    def __init__(self, bridge: Rosbridge, topic: str, robot: RobotModel) -> None:
        self._link, self._topic, self._model = bridge.link, topic, robot.make_spec().compile()
        first = bridge.first_messages({topic: WRENCH}, bridge.link.timeouts.connect_s).get(topic)
        if first is None:
            raise InputError(f"Nothing is published on {topic} at {bridge.url}. Check the arm's `wrench`.")
        self._hear(first)
        self._body, self._to_body = self._locate(bridge, frame_of(first))
        bridge.subscribe(topic, WRENCH, self._hear, period_s=PERIOD_S)

    def force(self, joints: Array) -> Array:
        """In the world frame. Raises TrackingError if the reading is stale."""
        force, heard_s = self._latest
        if (age_s := time.monotonic() - heard_s) > self._link.timeouts.read_s:
            raise self._link.lost(f"{self._topic} has been silent for {age_s:.1f} s")
        if not np.isfinite(force).all():
            raise self._link.lost(f"{self._topic} reads as no number")
        return world_pose(posed(self._model, joints).body(self._body))[:3, :3] @ self._to_body @ force

    def _locate(self, bridge: Rosbridge, frame: str) -> tuple[str, Array]:
        """The nearest link above the frame that the model has, and the frame's rotation in that link."""
        bodies = {self._model.body(index).name for index in range(self._model.nbody)}
        tree, end = TransformTree(), time.monotonic() + bridge.link.timeouts.connect_s
        with listening(bridge, tree):
            while time.monotonic() < end:
                for link, pose in tree.ancestors(frame).items():
                    if ARM_PREFIX + link in bodies:
                        return ARM_PREFIX + link, pose[:3, :3]
                time.sleep(PERIOD_S)
        raise InputError(
            f"{self._topic} is in the frame {frame!r}, which TF joins to no link of the arm's model. Give "
            "the robot's own description as the arm's `file`."
        )

    def _hear(self, message: Message) -> None:
        self._latest = vector_of(message["wrench"]["force"]), time.monotonic()
