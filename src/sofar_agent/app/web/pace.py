"""Holding a simulation to real time, so that a person can watch it and stop it."""

import time

from sofar_agent.hardware.ports import Clock

CATCH_UP_S = 0.1
"""After a longer pause, such as for planning, the world goes on from there rather than rushing."""


class Pace:
    """Call it whenever the simulated clock has advanced."""

    def __init__(self, clock: Clock) -> None:
        self._clock, self._simulated_s, self._due_s = clock, clock.now(), time.monotonic()

    def __call__(self) -> None:
        simulated_s, wall_s = self._clock.now(), time.monotonic()
        self._due_s = max(self._due_s + simulated_s - self._simulated_s, wall_s - CATCH_UP_S)
        self._simulated_s = simulated_s
        time.sleep(max(self._due_s - wall_s, 0))
