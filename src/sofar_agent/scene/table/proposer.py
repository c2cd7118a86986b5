"""The objects on a table: connected points above it, tracked from look to look."""

from collections.abc import Mapping, Sequence

import numpy as np

from sofar_agent.control.arm import ArmController
from sofar_agent.perception.tabletop.tracking import Tracker
from sofar_agent.scene.scene import Proposer
from sofar_agent.spatial.camera import Frame
from sofar_agent.spatial.poses import Array
from sofar_agent.spatial.scene_graph import Workspace

CARRIED_MARGIN_M = 0.012


class TableProposer(Proposer):
    def __init__(self, workspace: Workspace, arm: ArmController | None) -> None:
        self.tracker, self._arm = Tracker(workspace), arm

    def update(self, frames: Sequence[Frame], expected: Mapping[int, Array]) -> None:
        self.tracker.update(frames, self._is_robot_or_carried, expected)

    def _is_robot_or_carried(self, points: Array) -> Array:
        arm = self._arm
        if arm is None:
            return np.zeros(len(points), bool)
        if arm.carried is None:
            return arm.is_robot(points)
        track = (self.tracker.tracks | self.tracker.lost)[arm.carried]
        held = track.body.shape.moved(arm.carried_change())
        return arm.is_robot(points) | (held.outside(points) < CARRIED_MARGIN_M)
