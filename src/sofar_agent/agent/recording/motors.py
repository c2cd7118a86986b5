"""A robot's state as one row of numbers, in the units of LeRobot's own arms."""

import mujoco
import numpy as np

from sofar_agent.hardware.ports import EffectorState
from sofar_agent.motion.robots.hands import ParallelJaw
from sofar_agent.motion.robots.robot_model import RobotModel
from sofar_agent.spatial.poses import Array


class Motors:
    """Hinges are in degrees and slides in millimetres. A jaw goes from 0, closed, to 100, open.

    A suction cup reads 0 while it holds something and 100 otherwise. A hand gives each of its joints.
    """

    def __init__(self, robot: RobotModel) -> None:
        model, self._hand = robot.make_spec().compile(), robot.hand
        self._has_one_motor = isinstance(robot.hand, ParallelJaw) or not robot.hand.rest.joints
        count = robot.joint_count + (0 if self._has_one_motor else len(robot.hand.rest.joints))
        self._scales = np.where(model.jnt_type[:count] == mujoco.mjtJoint.mjJNT_SLIDE, 1000, np.degrees(1))
        joints = [model.joint(index).name.rpartition("/")[2] or f"joint{index + 1}" for index in range(count)]
        self.names = [f"{name}.pos" for name in joints + ["gripper"] * self._has_one_motor]

    def state(self, joints: Array, effector: EffectorState) -> Array:
        if not self._has_one_motor:
            return self._scales * np.concatenate([joints, effector.joints])
        if isinstance(self._hand, ParallelJaw):
            travel = self._hand.stroke_share * self._hand.travel_for(self._hand.width_m(effector.joints))
        else:
            travel = float(not effector.holding)
        return np.append(self._scales * joints, 100 * travel)

    def target(self, joints: Array, effector: EffectorState) -> Array:
        """What to command for a state. A jaw that is sent to an object's own width would not squeeze it."""
        row = self.state(joints, effector)
        if self._has_one_motor and effector.holding:
            row[-1] = 0
        return row
