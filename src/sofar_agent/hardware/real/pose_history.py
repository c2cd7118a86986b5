"""Where a moving base was when a picture was taken."""

import time
from collections import deque

import numpy as np
from scipy.spatial.transform import Rotation, Slerp

from sofar_agent.spatial.poses import Array, make_pose

KEPT_S = 5.0


class PoseHistory:
    """Poses arrive stamped by the robot's clock, and are asked for by ours."""

    def __init__(self) -> None:
        self._entries: deque[tuple[float, float, Array]] = deque()

    def add(self, stamp_s: float, pose: Array) -> None:
        now = time.monotonic()
        if self._entries and stamp_s <= self._entries[-1][0]:
            # Its clock was set back, or does not run.
            self._entries = deque()
        self._entries.append((stamp_s, now, pose))
        while now - self._entries[0][1] > KEPT_S:
            self._entries.popleft()

    def at(self, time_s: float) -> Array:
        """The pose at a `time.monotonic()`, or the nearest that is known."""
        stamps_s, heard_s, poses = map(np.array, zip(*self._entries.copy(), strict=True))
        if len(poses) == 1:
            return poses[0]
        # The message that came quickest tells best how the two clocks differ.
        stamp_s = np.clip(time_s - (heard_s - stamps_s).min(), stamps_s[0], stamps_s[-1])
        rotation = Slerp(stamps_s, Rotation.from_matrix(poses[:, :3, :3]))(stamp_s)
        return make_pose(
            rotation.as_matrix(), [np.interp(stamp_s, stamps_s, row) for row in poses[:, :3, 3].T]
        )
