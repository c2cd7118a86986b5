"""The faults of a webcam's picture. Like every simulated picture, it has no shadows."""

from functools import lru_cache

import numpy as np

from sofar_agent.spatial.poses import Array

NOISE_LEVELS = 2.0
"""The standard deviation in each channel, of 255."""
EXPOSURE_SPREAD, BALANCE_SPREAD = 0.05, 0.015
"""By how much automatic exposure and white balance differ from one picture to the next."""
VIGNETTING = 0.2
"""The share of the light that the corners lose."""


def as_a_webcam_shows(color: Array, rng: np.random.Generator) -> Array:
    gains = np.exp(EXPOSURE_SPREAD * rng.standard_normal() + BALANCE_SPREAD * rng.standard_normal(3))
    light = color * _falloff(*color.shape[:2]) * gains.astype(np.float32)
    noisy = light + np.float32(NOISE_LEVELS) * rng.standard_normal(color.shape, np.float32)
    return np.clip(noisy, 0, 255).astype(np.uint8)


@lru_cache(maxsize=4)
def _falloff(height: int, width: int) -> Array:
    y, x = np.ogrid[:height, :width]
    squares = (y - height / 2) ** 2 + (x - width / 2) ** 2
    return (1 - VIGNETTING * squares / squares.max()).astype(np.float32)[..., None]
