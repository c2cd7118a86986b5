"""A real arm: every maker's is sent the planned trajectory as a stream of joint targets.

A target is only ever one step ahead of the arm. So if this process dies or the cable is pulled, the arm has
nowhere further to go, and what it has travelled is the path that was checked for collisions.
"""

import contextlib
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np

from sofar_agent.errors import InputError, LimitError, TrackingError
from sofar_agent.hardware.real.link import Link
from sofar_agent.motion.paths.limits import JOINT_SLACK_RAD
from sofar_agent.motion.paths.timing import Trajectory
from sofar_agent.motion.robots.robot_model import RobotModel
from sofar_agent.spatial.poses import Array

PERIOD_S = 0.01
MAX_STEP_S = 0.03
"""If this process is held up, the path waits for it rather than the target leaping ahead."""
MAX_LEAD_S = 0.05
"""Nor does the path run further than this ahead of the controller's clock, as it would on a silent link."""
START_RAD = 0.03
FOLLOWING_RAD = 0.2
"""A servo trails its target by up to a tenth of a second. Further behind than this, the arm is blocked."""
SPEED_SLACK = 1.1
"""TOPP-RA holds its bounds only at grid points."""
STILL_RAD_S, STILL_S, MAX_SETTLE_S = 0.02, 0.05, 1.5
MAX_TRIMS = 3
BRAKING_S = 2.0


@dataclass(frozen=True)
class Trim:
    """How near to its goal an arm must come to rest, and how far past that it may be aimed."""

    arrived_rad: float = 0.001
    most_rad: float = 0.02


@dataclass(frozen=True, eq=False)
class Reading:
    joints: Array
    speeds: Array
    force: Array | None
    """On the tool, in the controller's base frame. None if the arm cannot feel it."""
    stamp_s: float
    """The controller's clock. If it stands still, the reading is old."""
    fault: str | None = None
    """Why it will not move, and what to do about that."""
    pace: float = 1.0
    """The share of full speed that the operator allows."""


class Servo(Protocol):
    """One maker's controller. Any method may block or raise."""

    ranges: Array | None
    """(J, 2) joint limits, where the controller's may be narrower than its model's."""

    def read(self) -> Reading: ...

    def prepare(self) -> None:
        """Make ready to move, as far as that needs no person."""
        ...

    def engage(self) -> None: ...

    def send(self, joints: Array) -> None:
        """Aim at these joints, and stay there if no other target comes."""
        ...

    def halt(self) -> None:
        """Brake at once, hold there, and give up control. The effector is left as it is."""
        ...

    def close(self) -> None: ...


def check_trajectory(trajectory: Trajectory, present: Array, ranges: Array, max_speed: Array) -> None:
    """Raise LimitError unless an arm that stands at `present` can follow it."""
    times, joints = trajectory.times, trajectory.joints
    if joints.shape != (len(times), len(present)) or not len(times):
        raise LimitError(f"The trajectory is not one for an arm of {len(present)} joints.")
    if not (np.isfinite(joints).all() and np.isfinite(times).all() and (np.diff(times) > 0).all()):
        raise LimitError("The trajectory has a value that is no number, or times that do not rise.")
    beyond = np.maximum(ranges[:, 0] - joints, joints - ranges[:, 1]).max(axis=0)
    if beyond.max() > JOINT_SLACK_RAD:
        raise LimitError(f"The path would take joint {beyond.argmax() + 1} past its limit.")
    shares = np.abs(np.diff(joints, axis=0)) / np.diff(times)[:, None] / max_speed
    if shares.max(initial=0) > SPEED_SLACK:
        raise LimitError(f"The path would take joint {shares.max(axis=0).argmax() + 1} past its top speed.")
    if (gap := np.abs(joints[0] - present).max()) > START_RAD:
        raise LimitError(f"The path starts {gap:.2f} rad from where the arm is. Plan it again.")


def joints_at(trajectory: Trajectory, time_s: float) -> Array:
    return np.array([np.interp(time_s, trajectory.times, joint) for joint in trajectory.joints.T])


@dataclass(eq=False)
class _Motion:
    reading: Reading
    due: float
    """When the stream must next show a sign of life."""
    stopped: threading.Event = field(default_factory=threading.Event)


class RealArm:
    def __init__(
        self, link: Link, servo: Servo, model: RobotModel, base_rotation: Array, trim: Trim | None = None
    ) -> None:
        self._trim = trim or Trim()
        self.model, self._link, self._servo, self._base_rotation = model, link, servo, base_rotation
        self._ranges = model.make_spec().compile().jnt_range[: model.joint_count].copy()
        self._motion: _Motion | None = None
        self._stamp_s = np.nan
        self._stamped_at = 0.0
        count = len(link.connect(self._read, "Check that it is switched on.").joints)
        if count != model.joint_count:
            raise InputError(
                f"There are {count} joints on {link.device}, and {model.joint_count} in its model. "
                "Check the arm's `name` or `file`."
            )

    def joints(self) -> Array:
        return self._latest().joints.copy()

    def force(self) -> Array | None:
        force = self._latest().force
        return None if force is None else self._base_rotation @ force

    def follow(self, trajectory: Trajectory, keep_going: Callable[[], bool]) -> None:
        reading = self._latest()
        check_trajectory(trajectory, reading.joints, self._ranges, self.model.max_speed)
        motion = self._motion = _Motion(reading, time.monotonic() + self._link.timeouts.connect_s)
        try:
            if trajectory.duration_s > 0 and keep_going():
                self._supervise(self._link.start(lambda: self._run(trajectory, motion)), motion, keep_going)
        finally:
            self._motion = None

    def stop(self) -> None:
        if (motion := self._motion) is not None:
            motion.stopped.set()

    def _latest(self) -> Reading:
        motion = self._motion
        return self._link.call(self._read) if motion is None else motion.reading

    def _supervise(self, stream: Future[None], motion: _Motion, keep_going: Callable[[], bool]) -> None:
        """`keep_going` may take a picture, so it is asked on the caller's thread and not on the stream's."""
        try:
            self._watch(stream, motion, keep_going)
        finally:
            motion.stopped.set()
            self._watch(stream, motion, keep_going)
            if stuck := not stream.done():
                self._link.bypass(self._servo.halt)
        if stuck:
            raise self._link.lost("it stopped answering during a move, and was told to stop")
        self._link.finish(stream)

    def _watch(self, stream: Future[None], motion: _Motion, keep_going: Callable[[], bool]) -> None:
        """Until the stream ends or is overdue."""
        while not wait([stream], PERIOD_S).done and time.monotonic() < motion.due:
            if not motion.stopped.is_set() and not keep_going():
                motion.stopped.set()

    # The rest runs on the link's thread.

    def _read(self) -> Reading:
        reading, now = self._servo.read(), time.monotonic()
        if reading.stamp_s != self._stamp_s:
            self._stamp_s, self._stamped_at = reading.stamp_s, now
        elif now - self._stamped_at > self._link.timeouts.read_s:
            raise self._link.lost(f"its state has not changed for {now - self._stamped_at:.1f} s")
        if not np.isfinite(reading.joints).all():
            raise self._link.lost("its joints read as no number")
        return reading

    def _run(self, trajectory: Trajectory, motion: _Motion) -> None:
        self._servo.prepare()
        check_trajectory(trajectory, self._sound_reading(motion).joints, self._ranges, self.model.max_speed)
        if motion.stopped.is_set():
            return
        try:
            self._servo.engage()
            self._travel(trajectory, motion)
            self._settle(trajectory.joints[-1], motion)
        except BaseException:
            motion.due = time.monotonic() + BRAKING_S
            with contextlib.suppress(Exception):
                self._servo.halt()
            raise
        motion.due = time.monotonic() + BRAKING_S
        self._servo.halt()
        self._come_to_rest(motion)

    def _travel(self, trajectory: Trajectory, motion: _Motion) -> None:
        along_s, last, sent_until_s = 0.0, time.monotonic(), motion.reading.stamp_s
        while along_s < trajectory.duration_s and not motion.stopped.is_set():
            now, pace = time.monotonic(), motion.reading.pace
            step_s = max(min(now - last, MAX_STEP_S, motion.reading.stamp_s + MAX_LEAD_S - sent_until_s), 0)
            sent_until_s = max(sent_until_s + step_s, motion.reading.stamp_s)
            along_s, last = along_s + pace * step_s, now
            self._step(joints_at(trajectory, along_s), motion)

    def _settle(self, goal: Array, motion: _Motion) -> None:
        """A compliant arm comes to rest short of its target, by friction or its load. So aim past it."""
        trim, trims, still_since = np.zeros_like(goal), 0, motion.reading.stamp_s
        end = still_since + MAX_SETTLE_S
        while (now := motion.reading.stamp_s) < end and not motion.stopped.is_set():
            self._step(goal + trim, motion)
            if np.abs(motion.reading.speeds).max() > STILL_RAD_S:
                still_since = now
            elif now - still_since > STILL_S:
                miss = goal - motion.reading.joints
                if np.abs(miss).max() < self._trim.arrived_rad or trims == MAX_TRIMS:
                    return
                trim = np.clip(trim + miss, -self._trim.most_rad, self._trim.most_rad)
                trims, still_since = trims + 1, now

    def _come_to_rest(self, motion: _Motion) -> None:
        """Readings trail the arm, and the next path must start from where it really stands."""
        end = time.monotonic() + MAX_SETTLE_S
        while True:
            motion.due = time.monotonic() + self._link.timeouts.read_s + PERIOD_S
            time.sleep(PERIOD_S)
            motion.reading = self._read()
            if np.abs(motion.reading.speeds).max() < STILL_RAD_S or time.monotonic() > end:
                return

    def _step(self, target: Array, motion: _Motion) -> None:
        began = time.monotonic()
        motion.due = began + self._link.timeouts.read_s
        behind = np.abs(target - self._sound_reading(motion).joints)
        if behind.max() > FOLLOWING_RAD:
            raise TrackingError(
                f"Joint {behind.argmax() + 1} of {self._link.device} fell {behind.max():.2f} rad behind, so "
                "the arm was stopped. Check that it is connected and not blocked, then resume the run."
            )
        if not motion.stopped.is_set():
            self._servo.send(np.clip(target, *self._ranges.T))
            motion.stopped.wait(began + PERIOD_S - time.monotonic())

    def _sound_reading(self, motion: _Motion) -> Reading:
        motion.reading = self._read()
        if motion.reading.fault:
            raise TrackingError(
                f"Stopped by {self._link.device}: {motion.reading.fault}, then resume the run."
            )
        return motion.reading
