"""Grasps in GraspNet's array format, so that a detector such as GSNet can be plugged in."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from sofar_agent.errors import InputError
from sofar_agent.motion.grasping.grasps import Grasp
from sofar_agent.motion.robots.hands import Hand, ParallelJaw
from sofar_agent.spatial.poses import Array, make_pose
from sofar_agent.spatial.scene_graph import Body

COLUMNS = 17
MAX_GRASPS = 1000


def from_graspnet(rows: Array, hand: Hand) -> list[Grasp]:
    """A row is score, width, height, depth, a rotation by rows, a position and an object id.

    The rotation's x is the approach and its y the closing direction. The fingertips end `depth` past the
    position.
    """
    if rows.ndim != 2 or rows.shape[1] != COLUMNS or not np.isfinite(rows).all():
        raise InputError(
            f"The grasper gave an array of shape {rows.shape}. GraspNet's format is (N, {COLUMNS}), finite."
        )
    if not isinstance(hand, ParallelJaw):
        raise InputError("GraspNet's grasps are for a parallel jaw, and this robot has none.")
    tip_m, grasps = max(box[1][2] for box in hand.finger), []
    for row in rows[np.argsort(-rows[:, 0])[:MAX_GRASPS]]:
        approach, closing, _ = row[4:13].reshape(3, 3).T
        center, score = row[13:16] + approach * (row[3] - tip_m), row[0] / max(rows[:, 0].max(), 1.0)
        for way in (closing, -closing):
            pose = make_pose(np.column_stack([np.cross(way, approach), way, approach]), center)
            grasps.append(Grasp(pose, float(score), hand.opened(row[1]), hand.closed))
    return grasps


@dataclass(frozen=True)
class EitherFormat:
    """A plugin whose `propose` gives either grasps or a GraspNet array, in the world frame."""

    plugin: Any

    def propose(self, body: Body, hand: Hand) -> list[Grasp]:
        proposed = self.plugin.propose(body, hand)
        return from_graspnet(proposed, hand) if isinstance(proposed, np.ndarray) else list(proposed)
