"""`ArmController`: the only way in which an arm moves. Each move passes the gate and keeps to the limits."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from sofar_agent.control.gate import Gate
from sofar_agent.errors import ExecutionError, InputError, NoPathError, TrackingError
from sofar_agent.hardware.ports import Camera, Robot
from sofar_agent.memory.run_log import RunLog
from sofar_agent.motion.paths.limits import tool_path
from sofar_agent.motion.paths.plan import RISE_M, PlanBuilder, Step
from sofar_agent.motion.paths.timing import APPROACH_SPEED_M_S, Trajectory, time_line
from sofar_agent.motion.robots.hands import EffectorCommand
from sofar_agent.motion.robots.kinematics import Kinematics
from sofar_agent.motion.robots.self_filter import SelfFilter
from sofar_agent.spatial.poses import UP, Array, invert
from sofar_agent.spatial.scene_graph import SceneGraph

TRACKING_RAD, HOME_RAD = 0.05, 0.01
COLLISION_N = 12.0
ARRIVED_M = 0.005
"""A touch this near the end of an approach is the object itself, a little nearer than it looked."""
SETTLE_S = 0.25
"""How long a released object is given to come to rest before the hand leaves."""
FILM_PERIOD_S = 0.45
FILM_WIDTH_PX = 480


@dataclass(frozen=True, eq=False)
class AttachedObject:
    """An object that the hand is at, from its approach until the look after letting go."""

    key: int
    picked_at: Array
    """The tool's pose at the grip."""
    bound_for: Array
    """The tool's planned pose at the release."""
    grip: EffectorCommand
    release: EffectorCommand
    change: Array | None = None
    """How the object has moved, once the hand is off it. None while the hand has it."""
    label: str = "object"


class ArmController:
    """Poses are 4x4 matrices of the tool, and offsets are in metres, both in the world frame."""

    def __init__(self, robot: Robot, gate: Gate, log: RunLog, film_camera: Camera | None = None) -> None:
        if robot.arm is None or robot.effector is None:
            raise InputError(f"The robot {robot.name} needs both an arm and an end effector. Give it both.")
        self.port, self.effector, self.clock = robot.arm, robot.effector, robot.clock
        self.limits, self.gate, self.log = robot.limits, gate, log
        self.model, self.is_simulated = robot.arm.model, robot.simulation is not None
        self.kinematics = Kinematics(self.model)
        self.attached: AttachedObject | None = None
        self._self_filter = SelfFilter(self.kinematics)
        self._film_camera, self._filmed_s = film_camera, -np.inf

    # What the arm senses

    def joints(self) -> Array:
        return self.kinematics.within_limits(self.port.joints())

    def tcp_to_world(self) -> Array:
        return self.kinematics.tcp_to_world(self.port.joints())

    def force(self) -> Array | None:
        """The force on the tool in newtons, up to a constant offset. None if the arm cannot feel it."""
        return self.port.force()

    def miss_rad(self, posture: Array) -> float:
        """How far the arm is from a posture."""
        return self.kinematics.miss_rad(self.port.joints(), posture)

    @property
    def is_home(self) -> bool:
        return self.miss_rad(self.model.home) <= HOME_RAD

    @property
    def is_holding(self) -> bool:
        """Whether the end effector feels something in its grip."""
        return self.effector.state().holding

    @property
    def carried(self) -> int | None:
        """The id of the object that the hand has gripped and not let go of."""
        return self.attached.key if self.attached and self.attached.change is None else None

    def carried_change(self) -> Array:
        """How the attached object has moved since it was gripped, if it has not slipped."""
        assert self.attached is not None
        if self.attached.change is not None:
            return self.attached.change
        return self.tcp_to_world() @ invert(self.attached.picked_at)

    def is_robot(self, points: Array) -> Array:
        """Which of some points lie on the arm or its hand."""
        return self._self_filter.covers(points, self.port.joints(), self.effector.state().joints)

    # Planning, which moves nothing

    def planner(self, graph: SceneGraph) -> PlanBuilder:
        """Begin a plan from where the arm is, among the objects of `graph`."""
        return PlanBuilder(
            self.kinematics, graph, self.joints(), EffectorCommand(self.effector.state().joints)
        )

    def within_limits(self, trajectory: Trajectory) -> Trajectory:
        """The trajectory as it would run, slowed if need be. Raises LimitError if it may not run."""
        return self.limits.enforce(trajectory, self.kinematics)

    def tool_path(self, trajectory: Trajectory) -> Array:
        """(N, 3): where a trajectory takes the tool."""
        return tool_path(trajectory, self.kinematics)[1]

    # Moving

    def move_to(self, target: ArrayLike, graph: SceneGraph) -> None:
        """Take the empty hand to a pose or a posture, round everything in `graph`, or raise NoPathError."""
        with self.log.stage("planning"):
            planner = self.planner(graph)
            planner.move_to("move", target)
        self.run(planner.steps[0])

    def go_home(self, graph: SceneGraph) -> None:
        """Take the empty hand home. If no path leads there, it rises first."""
        if self.is_home:
            return
        try:
            self.move_to(self.model.home, graph)
        except NoPathError:
            self.move_line(UP * RISE_M)
            self.move_to(self.model.home, graph)

    def move_line(self, offset: ArrayLike, speed_m_s: float = APPROACH_SPEED_M_S) -> bool:
        """Move the tool straight. Returns False, without moving, if the arm cannot reach that way."""
        line = self._line(offset, speed_m_s)
        return line is not None and self.follow(line)

    def move_until_contact(
        self,
        offset: ArrayLike,
        force_n: float,
        speed_m_s: float = APPROACH_SPEED_M_S,
        free_n: Array | None = None,
    ) -> bool | None:
        """Move the tool straight until it presses with `force_n`, as `follow_until_contact` does.

        Returns whether it touched, or None, without moving, if the arm cannot reach that way.
        """
        line = self._line(offset, speed_m_s)
        return None if line is None else self.follow_until_contact(line, force_n, free_n)

    def follow_until_contact(
        self, trajectory: Trajectory, force_n: float, free_n: Array | None = None
    ) -> bool:
        """Follow until the force on the tool has changed by `force_n`. Returns whether it did.

        The change is from `free_n`, or else from the force at the start. An arm that feels no force goes all
        the way.
        """
        before = self.force() if free_n is None else free_n
        if before is None:
            self.follow(trajectory)
            return False

        def has_touched() -> bool:
            now = self.force()
            return now is not None and bool(np.linalg.norm(now - before) > force_n)

        # A real camera's frame takes long enough to press too far.
        return not self.follow(trajectory, has_touched, filmed=False)

    def approach(self, trajectory: Trajectory) -> bool:
        """Go in to take hold. Returns False if something stopped the hand well short."""
        if not self.follow_until_contact(trajectory, COLLISION_N):
            return True
        short = self.kinematics.tcp_to_world(trajectory.joints[-1]) - self.tcp_to_world()
        return bool(np.linalg.norm(short[:3, 3]) <= ARRIVED_M)

    def carry(self, trajectory: Trajectory) -> None:
        """Follow with an object in the hand. Raises ExecutionError as soon as it is lost."""
        if not self.follow(trajectory, until=lambda: not self.is_holding):
            label = self.attached.label if self.attached else "object"
            raise ExecutionError(f"The {label} slipped out of the gripper.")

    def follow(
        self, trajectory: Trajectory, until: Callable[[], bool] = lambda: False, *, filmed: bool = True
    ) -> bool:
        """Follow a trajectory. Returns False if `until` ended it early.

        Raises StoppedError after a stop, and TrackingError if the arm does not arrive.
        """
        trajectory = self.within_limits(trajectory)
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
                self.port.follow(trajectory, keep_going)
        except BaseException:
            self.port.stop()
            raise
        self.gate.refuse_if_stopped()
        miss_rad = self.miss_rad(trajectory.joints[-1])
        if not halted and miss_rad > TRACKING_RAD:
            self.port.stop()
            raise TrackingError(
                f"The arm ended {miss_rad:.2f} rad from where it was sent. Check that it is enabled and not "
                "blocked."
            )
        return not halted

    def run(self, step: Step) -> None:
        """Carry out one step of a plan."""
        if step.trajectory is not None and self.carried is not None:
            self.carry(step.trajectory)
        elif step.trajectory is not None:
            self.follow(step.trajectory)
        elif step.takes is not None:
            self.grip(step.takes, step.command)
        elif step.command is not None and self.carried is not None and not step.command.grip:
            self.release()
        elif step.command is not None:
            self.set_hand(step.command)

    # The hand

    def set_hand(self, command: EffectorCommand) -> None:
        self.gate.admit()
        with self.log.stage("execution"):
            self.effector.command(command)

    def grip(self, key: int, command: EffectorCommand | None = None) -> None:
        """Close on an object, and note it in the journal. Raises ExecutionError if the hand stays empty."""
        tool = self.tcp_to_world()
        command = command or self.model.hand.closed
        if self.attached is None or self.attached.key != key:
            self.attached = AttachedObject(
                key, tool, tool, command, EffectorCommand(self.effector.state().joints)
            )
        self.note_attached("gripping", replace(self.attached, picked_at=tool, change=None))
        self.set_hand(command)
        if not self.is_holding:
            raise ExecutionError(f"The gripper closed on nothing: it missed the {self.attached.label}.")

    def release(self, change: Array | None = None) -> None:
        """Let go of the attached object. `change` is how it has moved, if that is known better."""
        assert self.attached is not None
        change = self.carried_change() if change is None else change
        self.note_attached("releasing", replace(self.attached, change=change))
        self.set_hand(self.attached.release)
        self.clock.sleep(SETTLE_S)

    def note_attached(self, event: str, attached: AttachedObject | None) -> None:
        """Write in the journal how far the hand has got with an object."""
        handled = attached or self.attached
        self.attached = attached
        self.gate.record(event, {"object": handled and handled.key})

    def _line(self, offset: ArrayLike, speed_m_s: float) -> Trajectory | None:
        path = self.kinematics.line(self.joints(), np.asarray(offset, float))
        return None if path is None else time_line(self.kinematics, path, speed_m_s)

    def _film(self) -> None:
        if (
            self.log.film is None
            or self._film_camera is None
            or self.clock.now() < self._filmed_s + FILM_PERIOD_S
        ):
            return
        self._filmed_s = self.clock.now()
        with self.log.stage("report"):
            image = Image.fromarray(self._film_camera.capture(FILM_WIDTH_PX).color)
            image.thumbnail((FILM_WIDTH_PX, FILM_WIDTH_PX))
            self.log.film.append(image)
