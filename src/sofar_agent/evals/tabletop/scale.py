"""The size of a task: where objects lie, and which of them an arm of that size is asked to move."""

from dataclasses import dataclass

import numpy as np

from sofar_agent.evals.tabletop.layout import AREA_M
from sofar_agent.evals.tabletop.pool import Item
from sofar_agent.evals.tabletop.task import Area
from sofar_agent.motion.robots.hands import Hand, ParallelJaw
from sofar_agent.sim.robots import panda, so101
from sofar_agent.spatial.poses import Array
from sofar_agent.spatial.scene_graph import Workspace

SMALL_LENGTH_M, SMALL_MASS_KG, SMALL_GRIP_M = 0.16, 0.2, 0.05
"""For a small arm: the longest thing on its table, and the heaviest and widest that it is asked to move."""


@dataclass(frozen=True)
class Scale:
    workspace: Workspace
    area_m: Area
    """Where the objects' centres lie."""
    overhang_m: float
    """How far beyond that a goal's place may be."""
    tracks: tuple[str, ...]
    """Tasks take these in turn."""
    is_small: bool = False

    def track_of(self, index: int) -> str:
        return self.tracks[index % len(self.tracks)]

    def has_room_for(self, item: Item) -> bool:
        return not self.is_small or item.length_m <= SMALL_LENGTH_M

    def can_move(self, item: Item, hand: Hand | None, down: Array) -> bool:
        """By its shape and mass alone, as it rests with `down` on the table."""
        if self.is_small and isinstance(hand, ParallelJaw):
            return item.model.mass_kg <= SMALL_MASS_KG and not item.is_too_wide(down, SMALL_GRIP_M)
        return item.suits(hand, down)


USUAL = Scale(panda.WORKSPACE, AREA_M, 0.04, ("position", "orientation", "both"))
SMALL = Scale(so101.WORKSPACE, ((0.12, -0.15), (0.3, 0.15)), 0.0, ("position", "position", "turn"), True)
"""An SO-101's. With five joints it is asked only for turns about the vertical."""


def scale_for(workspace: Workspace) -> Scale:
    """The small one, if a workspace ends short of the middle of the usual area."""
    return SMALL if workspace.x_m[1] < np.mean(AREA_M, axis=0)[0] else USUAL
