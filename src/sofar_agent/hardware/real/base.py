"""What every real base shares: limits on its velocity, and a stop as soon as nobody steers it."""

import threading
import time
from abc import ABC, abstractmethod

import numpy as np

from sofar_agent.errors import LimitError, TrackingError
from sofar_agent.hardware.real.link import Link
from sofar_agent.spatial.poses import UP, Array, angle_between, make_pose, spin

Velocity = tuple[float, float, float]
"""Forward and to the left in m/s, and turning in rad/s."""

PERIOD_S = 0.05
MAX_SIDEWAYS_M_S = 1.0
MAX_TILT_RAD = np.radians(35)
STILL = (0.0, 0.0, 0.0)


class RealBase(ABC):
    """It moves only while `drive` keeps being called. The world is its odometry's frame."""

    def __init__(self, link: Link, max_speed_m_s: float, max_turn_rad_s: float) -> None:
        self._link, self._max_speed_m_s, self._max_turn_rad_s = link, max_speed_m_s, max_turn_rad_s
        self._closed, self._turn = threading.Event(), threading.RLock()
        self._asked_at = -np.inf
        self._velocity: Velocity | None = None
        self._fault: TrackingError | None = None
        threading.Thread(target=self._keep, name=f"watchdog of {link.device}", daemon=True).start()

    @abstractmethod
    def body_to_world(self, time_s: float | None = None) -> Array:
        """The body that carries the camera: now, or at a recent `time.monotonic()`.

        Raises TrackingError if the odometry is stale.
        """

    @abstractmethod
    def _send(self, velocity: Velocity) -> None:
        """Raises TrackingError if the base cannot obey."""

    @abstractmethod
    def _brake(self) -> None:
        """Never raises."""

    def base_to_world(self) -> Array:
        """Level, and on the floor."""
        body = self.body_to_world()
        return make_pose(spin(UP, np.arctan2(body[1, 0], body[0, 0])), (*body[:2, 3], 0))

    def drive(self, forward_m_s: float, left_m_s: float, turn_rad_s: float) -> None:
        """A velocity of zero is a stop, which may come from any thread and never raises."""
        velocity = (float(forward_m_s), float(left_m_s), float(turn_rad_s))
        with self._turn:
            fault, self._fault = self._fault, None
            if velocity == STILL:
                self.stop()
                return
            try:
                if fault is not None:
                    raise fault
                if not np.isfinite(velocity).all():
                    raise LimitError("The velocity has a value that is no number.")
                self._asked_at = time.monotonic()
                self._move(self._within_limits(velocity))
            except BaseException:
                self.stop()
                raise

    def stop(self) -> None:
        with self._turn:
            if self._velocity is not None:
                self._velocity = None
                self._brake()

    def close(self) -> None:
        self._closed.set()
        self.stop()

    def _within_limits(self, velocity: Velocity) -> Velocity:
        """All three are slowed alike, so that the curve stays the same."""
        forward, left, turn = velocity
        shares = np.hypot(forward, left) / self._max_speed_m_s, abs(left) / MAX_SIDEWAYS_M_S
        excess = float(max(1, *shares, abs(turn) / self._max_turn_rad_s))
        return forward / excess, left / excess, turn / excess

    def _move(self, velocity: Velocity) -> None:
        tilted = angle_between(self.body_to_world()[:3, 2], UP) > MAX_TILT_RAD
        if posture := "tipped over" if tilted else self._bad_posture():
            raise TrackingError(
                f"Stopped {self._link.device}: it is {posture}. Stand it up, then resume the run."
            )
        self._velocity = velocity
        self._send(velocity)

    def _bad_posture(self) -> str | None:
        """Why it cannot move as it stands, where the base reports that."""
        return None

    def _keep(self) -> None:
        while not self._closed.wait(PERIOD_S):
            with self._turn:
                try:
                    if time.monotonic() - self._asked_at > self._link.timeouts.read_s:
                        self.stop()
                    elif self._velocity is not None:
                        self._move(self._velocity)
                except TrackingError as error:
                    self._fault = error
                    self.stop()
