"""The one way in which the arm moves: through the gate, within its limits, checked and filmed."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from PIL import Image

from sofar_agent.control.gate import Gate
from sofar_agent.errors import NoPathError, TrackingError
from sofar_agent.hardware.ports import Arm, Camera, Clock, EndEffector
from sofar_agent.memory.run_log import RunLog
from sofar_agent.motion.manipulation.pick_place import time_line
from sofar_agent.motion.paths.collision import CollisionWorld, PlanningState
from sofar_agent.motion.paths.joint_paths import find_path
from sofar_agent.motion.paths.limits import Limits
from sofar_agent.motion.paths.timing import Trajectory, time_corners
from sofar_agent.motion.robots.hands import EffectorCommand
from sofar_agent.motion.robots.kinematics import Kinematics
from sofar_agent.motion.robots.self_filter import SelfFilter
from sofar_agent.spatial.poses import Array

TRACKING_RAD, HOME_RAD = 0.05, 0.01
COLLISION_N, ARRIVED_M = 12.0, 0.005
"""A touch this near the end of an approach is the thing itself, a little nearer than it looked."""
FILM_PERIOD_S = 0.45
FILM_WIDTH_PX = 480


@dataclass(frozen=True, eq=False)
class AttachedObject:
    """An object that the hand is at, from its approach until the look after letting go."""

    key: int
    picked_at: Array
    bound_for: Array
    """The tool's planned pose at the release."""
    grip: EffectorCommand
    release: EffectorCommand
    change: Array | None = None
    """What has become of the object. None while the hand has it."""


class ArmController:
    def __init__(
        self, arm: Arm, effector: EndEffector, clock: Clock, film_camera: Camera, limits: Limits
    ) -> None:
        self.arm, self.effector, self.clock, self.limits = arm, effector, clock, limits
        self.kinematics, self.gate = Kinematics(arm.model), Gate()
        self.log = RunLog()
        self.load: AttachedObject | None = None
        self._filter, self._film_camera, self._filmed_at = SelfFilter(self.kinematics), film_camera, -np.inf

    def joints(self) -> Array:
        return self.kinematics.within_limits(self.arm.joints())

    def tcp_to_world(self) -> Array:
        return self.kinematics.tcp_to_world(self.arm.joints())

    @property
    def is_home(self) -> bool:
        return self.miss_rad(self.arm.model.home) <= HOME_RAD

    def miss_rad(self, posture: Array) -> float:
        return self.kinematics.miss_rad(self.arm.joints(), posture)

    def is_robot(self, points: Array) -> Array:
        return self._filter.covers(points, self.arm.joints(), self.effector.state().joints)

    def handle(self, event: str, load: AttachedObject | None) -> None:
        """Note in the journal how far the hand has got with an object."""
        handled, self.load = load or self.load, load
        self.gate.record(event, {"object": handled and handled.key})

    def follow(
        self, trajectory: Trajectory, until: Callable[[], bool] = lambda: False, *, filmed: bool = True
    ) -> bool:
        """Returns False if `until` ended the move early."""
        trajectory = self.limits.enforce(trajectory, self.kinematics)
        self.gate.admit()
        halted = False

        def keep_going() -> bool:
            nonlocal halted
            if filmed:
                self._film()
            halted = halted or self.gate.stop_latch.is_set() or until()
            return not halted

        try:
            with self.log.stage("execution"):
                self.arm.follow(trajectory, keep_going)
        except BaseException:
            self.arm.stop()
            raise
        self.gate.refuse_if_stopped()
        miss_rad = self.miss_rad(trajectory.joints[-1])
        if not halted and miss_rad > TRACKING_RAD:
            self.arm.stop()
            raise TrackingError(
                f"The arm ended {miss_rad:.2f} rad from where it was sent. Check that it is enabled and not "
                "blocked."
            )
        return not halted

    def feel(self, trajectory: Trajectory, force_n: float, from_n: Array | None = None) -> bool:
        """Follow until the force on the tool changes by `force_n`. Returns whether it did.

        The change is from `from_n`, or else from the force at the start.
        """
        before = self.arm.force() if from_n is None else from_n
        if before is None:
            self.follow(trajectory)
            return False

        def touched() -> bool:
            now = self.arm.force()
            return now is not None and bool(np.linalg.norm(now - before) > force_n)

        # A real camera's frame takes long enough to press too far.
        return not self.follow(trajectory, touched, filmed=False)

    def reach(self, approach: Trajectory) -> bool:
        """Go in to take hold. Returns False if something stopped the hand well short."""
        if not self.feel(approach, COLLISION_N):
            return True
        short = self.kinematics.tcp_to_world(approach.joints[-1]) - self.tcp_to_world()
        return bool(np.linalg.norm(short[:3, 3]) <= ARRIVED_M)

    def shape_hand(self, command: EffectorCommand) -> None:
        self.gate.admit()
        with self.log.stage("execution"):
            self.effector.command(command)

    def slide(self, offset: Array) -> bool:
        """Move the tool straight. Returns False, without moving, if the arm cannot."""
        path = self.kinematics.line(self.joints(), offset)
        return path is not None and self.follow(time_line(self.kinematics, path))

    def travel(self, goal: Array, world: CollisionWorld) -> None:
        """Take the empty hand to a posture, clear of everything in `world`."""
        hand = PlanningState(EffectorCommand(self.effector.state().joints))
        with self.log.stage("planning"):
            path = find_path(world, self.kinematics.limits, self.joints(), goal, hand)
        if path is None:
            raise NoPathError(
                "The arm has no collision-free path from where it is. Clear the space around it."
            )
        self.follow(time_corners(self.arm.model, path))

    def _film(self) -> None:
        if self.log.film is not None and self.clock.now() >= self._filmed_at + FILM_PERIOD_S:
            self._filmed_at = self.clock.now()
            with self.log.stage("report"):
                image = Image.fromarray(self._film_camera.capture(FILM_WIDTH_PX).color)
                image.thumbnail((FILM_WIDTH_PX, FILM_WIDTH_PX))
                self.log.film.append(image)
