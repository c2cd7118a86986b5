"""What happens during one run: events, pictures, film and the time spent in each stage."""

import io
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Literal

from PIL import Image

Progress = Callable[[str, str], None]
"""Hears a stage and a line about it."""


@dataclass
class Event:
    kind: Literal["tool", "model", "note"]
    name: str
    started_s: float
    depth: int = 0
    """How many tools deep it was started."""
    arguments: Any = None
    result: Any = None
    error: str | None = None
    pictures: list[int] = field(default_factory=list)


@dataclass(frozen=True)
class Picture:
    caption: str
    jpeg: bytes


class RunLog:
    def __init__(
        self, progress: Progress | None = None, *, filming: bool = False, secret: str | None = None
    ) -> None:
        self.events: list[Event] = []
        self.pictures: list[Picture] = []
        self.film: list[Image.Image] | None = [] if filming else None
        self.seconds: dict[str, float] = defaultdict(float)
        """Time in a nested stage does not count for the one around it."""
        self._progress, self._secret = progress, secret
        self._started = self._mark = time.perf_counter()
        self._stages = ["agent"]
        self._open: list[Event] = []

    @property
    def elapsed_s(self) -> float:
        return time.perf_counter() - self._started

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        self._charge()
        self._stages.append(name)
        try:
            yield
        finally:
            self._charge()
            self._stages.pop()

    @contextmanager
    def event(self, kind: Literal["tool", "model"], name: str, arguments: Any = None) -> Iterator[Event]:
        event = Event(kind, name, round(self.elapsed_s, 2), len(self._open), arguments)
        self.events.append(event)
        self._open.append(event)
        try:
            yield event
        finally:
            self._open.pop()

    def note(self, text: str) -> None:
        self.events.append(Event("note", text, round(self.elapsed_s, 2), len(self._open)))
        if self._progress:
            self._progress(self._stages[-1], text)

    def picture(self, caption: str, image: Image.Image) -> int:
        """Keep a picture with the event under way. Returns its number."""
        encoded = io.BytesIO()
        image.save(encoded, "JPEG", quality=88)
        self.pictures.append(Picture(caption, encoded.getvalue()))
        if self._open:
            self._open[-1].pictures.append(len(self.pictures) - 1)
        return len(self.pictures) - 1

    def redact(self, text: str) -> str:
        """A server may quote the key back. A very short one is a placeholder, and may be an ordinary word."""
        return text.replace(self._secret, "[key]") if self._secret and len(self._secret) >= 8 else text

    def _charge(self) -> None:
        now = time.perf_counter()
        self.seconds[self._stages[-1]] += now - self._mark
        self._mark = now
