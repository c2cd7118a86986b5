"""`SensorModel`: how far a camera can be trusted. Every tolerance of seeing follows from it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from sofar_agent.spatial.poses import Array


@dataclass(frozen=True)
class SensorModel:
    """An adapter states what it knows. Noise that is left at 0 is estimated from the frames."""

    noise_m: float = 0.0
    """The standard deviation of depth at 1 m. Like the warp, it grows with the square of the range."""
    warp_m: float = 0.0
    """The same, of the error that varies slowly across the picture and stays from frame to frame."""
    min_range_m: float = 0.0
    """Nothing nearer is measured."""
    position_error_m: float = 0.003
    angle_error_rad: float = float(np.radians(0.4))
    """With `position_error_m`, how far the camera's pose may be off. The defaults suit a calibration."""
    has_depth: bool = True
    """False for a webcam, whose frames have only holes for depth."""

    def noise_at(self, range_m: ArrayLike) -> Array:
        return self.noise_m * np.square(range_m)

    def reach_m(self, noise_m: float) -> float:
        """The range up to which its noise stays under `noise_m`."""
        return float(np.sqrt(noise_m / self.noise_m)) if self.noise_m else np.inf

    def shift_at(self, range_m: float) -> float:
        """How far a point may seem to lie from its true place, because the camera's pose is off."""
        return float(np.hypot(self.position_error_m, self.angle_error_rad * range_m))


EXACT = SensorModel(position_error_m=0.0, angle_error_rad=0.0)
