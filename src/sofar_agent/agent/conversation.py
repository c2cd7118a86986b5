"""A conversation: commands and questions in turn, each of which may lean on those before."""

from contextlib import ExitStack
from dataclasses import dataclass
from itertools import count, takewhile
from pathlib import Path
from textwrap import shorten
from typing import Self

from sofar_agent.agent.engine import Engine, Request
from sofar_agent.agent.job_folder import JobFolder
from sofar_agent.agent.result import RunResult
from sofar_agent.errors import InputError
from sofar_agent.graphs.state import Pending

SHOWN_TURNS, SHOWN_CHARS = 8, 300
"""What the model is told of earlier turns. `recall` reaches further back."""


@dataclass(frozen=True)
class Turn:
    text: str
    result: RunResult | None
    """None if it was cut off before it had one."""


class Conversation:
    """Made by `Agent.converse`."""

    def __init__(self, engine: Engine, folder: JobFolder | None, *, reopened: bool) -> None:
        self._engine, self._folder, self._open = engine, folder, ExitStack()
        self._open.enter_context(engine.keeping(folder, restore=reopened))
        self._pending: Pending | None = None
        self._closed = False
        self.turns: list[Turn] = []
        if folder is not None:
            said = takewhile(bool, (folder.noted("said", step) for step in count(1)))
            self.turns = [Turn(text, folder.result(step)) for step, text in enumerate(said, 1)]
            self._pending = folder.noted("pending", len(self.turns))

    @property
    def folder(self) -> Path | None:
        return self._folder.path if self._folder else None

    def say(self, text: str) -> RunResult:
        """A command, a question, or the reply to the robot's question."""
        request = self._request(text, len(self.turns))
        self.turns.append(Turn(text, None))
        if self._folder is not None:
            self._folder.note("said", request.step, text)
        return self._play(request)

    def resume(self) -> RunResult:
        """Go on with the last turn, if a stop or a kill cut it short. It needs a folder."""
        if not self.turns or self._folder is None:
            raise InputError("There is nothing to resume. Say what to do.")
        last = self.turns[-1]
        if last.result is not None and not last.result.resumable:
            return last.result
        return self._play(self._request(last.text, len(self.turns) - 1))

    def close(self) -> None:
        self._closed = True
        self._open.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _request(self, text: str, before: int) -> Request:
        if self._closed:
            raise InputError("This conversation is closed. Open it again.")
        history = "\n".join(_told(turn) for turn in self.turns[:before][-SHOWN_TURNS:])
        return Request(text, "chat", before + 1, history=history, pending=self._pending)

    def _play(self, request: Request) -> RunResult:
        result = self._engine.play(request)
        self.turns[-1], self._pending = Turn(request.text, result), self._engine.pending
        if self._folder is not None:
            self._folder.note("pending", request.step, self._pending)
        return result


def _told(turn: Turn) -> str:
    reply = f"({turn.result.status}) {turn.result.message}" if turn.result else "(cut off)"
    return f"User: {shorten(turn.text, SHOWN_CHARS)}\nYou: {shorten(reply, SHOWN_CHARS)}"
