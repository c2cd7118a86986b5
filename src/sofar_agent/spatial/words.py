"""The spatial vocabulary, and the viewer whose left and front it means."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from sofar_agent.spatial.poses import UP, Array, unit

Relation = Literal[
    "left",
    "right",
    "front",
    "behind",
    "on",
    "in",
    "near",
    "between",
    "centre",
    "offset",
    "xyz",
    "aside",
    "back",
]
Heading = Literal["up", "down", "left", "right", "front", "back", "horizontal"]

SIDES = ("left", "right", "front", "behind")
OPPOSITES = {"top": "bottom", "bottom": "top", "front": "back", "back": "front"}
"""Of an object's own sides."""


@dataclass(frozen=True, eq=False)
class Viewer:
    """Level axes in the world frame. `front` points from the scene at the viewer."""

    front: Array

    @classmethod
    def from_camera(cls, camera_to_world: Array) -> "Viewer":
        # The picture's right edge stays level however steeply the camera looks down.
        return cls(unit(np.cross(camera_to_world[:3, 0], UP)))

    @property
    def right(self) -> Array:
        return np.cross(UP, self.front)

    def axis(self, word: str) -> Array:
        front, right = self.front, self.right
        axes = {"front": front, "back": -front, "behind": -front, "right": right, "left": -right}
        return {**axes, "up": UP, "down": -UP}[word]
