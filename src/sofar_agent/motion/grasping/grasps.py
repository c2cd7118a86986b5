"""Grasps, and what a grasp generator provides."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from sofar_agent.motion.robots.hands import EffectorCommand, Hand
from sofar_agent.spatial.poses import Array
from sofar_agent.spatial.scene_graph import Body


@dataclass(frozen=True, eq=False)
class Grasp:
    tcp_to_world: Array
    score: float
    """From 0 to 1: how likely it is to hold."""
    ready: EffectorCommand
    """The effector's shape on approach and on release."""
    close: EffectorCommand

    @property
    def approach(self) -> Array:
        return self.tcp_to_world[:3, 2]


class Grasper(Protocol):
    def propose(self, body: Body, hand: Hand) -> Sequence[Grasp]:
        """Grasps of one object from many sides. The planner drops those that collide or are out of reach."""
        ...
