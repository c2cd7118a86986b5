"""A conversation that runs on a thread of its own, so that the person can stop it or approve at any time."""

import threading
import traceback
from collections import Counter
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import replace
from typing import Any, Self

from sofar_agent.agent.agent import Agent
from sofar_agent.agent.conversation import Conversation
from sofar_agent.agent.result import RunResult
from sofar_agent.app.chat.lines import Line, check_lines, progress_line, reply_line
from sofar_agent.app.chat.stopping import asks_to_stop
from sofar_agent.app.consent import Consent
from sofar_agent.app.inside import engine_of, last_turn_folder, turn_report
from sofar_agent.app.report import write_report
from sofar_agent.control.gate import Motion
from sofar_agent.errors import SofarError, unknown_name
from sofar_agent.memory.run_log import Event

COMMANDS = {
    "/stop": "halt the robot, which keeps its grip; so does 'stop'",
    "/reset": "allow motion again after a stop",
    "/resume": "go on with the turn that was cut short",
    "/help": "show this",
    "/quit": "leave; the conversation is kept",
}
HINT = (
    "Give a command or ask a question: 'Stand the bottle upright', 'a bit further left', 'put it back', "
    "'Where was the mug?'."
)


class Session:
    def __init__(self, agent: Agent, conversation: Conversation, *, can_approve: bool) -> None:
        self.agent, self.conversation = agent, conversation
        self.on_line: list[Callable[[Line], None]] = []
        """Each may be called from any thread."""
        self.consent: Consent | None = None
        """The approval that the robot is waiting for."""
        self.over = False
        self.outcome = ("success", "Nothing was asked.")
        """The status and message of the last request."""
        self._worker, self._lock = ThreadPoolExecutor(1), threading.RLock()
        self._work: Future[None] | None = None
        engine = engine_of(agent)
        engine.cell.log.progress = None
        engine.on_event.append(self._hear)
        if agent.needs_approval and can_approve:
            agent.approve_with(self._approve)

    @property
    def busy(self) -> bool:
        return self._work is not None and not self._work.done()

    @property
    def tokens(self) -> dict[str, int]:
        total = Counter(input=0, output=0)
        for turn in self.conversation.turns:
            total.update(turn.result.tokens if turn.result else {})
        return dict(total)

    def greet(self) -> None:
        for number, turn in enumerate(self.conversation.turns, 1):
            report = turn_report(self.conversation, number)
            self.tell(Line("you", turn.text), reply_line(turn.result, report))
        if self._can_resume:
            self.tell(Line("notice", self._resume_hint))
        if self.agent.stopped:
            self.tell(Line("bad", "The robot is still stopped. /reset allows motion again."))
        self.tell(Line("notice", f"{HINT} /help lists the commands."))

    def submit(self, text: str, *, meaning: str | None = None, aside: str | None = None) -> None:
        """Returns at once. A request that cannot start now is refused, and never kept for later.

        The planner is given `meaning` in the place of the text, if there is one. `aside` is only shown.
        """
        text = text.strip()
        if text.startswith("/"):
            self._command(text.lower())
        elif asks_to_stop(text, busy=self.busy):
            self.stop(Line("you", text))
        elif text:
            self._start(Line("you", text, aside=aside), lambda: self.conversation.say(meaning or text))

    def between_turns(self, work: Callable[[], None]) -> Future[None]:
        """Do something on the robot's thread. A request that comes meanwhile waits for it."""
        return self._worker.submit(work)

    def wait(self, timeout_s: float) -> None:
        if self._work is not None:
            wait([self._work], timeout_s)

    def stop(self, *said: Line) -> None:
        """Halt the robot, and only then show what was said."""
        self.agent.stop()
        self.tell(
            *said, Line("bad", "Stopped. The robot holds still, with its grip. /reset allows motion again.")
        )

    def reset(self) -> None:
        with self._lock:
            # A turn that is still planning has not yet seen the latch, and would move if it were lifted.
            if self.busy:
                return self.tell(Line("notice", "The robot is still busy. Reset once this turn has ended."))
            try:
                self.agent.reset()
            except SofarError as error:
                return self.tell(Line("bad", str(error)))
        return self.tell(Line("notice", f"Reset. Nothing moves until you ask. {self._resume_hint}".strip()))

    def tell(self, *lines: Line) -> None:
        redact = engine_of(self.agent).cell.log.redact
        for line in lines:
            for listener in self.on_line:
                listener(replace(line, text=redact(line.text)))

    def fields(self) -> dict[str, Any]:
        """For `--json`."""
        turns = [
            {"text": turn.text, **(turn.result.to_dict() if turn.result else {"status": "failed"})}
            for turn in self.conversation.turns
        ]
        return {"status": self.outcome[0], "message": self.outcome[1], "turns": turns, "tokens": self.tokens}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self.over = True
        if self.busy:
            self.agent.stop()
        self._worker.shutdown()

    @property
    def _can_resume(self) -> bool:
        return self.conversation.unfinished is not None

    @property
    def _resume_hint(self) -> str:
        turn = self.conversation.unfinished
        return "" if turn is None else f"/resume goes on with: {turn.text}"

    def _command(self, name: str) -> None:
        if name == "/stop":
            self.stop()
        elif name == "/reset":
            self.reset()
        elif name == "/resume" and self._can_resume:
            self._start(Line("you", name), self.conversation.resume)
        elif name == "/resume":
            self.tell(Line("notice", "There is nothing to resume."))
        elif name == "/help":
            listing = "\n".join(f"{command}  {meaning}" for command, meaning in COMMANDS.items())
            self.tell(Line("notice", f"{HINT}\n{listing}"))
        elif name in ("/quit", "/exit"):
            self.over = True
        else:
            self.tell(Line("notice", unknown_name("command", name, COMMANDS)))

    def _start(self, said: Line, turn: Callable[[], RunResult]) -> None:
        with self._lock:
            if self.over:
                return
            if self.busy:
                why = "A plan awaits your approval" if self.consent else "The robot is busy"
                self.tell(Line("notice", f"{why}, so this was not sent: {said.text}"))
                return
            engine_of(self.agent).cell.gate.stop_latch.notice_reset()
            if self.agent.stopped:
                # As a turn it would fail at once, and hide the one that can be resumed.
                self.outcome = ("stopped", "The robot is stopped. /reset first, and then say it again.")
                self.tell(Line("notice", self.outcome[1]))
            else:
                self.tell(said)
                self._work = self._worker.submit(self._play, turn)

    def _play(self, turn: Callable[[], RunResult]) -> None:
        try:
            return self._show(turn())
        except SofarError as error:
            message = str(error)
        except Exception as error:  # A plugin may raise anything, and the arm may be anywhere by then.
            self.agent.stop()
            log = engine_of(self.agent).cell.log
            self.tell(Line("detail", traceback.format_exc()))
            message = log.redact(f"An unexpected {type(error).__name__} stopped the robot: {error}")
        self.outcome = ("failed", message)
        again = " /resume tries that turn again." if self._can_resume else ""
        return self.tell(Line("bad", message + again, "failed"))

    def _show(self, result: RunResult) -> None:
        self.outcome = (result.status, result.message)
        folder = last_turn_folder(self.conversation)
        report = None if folder is None else write_report(folder)
        if any(result.tokens.values()):
            used, total = ("{input} in, {output} out".format(**t) for t in (result.tokens, self.tokens))
            self.tell(Line("detail", f"Tokens: {used} (in all {total})"))
        self.tell(*check_lines(result), reply_line(result, report))
        if self._can_resume and not result.resumable:
            self.tell(Line("notice", self._resume_hint))

    def _hear(self, event: Event) -> None:
        self.tell(*filter(None, [progress_line(event)]))

    def _approve(self, motion: Motion) -> bool:
        consent = self.consent = Consent.to_move(motion)
        try:
            return consent.wait(lambda: self.agent.stopped)
        finally:
            self.consent = None
