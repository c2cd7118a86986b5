"""What sets the simulated SO-101 apart: a small table, weak servos with play, and no force sensor."""

from collections.abc import Callable

import mujoco
import numpy as np

from sofar_agent.motion.paths.timing import Trajectory
from sofar_agent.motion.robots.links import Joint
from sofar_agent.sim.robots.actuators import SimArm, add_servo
from sofar_agent.spatial.poses import look_at
from sofar_agent.spatial.scene_graph import Workspace

WORKSPACE = Workspace(x_m=(0.1, 0.38), y_m=(-0.22, 0.22), height_m=0.3)
CAMERAS = {
    "front": look_at((0.66, 0, 0.42), (0.22, 0, 0.03)),
    "side": look_at((0.24, 0.46, 0.42), (0.24, 0.01, 0.02)),
}
MAX_GRIP_N = 6.0
"""What its finger gives for long, without the servo's overload protection cutting in."""
STALL_NM = 1.9
STIFFNESS_NM_RAD, DAMPING_NM_S_RAD, ROTOR_KG_M2 = 60.0, 2.0, 0.028
BACKLASH_RAD = float(np.radians(0.5))
"""Each way. A joint trails its motor by this much."""
FOLLOWING_RAD = 0.1
TRIM_S = 0.1


def add_hobby_servo(spec: mujoco.MjSpec, joint: Joint) -> None:
    spec.joint(joint.name).armature = ROTOR_KG_M2
    add_servo(spec, joint.name, STIFFNESS_NM_RAD, DAMPING_NM_S_RAD, STALL_NM)


class SimSo101(SimArm):
    """Its encoders are on the joints. So, like the real driver, it takes up the play once it has arrived."""

    def follow(self, trajectory: Trajectory, keep_going: Callable[[], bool]) -> None:
        was_halted = False

        def may_go_on() -> bool:
            nonlocal was_halted
            behind_rad = np.abs(self.world.data.ctrl[self._joints] - self.joints()).max()
            was_halted = was_halted or behind_rad > FOLLOWING_RAD or not keep_going()
            return not was_halted

        trailing = [self.joints()]
        for target in trajectory.joints[1:]:
            trailing.append(np.clip(trailing[-1], target - BACKLASH_RAD, target + BACKLASH_RAD))
        super().follow(Trajectory(trajectory.times, np.array(trailing)), may_go_on)
        if not (was_halted or self._stopped.is_set()):
            super().follow(
                Trajectory(np.array([0, TRIM_S]), np.array([trailing[-1], trajectory.joints[-1]])), may_go_on
            )

    def force(self) -> None:  # type: ignore[override]
        return None
