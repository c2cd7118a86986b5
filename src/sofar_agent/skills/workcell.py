"""The workcell that tools share: one robot, what it has seen, and the goals of the present run."""

from collections.abc import Sequence

from sofar_agent.control.arm import ArmController
from sofar_agent.errors import GoalError, InputError, TaskError
from sofar_agent.hardware.ports import Robot
from sofar_agent.memory.history import Memory, plain_name
from sofar_agent.memory.measurement import Measurement, Unit
from sofar_agent.memory.run_log import RunLog
from sofar_agent.perception.tabletop.tracking import Tracker
from sofar_agent.scene.grounder import Finding, Grounder, Match
from sofar_agent.scene.models import Models
from sofar_agent.scene.orientation import Aids, OrientationEstimator
from sofar_agent.scene.places import place_of
from sofar_agent.scene.scene import Scene, viewer_camera
from sofar_agent.scene.table.furniture import open_part_named
from sofar_agent.skills.ledger import GoalRecord
from sofar_agent.skills.place.goal import Job

LATEST = "latest"


def arm_cell(robot: Robot, parts: Models, aids: Aids, viewer: str | None = None) -> "Workcell":
    if robot.arm is None or robot.effector is None:
        raise InputError(f"The robot {robot.name} has no arm and end effector. Choose another with --robot.")
    viewer = viewer_camera(robot, viewer)
    driver = ArmController(robot.arm, robot.effector, robot.clock, robot.cameras[viewer], robot.limits)
    sight = Scene(robot, driver, Tracker(robot.workspace), viewer)
    return Workcell(sight, Grounder(sight, parts.detector, parts.separate), parts, aids)


class Workcell:
    def __init__(self, sight: Scene, finder: Finding, parts: Models, aids: Aids) -> None:
        self.robot, self.sight, self.gate = sight.robot, sight, sight.gate
        self.finder, self.grasper = finder, parts.grasper
        self.bearings = OrientationEstimator(sight, parts.orientation, parts.chooser, aids, parts.legibility)
        self.memory = Memory()
        self.jobs: list[GoalRecord] = []
        self.standing: list[Job] = []
        """Goals that earlier steps of a script met, and that must still hold at its end."""
        self.measurements: dict[str, Measurement] = {}
        self.issued: dict[str, int] = {}
        """How many ids of each kind this run has given out."""
        self.dry_run = False
        self.naive = False
        """Plan as the paper does, for a baseline: the best grasp alone, one attempt, and no held object."""
        self._noticed: object = None

    @property
    def log(self) -> RunLog:
        return self.sight.log

    @property
    def driver(self) -> ArmController:
        return self.sight.driver

    @property
    def has_moved(self) -> bool:
        """Whether the robot has set out to do anything in this run."""
        return any(job.attempts for job in self.jobs)

    def begin(self, log: RunLog, *, dry_run: bool = False) -> None:
        """Start a run. What was seen is kept, and the goals are forgotten."""
        self.jobs, self.measurements, self.issued = [], {}, {}
        self.take_up(log, dry_run=dry_run)

    def take_up(self, log: RunLog, *, dry_run: bool = False) -> None:
        """Go on with the goals that there are."""
        self.sight.log, self.dry_run, self.sight.may_move = log, dry_run, not dry_run
        self.gate.begin(dry_run=dry_run)
        if self.robot.arm is not None:
            self.driver.log = log

    def forget(self) -> None:
        """See the next request afresh, as the paper's system does."""
        if self.robot.arm is not None and self.driver.load is None:
            self.sight.tracker.forget()
            self.memory, self.standing = Memory(), []

    def notice(self) -> None:
        """Remember where things are now."""
        tracker = self.sight.tracker
        view = (tracker.revision, [(track.name, len(track.cloud)) for track in tracker.tracks.values()])
        if self.robot.arm is None or view == self._noticed or not tracker.tracks:
            return
        self._noticed, graph = view, self.sight.graph()
        self.memory.see({key: place_of(key, self.sight, graph) for key in graph.bodies})

    def find(self, phrases: Sequence[str]) -> list[Match]:
        """Names that the user has taught come before what things look like."""
        self.sight.graph()
        taught = {p: key for p in phrases if (key := self.memory.meaning(p)) in self.sight.tracker.tracks}
        taught |= {p: key for p in phrases if (key := open_part_named(p, self.sight.tracker)) is not None}
        found = iter(self.finder.find([phrase for phrase in phrases if phrase not in taught]))
        return [
            Match(p, (taught[p],), every=(taught[p],)) if p in taught else self._or_as_known(next(found))
            for p in phrases
        ]

    def _or_as_known(self, match: Match) -> Match:
        """What was once called by a name keeps it, though it may be too hidden now to be recognised."""
        tracks = self.sight.tracker.tracks
        known = tuple(key for key, track in tracks.items() if track.name == plain_name(match.phrase))
        return Match(match.phrase, known, every=known) if known and not match.ids else match

    def measured(self, text: str, value: float | None = None, unit: Unit | None = None) -> Measurement:
        """Keep a measurement, so that an answer can cite it."""
        measurement = Measurement(self.new_id("m"), text, value, unit)
        self.measurements[measurement.id] = measurement
        return measurement

    def new_id(self, letter: str) -> str:
        self.issued[letter] = self.issued.get(letter, 0) + 1
        return f"{letter}{self.issued[letter]}"

    def errand(self, goal_id: str) -> GoalRecord:
        for job in reversed(self.jobs):
            if goal_id == job.id or (goal_id == LATEST and not job.incidental):
                return job
        valid = ", ".join(job.id for job in self.jobs) or "none"
        raise TaskError(f"There is no goal {goal_id!r}. Goals: {valid}. State one with compute_transform.")

    def job(self, goal_id: str) -> Job:
        job = self.errand(goal_id)
        if not isinstance(job, Job):
            raise TaskError(f"Goal {job.id} is not one of compute_transform's. Call {job.retry[0]} for it.")
        return job

    def refuse_if_frozen(self, object_id: int) -> None:
        """A goal that the robot has begun cannot be swapped for an easier one."""
        for job in self.jobs:
            if job.subject == object_id and job.attempts and not job.met and job.binds:
                raise GoalError(
                    f"Goal {job.id} ({job.text}) is frozen, because the robot has begun it. "
                    f"Call {job.retry[0]} for it again, or report the problem."
                )

    def adopt(self, job: GoalRecord) -> None:
        """A goal that never moved anything gives way to a newer one for the same object."""
        self.jobs = [old for old in self.jobs if old.subject != job.subject or old.attempts or old.met]
        self.jobs.append(job)

    def supersede(self, job: GoalRecord) -> None:
        """The robot is about to move this job's object on request, so older goals for it no longer bind."""
        for old in (*self.standing, *self.jobs):
            if old is job:
                break
            if isinstance(old, Job) and old.met and not job.incidental and old.gives_way_to(job.subject):
                old.superseded = True
