"""The conversation as the page shows it, with each turn's work folded into one entry."""

import threading
from pathlib import Path
from typing import Any

from sofar_agent.app.chat.lines import Line
from sofar_agent.app.web.board import Board

SHOWN_ENTRIES, SHOWN_STEPS = 300, 400


class Transcript:
    """Posts the topics `entry/N`."""

    def __init__(self, board: Board) -> None:
        self._board, self._lock = board, threading.Lock()
        self.reports: dict[str, Path] = {}
        """The reports that the page links to, by address. No other file of the folder is served."""
        self._count = 0
        self._work: tuple[str, list[Line]] | None = None
        """The topic and the steps of the turn under way."""

    def add(self, line: Line) -> None:
        """Take a line, from any thread."""
        with self._lock:
            if line.kind in ("detail", "tool"):
                self._work = self._work or (self._new_topic(), [])
                self._work[1].append(line)
                self._post_work(is_done=False)
                return
            if line.status is not None:
                self._post_work(is_done=True)
                self._work = None
            self._board.post(self._new_topic(), self._entry(line))

    def _new_topic(self) -> str:
        self._count += 1
        self._board.post(f"entry/{self._count - SHOWN_ENTRIES}", None)
        return f"entry/{self._count}"

    def _entry(self, line: Line) -> dict[str, Any]:
        entry = {"kind": line.kind, "text": line.text, "status": line.status, "aside": line.aside}
        if line.report is not None:
            entry["report"] = address = f"/reports/{line.report.parent.name}"
            self.reports[address] = line.report
        return entry

    def _post_work(self, *, is_done: bool) -> None:
        if self._work is None:
            return
        topic, lines = self._work
        latest = next((line.text.strip() for line in reversed(lines) if line.kind == "detail"), "Working")
        steps = "\n".join(line.text for line in lines[-SHOWN_STEPS:])
        self._board.post(topic, {"kind": "work", "text": "Steps" if is_done else latest, "steps": steps})
