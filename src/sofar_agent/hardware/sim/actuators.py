"""A simulated arm and parallel gripper, driven through their position servos."""

from collections.abc import Callable

import numpy as np

from sofar_agent.hardware.ports import EffectorState
from sofar_agent.hardware.sim.physics import World
from sofar_agent.motion.hands import EffectorCommand
from sofar_agent.motion.robot_model import TCP_SITE, RobotModel
from sofar_agent.motion.timing import Trajectory
from sofar_agent.spatial.poses import Array, make_pose

CONTROL_S = 0.01
STILL_RAD_S = 0.01
MAX_SETTLE_S = 0.4
FORCE_SENSOR = "wrist force"
FINGER_SPEED_M_S = 0.05
SQUEEZE_M = 0.04
"""The target lies this far past closed, so that thin things get the full force too."""
EMPTY_WIDTH_M = 0.0008


class SimArm:
    def __init__(self, world: World, model: RobotModel) -> None:
        self.world, self.model = world, model
        self._joints = slice(model.joint_count)
        _, stiffness, damping = world.model.actuator_biasprm[self._joints, :3].T
        self._lag_s = damping / stiffness
        world.data.qpos[self._joints] = world.data.ctrl[self._joints] = model.home

    def joints(self) -> Array:
        return self.world.data.qpos[self._joints].copy()

    def tcp_to_world(self) -> Array:
        site = self.world.data.site(TCP_SITE)
        return make_pose(site.xmat.reshape(3, 3), site.xpos)

    def follow(self, trajectory: Trajectory, keep_going: Callable[[], bool]) -> None:
        times = np.arange(0, trajectory.duration_s + 2 * CONTROL_S, CONTROL_S)
        targets = np.column_stack(
            [np.interp(times, trajectory.times, joint) for joint in trajectory.joints.T]
        )
        # Leading the target by the servo's lag cancels the drag of its damping.
        for target in targets[1:] + np.diff(targets, axis=0) * (self._lag_s / CONTROL_S - 0.5):
            if not keep_going():
                self.stop()
                break
            self.world.data.ctrl[self._joints] = target
            self.world.sleep(CONTROL_S)
        else:
            self.world.data.ctrl[self._joints] = targets[-1]
        self._settle()

    def force(self) -> Array:
        return self.tcp_to_world()[:3, :3] @ self.world.data.sensor(FORCE_SENSOR).data

    def stop(self) -> None:
        self.world.data.ctrl[self._joints] = self.joints()

    def _settle(self) -> None:
        for _ in range(round(MAX_SETTLE_S / CONTROL_S / 2)):
            self.world.sleep(2 * CONTROL_S)
            if np.abs(self.world.data.qvel[self._joints]).max() < STILL_RAD_S:
                return


class SimGripper:
    """Two fingers on one actuator, which follow the arm's joints in the model."""

    def __init__(self, world: World, model: RobotModel) -> None:
        self.world, self._actuator = world, model.joint_count
        self._fingers = slice(model.joint_count, model.joint_count + 2)
        world.data.qpos[self._fingers] = model.hand.rest.joints
        world.data.ctrl[self._actuator] = model.hand.rest.joints[0]

    def command(self, command: EffectorCommand) -> None:
        data = self.world.data
        start = data.qpos[self._fingers].mean()
        goal = -SQUEEZE_M if command.grip else command.joints[0]
        for target in np.linspace(start, goal, int(abs(goal - start) / FINGER_SPEED_M_S / CONTROL_S / 2) + 2):
            data.ctrl[self._actuator] = target
            self.world.sleep(2 * CONTROL_S)
        self.world.sleep(0.1)

    def state(self) -> EffectorState:
        fingers = self.world.data.qpos[self._fingers]
        squeezing = self.world.data.ctrl[self._actuator] < 0
        return EffectorState(tuple(fingers.tolist()), bool(squeezing and fingers.sum() > EMPTY_WIDTH_M))
