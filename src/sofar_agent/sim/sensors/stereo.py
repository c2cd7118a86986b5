"""The faults of real sensors: a stereo camera's depth and calibration, and a wrist's force readings."""

import zlib
from dataclasses import replace

import numpy as np
from PIL import Image
from scipy import ndimage
from scipy.special import ndtri

from sofar_agent.spatial.poses import Array, make_pose, spin, unit
from sofar_agent.spatial.sensor_model import SensorModel

STEREO = SensorModel(noise_m=0.0029, warp_m=0.0025, min_range_m=0.3)
"""The medians of the flat surfaces in 21 frames from real depth cameras."""
CLOSE_RANGE = replace(STEREO, min_range_m=0.1)
NOISE_CELL_PX = 8
"""Over about this many pixels, real noise is smooth."""
WARP_CELLS = 4
EDGE_STEP = 0.012
"""A step in depth of this share of the range, from one pixel to the next, is an edge."""
FLYING_SHARE, EDGE_HOLE_SHARE = 0.3, 0.5
GLOSS_HOLE_SHARE = 0.35
FORCE_NOISE_N, FORCE_BIAS_N, FORCE_DRIFT_N, DRIFT_PERIOD_S = 0.5, 2.0, 1.0, 90.0


def seeded(seed: int, name: str) -> np.random.Generator:
    """One sensor's own random numbers, which do not depend on the other sensors."""
    return np.random.default_rng([seed, zlib.crc32(name.encode())])


class StereoCamera:
    """One camera's faults. Its warp and its calibration error are drawn once."""

    def __init__(self, model: SensorModel, rng: np.random.Generator) -> None:
        self.model, self._rng = model, rng
        turn, shift = unit(rng.standard_normal((2, 3)))
        self.pose_error = make_pose(spin(turn, model.angle_error_rad), shift * model.position_error_m)
        """The pose that the camera is believed to have, in its true frame."""
        self._warp = rng.standard_normal((WARP_CELLS, WARP_CELLS), np.float32)

    def measure(self, depth: Array, glass: Array, gloss: Array) -> Array:
        """What the camera reports for a true depth picture. The masks show where those surfaces are."""
        depth, rng = depth.astype(np.float32), self._rng
        nearest, farthest = ndimage.minimum_filter(depth, 3), ndimage.maximum_filter(depth, 3)
        edges = (farthest - nearest > 2 * EDGE_STEP * nearest) & (nearest > 0)
        flying = edges.copy()
        flying[edges] = rng.random(edges.sum()) < FLYING_SHARE
        mixed = depth.copy()
        mixed[flying] = nearest[flying] + rng.random(flying.sum()) * (farthest - nearest)[flying]

        error = self.model.noise_m * self._smooth_noise(depth.shape)
        error += self.model.warp_m * _stretched(self._warp, depth.shape)
        measured = mixed + error * depth**2

        # A camera loses the far side of an edge, which only one of its two eyes sees.
        patches = self._smooth_noise(depth.shape)
        shadows = ndimage.maximum_filter(edges, (1, 5)) & (depth > (nearest + farthest) / 2 - 1e-4) & ~flying
        holes = glass | (depth < self.model.min_range_m)
        holes |= shadows & (patches < ndtri(EDGE_HOLE_SHARE))
        holes |= gloss & (patches > -ndtri(GLOSS_HOLE_SHARE))
        return np.where(holes, 0, measured)

    def _smooth_noise(self, shape: tuple[int, ...]) -> Array:
        cells = [side // NOISE_CELL_PX + 2 for side in shape]
        return _stretched(self._rng.standard_normal(cells, np.float32), shape)


def _stretched(cells: Array, shape: tuple[int, ...]) -> Array:
    """A coarse grid as a smooth picture, with a mean of 0 and a standard deviation of 1."""
    smooth = np.asarray(Image.fromarray(cells).resize((shape[1], shape[0]), Image.Resampling.BICUBIC))
    sample = smooth[::7, ::7]
    return (smooth - sample.mean()) / sample.std()


class NoisyForce:
    """Adds noise, a bias and a slow drift. Two readings at one moment are the same."""

    def __init__(self, rng: np.random.Generator) -> None:
        self._rng = rng
        self._bias_n = FORCE_BIAS_N * rng.standard_normal(3)
        self._phases = rng.uniform(0, 2 * np.pi, 3)
        self._read_s, self._noise_n = -1.0, np.zeros(3)

    def read(self, force_n: Array, now_s: float) -> Array:
        if now_s != self._read_s:
            self._read_s, self._noise_n = now_s, FORCE_NOISE_N * self._rng.standard_normal(3)
        drift_n = FORCE_DRIFT_N * np.sin(2 * np.pi * now_s / DRIFT_PERIOD_S + self._phases)
        return force_n + self._bias_n + drift_n + self._noise_n
