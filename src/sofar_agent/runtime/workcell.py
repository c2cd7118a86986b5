"""The workcell that tools share: one robot, what it has seen, and the goals of the present run."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from sofar_agent.errors import GoalError, InputError, TaskError
from sofar_agent.hardware.ports import Robot
from sofar_agent.motion.grasps import Grasper
from sofar_agent.perception.detection import Chooser, Detector
from sofar_agent.perception.lettering import Legibility
from sofar_agent.perception.orientation.protocol import OrientationModel
from sofar_agent.perception.separation import Separate
from sofar_agent.perception.tracking import Tracker
from sofar_agent.runtime.bearings import Aids, Bearings
from sofar_agent.runtime.driver import Driver
from sofar_agent.runtime.finder import Finder, Finding, Match
from sofar_agent.runtime.job import Job
from sofar_agent.runtime.log import RunLog
from sofar_agent.runtime.measurement import Measurement, Unit
from sofar_agent.runtime.sight import Sight, viewer_camera

LATEST = "latest"


@dataclass(frozen=True)
class Parts:
    """The models that a workcell works with."""

    detector: Detector
    orientation: OrientationModel
    grasper: Grasper
    separate: Separate
    chooser: Chooser | None = None
    legibility: Legibility | None = None


def arm_cell(robot: Robot, parts: Parts, aids: Aids, viewer: str | None = None) -> "Workcell":
    if robot.arm is None or robot.effector is None:
        raise InputError(f"The robot {robot.name} has no arm and end effector. Choose another with --robot.")
    viewer = viewer_camera(robot, viewer)
    driver = Driver(robot.arm, robot.effector, robot.clock, robot.cameras[viewer])
    sight = Sight(robot, driver, Tracker(robot.workspace), viewer)
    return Workcell(sight, Finder(sight, parts.detector, parts.separate), parts, aids)


class Workcell:
    def __init__(self, sight: Sight, finder: Finding, parts: Parts, aids: Aids) -> None:
        self.robot, self.sight, self.finder, self.grasper = sight.robot, sight, finder, parts.grasper
        self.bearings = Bearings(sight, parts.orientation, parts.chooser, aids, parts.legibility)
        self.measurements: dict[str, Measurement] = {}
        self.approve: Callable[[str], bool] = lambda _: True
        """Asked before each attempt at a goal."""
        self.jobs: list[Job] = []
        self.dry_run = False
        self.naive = False
        """Plan as the paper does, for a baseline: the best grasp alone, one attempt, and no held object."""
        self._issued: Counter[str] = Counter()

    @property
    def log(self) -> RunLog:
        return self.sight.log

    @property
    def driver(self) -> Driver:
        return self.sight.driver

    @property
    def has_moved(self) -> bool:
        """Whether the robot has set out to move any object in this run."""
        return any(job.attempts for job in self.jobs)

    def begin(self, log: RunLog, *, dry_run: bool = False) -> None:
        """Start a run. What was seen is kept, and the goals are forgotten."""
        self.sight.log, self.jobs, self.dry_run, self._issued = log, [], dry_run, Counter()
        self.measurements = {}
        if self.robot.arm is not None:
            self.driver.log = log
        self.sight.may_move = not dry_run

    def find(self, phrases: Sequence[str]) -> list[Match]:
        return self.finder.find(phrases)

    def measured(self, text: str, value: float | None = None, unit: Unit | None = None) -> Measurement:
        """Keep a measurement, so that an answer can cite it."""
        measurement = Measurement(self.new_id("m"), text, value, unit)
        self.measurements[measurement.id] = measurement
        return measurement

    def new_id(self, letter: str) -> str:
        self._issued[letter] += 1
        return f"{letter}{self._issued[letter]}"

    def job(self, goal_id: str) -> Job:
        for job in reversed(self.jobs):
            if goal_id in (LATEST, job.id):
                return job
        valid = ", ".join(job.id for job in self.jobs) or "none"
        raise TaskError(f"There is no goal {goal_id!r}. Goals: {valid}. State one with compute_transform.")

    def refuse_if_frozen(self, object_id: int) -> None:
        """A goal that the robot has begun cannot be swapped for an easier one."""
        for job in self.jobs:
            if job.goal.object_id == object_id and job.attempts and not job.met and not job.superseded:
                raise GoalError(
                    f"Goal {job.id} ({job.text}) is frozen, because the robot has begun it. "
                    f"Call execute_motion with {job.id} again, or report the problem."
                )

    def adopt(self, job: Job) -> None:
        """A goal that never moved anything gives way to a newer one for the same object."""
        key = job.goal.object_id
        self.jobs = [old for old in self.jobs if old.goal.object_id != key or old.attempts or old.met]
        self.jobs.append(job)

    def supersede(self, job: Job) -> None:
        """The robot is about to move this job's object, so met goals that speak of it no longer bind."""
        for old in self.jobs:
            if (
                old is not job
                and old.met
                and job.goal.object_id in (old.goal.object_id, *old.goal.references)
            ):
                old.superseded = True
