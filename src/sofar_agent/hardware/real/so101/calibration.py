"""The calibration that LeRobot saved for an SO-101, which ties its encoders' ticks to joint angles."""

import os
from pathlib import Path
from typing import Self

import numpy as np
from pydantic import BaseModel, Field, model_validator

from sofar_agent.files import read_document
from sofar_agent.spatial.poses import Array

TICK_RAD = 2 * np.pi / 4095
"""As LeRobot reckons it."""
MIN_RANGE_TICKS = 500
FOLDERS = ("so_follower", "so101_follower")
"""Under LeRobot's `robots`. Its earlier releases used the second."""


class MotorCalibration(BaseModel):
    id: int = Field(ge=1, le=252)
    drive_mode: int = Field(ge=0, le=0)
    homing_offset: int
    range_min: int = Field(ge=0)
    range_max: int = Field(le=4095)

    @model_validator(mode="after")
    def _was_moved(self) -> Self:
        if self.range_max - self.range_min < MIN_RANGE_TICKS:
            raise ValueError("this joint was not moved through its range. Run lerobot-calibrate again")
        return self


class So101Calibration(BaseModel):
    """The arm's joints in order, and then the gripper."""

    shoulder_pan: MotorCalibration
    shoulder_lift: MotorCalibration
    elbow_flex: MotorCalibration
    wrist_flex: MotorCalibration
    wrist_roll: MotorCalibration
    gripper: MotorCalibration

    @property
    def motors(self) -> dict[str, MotorCalibration]:
        return dict(self)

    @property
    def ends(self) -> Array:
        """(6, 2) ticks: where each motor met its stops."""
        return np.array([(motor.range_min, motor.range_max) for motor in self.motors.values()])

    @property
    def ranges(self) -> Array:
        """(5, 2) radians, for the arm."""
        return self.joints(self.ends[:-1].T).T

    def joints(self, ticks: Array) -> Array:
        """The arm's angles. Each is 0 in the middle of its range."""
        return (ticks - self.ends[:-1].mean(axis=1)) * TICK_RAD

    def ticks(self, joints: Array) -> Array:
        """The inverse of `joints`, kept within the stops."""
        return np.clip(np.rint(joints / TICK_RAD + self.ends[:-1].mean(axis=1)), *self.ends[:-1].T)


def read_calibration(path: Path) -> So101Calibration:
    return read_document(path, So101Calibration)


def saved_calibrations() -> list[Path]:
    """The followers' files in the folder where LeRobot keeps them."""
    cache = Path(os.environ.get("XDG_CACHE_HOME", "~/.cache"))
    hub = Path(os.environ.get("HF_HOME", cache / "huggingface"))
    home = Path(os.environ.get("HF_LEROBOT_HOME", hub / "lerobot"))
    robots = Path(os.environ.get("HF_LEROBOT_CALIBRATION", home / "calibration")).expanduser() / "robots"
    return [path for folder in FOLDERS for path in sorted((robots / folder).glob("*.json"))]
