"""Telling contact from noise in an arm's force readings."""

from collections import deque
from collections.abc import Callable

import numpy as np

from sofar_agent.hardware.ports import Arm, Clock
from sofar_agent.spatial.poses import Array

READING_PERIOD_S = 0.01
RESTING_READINGS = 12
QUIET_N = 0.05
"""Readings that differ by less than this at rest need no averaging."""
FILTERED_READINGS = 3
SIGMAS = 6.0
"""Noise in three axes passes this many standard deviations once in ten million readings."""


class ForceSensor:
    """An arm's force readings, with their noise measured while it stands still."""

    def __init__(self, arm: Arm, clock: Clock) -> None:
        self._arm, self._clock = arm, clock
        self._noise_n: float | None = None

    def at_rest(self) -> Array | None:
        """The mean force on the still tool, up to a constant offset. None if the arm cannot feel force."""
        first = self._arm.force()
        if first is None or self._noise_n == 0:
            return first
        readings = [first]
        for _ in range(RESTING_READINGS - 1):
            self._clock.sleep(READING_PERIOD_S)
            readings.append(self.read())
        # The steps between readings leave out whatever changes slowly, such as a load that still swings.
        noise_n = float(np.median(np.abs(np.diff(readings, axis=0)))) / 0.954
        if self._noise_n is None:
            self._noise_n = 0.0 if noise_n < QUIET_N else noise_n
        else:
            self._noise_n += (noise_n - self._noise_n) / 4
        return np.mean(readings, axis=0)

    def watch(self, force_n: float, free_n: Array) -> Callable[[], bool]:
        """A test to call while the arm moves: whether the force has changed from `free_n` by `force_n`.

        A noisy sensor's readings are averaged, and the threshold is raised above what its noise can reach.
        """
        noise_n = self._noise_n or 0.0
        latest = deque([free_n] * FILTERED_READINGS, FILTERED_READINGS if noise_n else 1)
        limit_n = max(force_n, SIGMAS * noise_n * np.sqrt(1 / FILTERED_READINGS + 1 / RESTING_READINGS))

        def has_passed() -> bool:
            latest.append(self.read())
            return bool(np.linalg.norm(np.mean(latest, axis=0) - free_n) > limit_n)

        return has_passed

    def now(self) -> float:
        return self._clock.now()

    def read(self) -> Array:
        """One reading, from an arm that feels force."""
        force = self._arm.force()
        assert force is not None
        return force
