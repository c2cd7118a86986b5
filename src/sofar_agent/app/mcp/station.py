"""The toolbox for a caller that plans for itself: one call at a time, each recorded."""

import threading
import time
import traceback
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from sofar_agent.agent.agent import Agent
from sofar_agent.agent.job_folder import JobFolder
from sofar_agent.app.consent import Consent
from sofar_agent.app.inside import engine_of
from sofar_agent.app.output import say
from sofar_agent.control.gate import Motion
from sofar_agent.errors import GoalError, SofarError, StoppedError, TrackingError, unknown_name
from sofar_agent.memory.run_log import Picture
from sofar_agent.skills.checkpointer import Checkpointer
from sofar_agent.skills.recovery import recover
from sofar_agent.tools.base import BadCallError, Toolbox, parse_arguments

KEPT_GOALS, KEPT_MEASUREMENTS = 50, 200
CONSENT_S = 300.0
"""A question that a client has dropped must not block every later call."""
NOT_SERVED = ("ask_user",)
"""The caller has a conversation of its own."""
STOP, RESET, END_TASK = "stop", "reset", "end_task"
CONTROLS = {
    STOP: "Halt the robot now, also while another call is running. It keeps its grip, and every tool is "
    "refused until reset.",
    RESET: "Ask the person to allow motion again after a stop. Only they can.",
    END_TASK: "Call it when a request is done or given up. Reports each goal as last measured, and forgets "
    "them all, so that an object whose goal was frozen can be given another.",
}


@dataclass(frozen=True)
class Reply:
    fields: dict[str, Any] | None = None
    error: str | None = None
    pictures: list[Picture] = field(default_factory=list)


@dataclass(frozen=True)
class Caller:
    hear: Callable[[str], None]
    """Gets each line of progress."""
    ask: Callable[[Consent], None] | None
    """Puts a question to the person, and returns at once. None if the client cannot."""


class Station:
    """`call` is for one thread. `stop` is for any."""

    def __init__(self, agent: Agent, folder: JobFolder, checkpointer: Checkpointer) -> None:
        self._agent, self._folder, self._keeper = agent, folder, checkpointer
        self._engine = engine = engine_of(agent)
        self.box = Toolbox(engine.cell, (t for t in engine.box.tools.values() if t.name not in NOT_SERVED))
        self._caller = Caller(lambda line: None, None)
        self._stops, self._latch_lock = 0, threading.Lock()
        self._was_cut_short = True
        """Whether a stop or a fault may have left the arm anywhere. At the start, one may have."""
        self.calls = 0
        engine.progress = self._tell
        if agent.needs_approval:
            agent.approve_with(self._approve)

    def stop(self) -> Reply:
        with self._latch_lock:
            self._stops += 1
            self._agent.stop()
        return Reply({"stopped": True})

    def call(self, name: str, arguments: Mapping[str, Any], caller: Caller) -> Reply:
        self._caller = caller
        self.calls += 1
        try:
            if name == RESET:
                return self._reset()
            if name == END_TASK:
                return self._end_task()
            if name not in self.box.tools:
                raise BadCallError(unknown_name("tool", name, [*self.box.tools, *CONTROLS]))
            parse_arguments(name, self.box.tools[name].arguments, arguments)
            self.box.cell.gate.refuse_if_stopped()
        except SofarError as error:
            return Reply(error=str(error))
        return self._run(name, arguments)

    def _run(self, name: str, arguments: Mapping[str, Any]) -> Reply:
        """Each call is a step with a log of its own, so that nothing piles up in memory."""
        cell, log = self.box.cell, self._engine.new_log()
        cell.take_up(log)
        self._keeper.step += 1
        self._keeper.save()
        self._folder.follow(self._keeper.step, log)
        fields = problem = None
        try:
            self._ready_the_arm(name)
            fields = self.box.call(name, arguments).model_dump(mode="json", exclude_none=True)
        except SofarError as error:
            self._was_cut_short |= isinstance(error, StoppedError | TrackingError)
            problem = f"{error}{self._way_out(error)}"
        except Exception as error:  # A plugin may raise anything, and the arm may be anywhere by then.
            self.stop()
            self._was_cut_short = True
            say(log.redact(traceback.format_exc()))
            problem = f"An unexpected {type(error).__name__} stopped the robot: {error}"
        cell.jobs = cell.jobs[-KEPT_GOALS:]
        cell.measurements = dict(list(cell.measurements.items())[-KEPT_MEASUREMENTS:])
        self._keeper.save()
        shown = log.pictures[max(len(log.pictures) - self._engine.settings.max_pictures, 0) :]
        return Reply(fields, problem and log.redact(problem), shown)

    def _ready_the_arm(self, name: str) -> None:
        """As the graph does before a request. Only looking leaves a held object where it is."""
        cell, tool = self.box.cell, self.box.tools[name]
        if self._was_cut_short and (tool.moves or tool.plans):
            recover(cell.sight)
            self._was_cut_short = False
        is_free = cell.robot.arm is not None and cell.driver.load is None
        if name == "detect_objects" and is_free and (self._caller.ask or not self._agent.needs_approval):
            # The scene's picture is renewed only with the arm out of the way.
            cell.sight.go_home()

    def _way_out(self, error: SofarError) -> str:
        frozen = any(job.attempts and not job.met and job.binds for job in self.box.cell.jobs)
        return f" To give up a goal, call {END_TASK}." if frozen and isinstance(error, GoalError) else ""

    def _end_task(self) -> Reply:
        """Ids go on counting, so that an old one can never mean a new goal."""
        cell = self.box.cell
        goals = [
            {"goal": job.id, "text": job.text, "met": job.met, "attempts": job.attempts}
            | ({} if job.met else {"shortfall": job.shortfall})
            for job in cell.jobs
            if job.binds
        ]
        self._folder.note("goals", self._keeper.step, goals)
        cell.jobs, cell.measurements, cell.memory.meant = [], {}, {}
        self._keeper.save()
        return Reply({"goals": goals})

    def _reset(self) -> Reply:
        stops = self._stops
        if self._agent.stopped:
            if self._caller.ask is None:
                raise StoppedError(
                    "Only a person may lift a stop, and this client cannot ask one (MCP elicitation). Tell "
                    "the user to restart the server."
                )
            allowed = self._ask(Consent("The robot was stopped. Allow it to move again?"), stops)
            with self._latch_lock:
                if not allowed or self._stops != stops:
                    raise StoppedError("The reset was not allowed. The robot stays stopped.")
                self._agent.reset()
        return Reply({"stopped": False})

    def _approve(self, motion: Motion) -> bool:
        if self._caller.ask is None:
            raise StoppedError(
                f"A motion needs a person's approval ({motion.text}), and this client cannot ask one. The "
                "user must use a client with MCP elicitation, or start the server with --no-approval."
            )
        stops = self._stops
        return not self._agent.stopped and self._ask(Consent.to_move(motion), stops)

    def _ask(self, consent: Consent, stops: int) -> bool:
        assert self._caller.ask is not None
        self._caller.ask(consent)
        deadline_s = time.monotonic() + CONSENT_S
        return consent.wait(lambda: self._stops != stops or time.monotonic() > deadline_s)

    def _tell(self, stage: str, line: str) -> None:
        say(f"{stage:>13}  {line}", "dim")
        self._caller.hear(line)
