"""The toolbox for a caller that plans for itself: one call at a time, each recorded."""

import shlex
import threading
import time
import traceback
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from sofar_agent.agent.agent import Agent
from sofar_agent.agent.calls import DirectCalls
from sofar_agent.agent.job_folder import JobFolder
from sofar_agent.app.consent import Consent
from sofar_agent.app.inside import engine_of
from sofar_agent.app.output import say
from sofar_agent.control.gate import Motion
from sofar_agent.errors import GoalError, SofarError, StoppedError, unknown_name
from sofar_agent.memory.run_log import Picture
from sofar_agent.skills.checkpointer import Checkpointer
from sofar_agent.tools.base import BadCallError, Toolbox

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
        self._agent, self._folder, self._checkpointer = agent, folder, checkpointer
        self._engine = engine = engine_of(agent)
        self.box = Toolbox(
            engine.box.executor, (t for t in engine.box.tools.values() if t.name not in NOT_SERVED)
        )
        self._direct = DirectCalls(self.box)
        self._caller = Caller(lambda line: None, None)
        self._stops, self._latch_lock = 0, threading.Lock()
        self.calls = 0
        engine.cell.log.progress = self._tell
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
            self.box.cell.gate.stop_latch.notice_reset()
            if name == RESET:
                return self._reset()
            if name == END_TASK:
                return self._end_task()
            if name not in self.box.tools:
                raise BadCallError(unknown_name("tool", name, [*self.box.tools, *CONTROLS]))
            self.box.tools[name].parse(arguments)
            self.box.cell.gate.refuse_if_stopped()
            return self._run(name, arguments)
        except SofarError as error:
            return Reply(error=str(error))

    def _run(self, name: str, arguments: Mapping[str, Any]) -> Reply:
        """Each call is a step with a log of its own, so that nothing piles up in memory."""
        log = self._engine.new_log()
        self._checkpointer.step += 1
        self._checkpointer.save()
        self._folder.follow(self._checkpointer.step, log)
        fields = problem = None
        try:
            may_move = self._caller.ask is not None or not self._agent.needs_approval
            fields = self._direct.call(name, arguments, may_go_home=may_move).model_dump(
                mode="json", exclude_none=True
            )
        except SofarError as error:
            problem = f"{error}{self._way_out(error)}"
        except Exception as error:  # A plugin may raise anything, and the arm may be anywhere by then.
            self.stop()
            self._direct.was_cut_short = True
            say(log.redact(traceback.format_exc()))
            problem = f"An unexpected {type(error).__name__} stopped the robot: {error}"
        self._checkpointer.save()
        shown = log.pictures[max(len(log.pictures) - self._engine.settings.max_pictures, 0) :]
        return Reply(fields, problem and log.redact(problem), shown)

    def _way_out(self, error: SofarError) -> str:
        frozen = any(record.is_open for record in self.box.cell.ledger.records)
        return f" To give up a goal, call {END_TASK}." if frozen and isinstance(error, GoalError) else ""

    def _end_task(self) -> Reply:
        """Ids go on counting, so that an old one can never mean a new goal."""
        cell = self.box.cell
        goals = [
            {"goal": record.id, "text": record.text, "met": record.met, "attempts": record.attempts}
            | ({} if record.met else {"shortfall": record.shortfall})
            for record in cell.ledger.binding
        ]
        self._folder.note("goals", self._checkpointer.step, goals)
        cell.ledger.clear()
        cell.measurements, cell.memory.meant = {}, {}
        self._checkpointer.save()
        return Reply({"goals": goals})

    def _reset(self) -> Reply:
        stops = self._stops
        if self._agent.stopped:
            if self._caller.ask is None:
                folder = shlex.quote(str(self._folder.path.resolve()))
                raise StoppedError(
                    "Only a person may lift a stop, and this client cannot ask one (MCP elicitation). Tell "
                    f"the user to run this in a terminal: sofar reset {folder}"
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
