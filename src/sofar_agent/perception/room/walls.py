"""Telling walls from the furniture that stands against them: a wall is straight, wide and tall."""

import numpy as np

from sofar_agent.spatial.clouds import voxel_downsample
from sofar_agent.spatial.poses import Array
from sofar_agent.spatial.sensor_model import SensorModel

SPACING_M = 0.05
MIN_WIDTH_M = 1.3
"""Wider than a fridge or a bookshelf."""
BEYOND_M = 2.0
"""A wall is taken to go on behind what hides its ends."""
LINE_M, GUESSES, MAX_GAP_M = 0.05, 80, 1.2
THICKNESS_M, THICKNESS_PER_M2 = 0.05, 0.003


class WallFinder:
    def __init__(self) -> None:
        self.sensor = SensorModel()
        """Of the camera that the points come from."""
        self._tall = np.zeros((0, 2))
        self._walls: list[tuple[Array, Array, float]] = []
        """The middle of each, its axes along and across in columns, and half its width."""

    def add(self, tall: Array) -> None:
        """Take in the places (N, 2) of surfaces that reach above any furniture, or out of the picture."""
        self._tall = rest = voxel_downsample(np.vstack([self._tall, tall]), SPACING_M)
        self._walls, rng = [], np.random.default_rng(0)
        while len(rest) > MIN_WIDTH_M / SPACING_M:
            run = _longest_run(rest, rng)
            if len(run) < 0.7 * MIN_WIDTH_M / SPACING_M:
                break
            middle = rest[run].mean(axis=0)
            axes = np.linalg.svd(rest[run] - middle, full_matrices=False)[2].T
            ends = np.quantile((rest[run] - middle) @ axes[:, 0], [0, 1])
            if np.ptp(ends) > MIN_WIDTH_M:
                self._walls.append((middle + axes[:, 0] * ends.mean(), axes, np.ptp(ends) / 2))
            offsets = (rest - middle) @ axes
            beside = np.abs(offsets[:, 0] - ends.mean()) <= np.ptp(ends) / 2 + SPACING_M
            rest = rest[~(beside & (np.abs(offsets[:, 1]) < 3 * LINE_M))]

    def thickness_m(self, ranges_m: Array) -> Array:
        """How far from a wall its measured points may lie."""
        return THICKNESS_M + THICKNESS_PER_M2 * ranges_m**2 + 3 * self.sensor.noise_at(ranges_m)

    def contains(self, points: Array, ranges_m: Array) -> Array:
        """Which points, measured from these ranges, lie on a wall."""
        on_wall, within_m = np.zeros(len(points), bool), self.thickness_m(ranges_m)
        for middle, axes, half_m in self._walls:
            along, across = np.abs((points[:, :2] - middle) @ axes).T
            on_wall |= (across < within_m) & (along < half_m + BEYOND_M)
        return on_wall


def _longest_run(places: Array, rng: np.random.Generator) -> Array:
    """The indices of the most places that lie on one line with no wide gap."""
    first, second = places[rng.integers(len(places), size=(2, GUESSES))]
    ways = (second - first) / (np.linalg.norm(second - first, axis=1, keepdims=True) + 1e-9)
    across = ways[:, ::-1] * (-1, 1)
    on_line = np.abs(places @ across.T - (first * across).sum(axis=1)) < LINE_M
    best = int((on_line.sum(axis=0) * ways.any(axis=1)).argmax())
    members = np.flatnonzero(on_line[:, best])
    members = members[np.argsort(places[members] @ ways[best])]
    runs = np.split(members, np.flatnonzero(np.diff(places[members] @ ways[best]) > MAX_GAP_M) + 1)
    return max(runs, key=len)
