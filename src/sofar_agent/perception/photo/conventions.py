"""The ways in which programs write a camera's pose."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from sofar_agent.spatial.poses import Array, invert, make_pose

CameraAxes = Literal["opencv", "opengl", "ros_body"]
WorldUp = Literal["z", "y"]

OPTICAL_TO_AXES: dict[CameraAxes, Array] = {
    "opencv": np.eye(3),
    "opengl": np.diag([1.0, -1.0, -1.0]),
    "ros_body": np.array([[0.0, 0.0, 1.0], [-1.0, 0.0, 0.0], [0.0, -1.0, 0.0]]),
}
AXES_IN_WORDS: dict[CameraAxes, str] = {
    "opencv": "OpenCV's camera axes, with y down and z ahead",
    "opengl": "the OpenGL convention, with the camera's y up and z backward",
    "ros_body": "a ROS camera_link's axes, with x ahead and z up",
}
WORLD_TO_Z_UP: dict[WorldUp, Array] = {
    "z": np.eye(3),
    "y": np.array([[1.0, 0.0, 0.0], [0.0, 0.0, -1.0], [0.0, 1.0, 0.0]]),
}


@dataclass(frozen=True)
class Convention:
    is_inverse: bool = False
    """Whether the matrix takes the world to the camera."""
    camera_axes: CameraAxes = "opencv"
    world_up: WorldUp = "z"

    @property
    def key(self) -> str:
        """The camera file's key for such a matrix."""
        return "world_to_camera" if self.is_inverse else "camera_to_world"

    def camera_to_world(self, matrix: Array) -> Array:
        """Turn a matrix in this convention into the optical frame's pose in a world with z up."""
        pose = invert(matrix) if self.is_inverse else matrix
        return make_pose(WORLD_TO_Z_UP[self.world_up]) @ pose @ make_pose(OPTICAL_TO_AXES[self.camera_axes])

    def changes_from(self, stated: "Convention") -> list[str]:
        """Each difference in words, with the edit to the camera file that states it."""
        changes = []
        if self.is_inverse != stated.is_inverse:
            changes.append(f"is inverted (call it `{self.key}`)")
        if self.camera_axes != stated.camera_axes:
            changes.append(f"uses {AXES_IN_WORDS[self.camera_axes]} (set `camera_axes: {self.camera_axes}`)")
        if self.world_up != stated.world_up:
            changes.append(f"is in a world with {self.world_up} up (set `world_up: {self.world_up}`)")
        return changes


@dataclass(frozen=True, eq=False)
class StatedPose:
    """A pose as a camera file gives it."""

    matrix: Array
    convention: Convention
    is_vouched: bool = False
    """Whether the file names its axes. Such a pose is used, however odd the scene then looks."""
    is_optional: bool = False
    """Whether its format promises no level world. Such a pose is dropped if the scene looks odd."""

    @property
    def camera_to_world(self) -> Array:
        return self.convention.camera_to_world(self.matrix)
