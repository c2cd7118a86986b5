"""Following a stroke on which the hand slides something along, and ending it if that will not move."""

from collections import deque

import numpy as np

from sofar_agent.control.arm import ArmController
from sofar_agent.control.guard import path_back
from sofar_agent.motion.manipulation.fingertips import rise_from
from sofar_agent.motion.paths.timing import Trajectory, time_line
from sofar_agent.spatial.poses import Array

LASTING_S = 0.04
CHATTER_N = 60.0
"""What slides may stick and slip, with peaks of force too short to count, which the guard must let pass."""
STALL_S, STALL_M = 0.4, 0.003
"""The tool has stalled when it goes less far than this in that time."""
ARRIVED_M = 0.012
BACK_WAYPOINTS = 3


class GuardedStroke:
    """A stroke ends on a force that lasts. On an arm that feels no force, it ends when the tool stalls."""

    def __init__(self, arm: ArmController, limit_n: float) -> None:
        self._arm, self._most_n, self._limit_n = arm, limit_n, limit_n
        self._free_n: Array | None = None
        self._start = self.reached = arm.tcp_to_world()
        """The tool's pose when it was last moving forward."""
        self._trail: deque[tuple[float, Array]] = deque()
        self._began_s = self._eased_s = 0.0

    @property
    def travel_m(self) -> float:
        return float(np.linalg.norm((self.reached - self._start)[:3, 3]))

    def begin(self) -> None:
        """Call this where the stroke starts, before the hand touches anything."""
        self._free_n = self._arm.force_sensor.at_rest()
        self._start = self.reached = self._arm.tcp_to_world()

    def follow(self, trajectory: Trajectory, limit_n: float = np.inf) -> bool:
        """Follow the stroke, or a leg of it with a lower limit. Returns whether the tool got to its end."""
        arm = self._arm
        self._trail.clear()
        self._limit_n = min(limit_n, self._most_n)
        self._began_s = self._eased_s = arm.clock.now()
        arm.follow(trajectory, self._is_stuck, pressing_n=CHATTER_N)
        miss = arm.tcp_to_world() - arm.kinematics.tcp_to_world(trajectory.joints[-1])
        return bool(np.linalg.norm(miss[:3, 3]) < ARRIVED_M)

    def back_out(self, trajectory: Trajectory) -> None:
        """Take the force off by going a little way back along a trajectory, and rise."""
        arm = self._arm
        path = path_back(trajectory, arm.joints(), arm.kinematics)[:BACK_WAYPOINTS]
        if len(path) > 1:
            arm.follow(time_line(arm.kinematics, path), pressing_n=CHATTER_N)
        arm.move_line(rise_from(arm.tcp_to_world()))

    def _is_stuck(self) -> bool:
        self.reached, now_s = self._arm.tcp_to_world(), self._arm.clock.now()
        return self._is_pressed(now_s) or self._has_stalled(now_s)

    def _is_pressed(self, now_s: float) -> bool:
        if (
            self._free_n is None
            or np.linalg.norm(self._arm.force_sensor.read() - self._free_n) < self._limit_n
        ):
            self._eased_s = now_s
        return now_s > self._eased_s + LASTING_S

    def _has_stalled(self, now_s: float) -> bool:
        trail, place = self._trail, self.reached[:3, 3]
        trail.append((now_s, place))
        while len(trail) > 1 and trail[1][0] <= now_s - STALL_S:
            trail.popleft()
        return bool(now_s > self._began_s + 2 * STALL_S and np.linalg.norm(place - trail[0][1]) < STALL_M)
