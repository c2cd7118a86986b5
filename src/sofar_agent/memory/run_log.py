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
    tokens: dict[str, int] | None = None
    """A model's `input` and `output`, where its server reports them."""
    finished: bool = True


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
        self.on_event: list[Callable[[int, Event], None]] = []
        """Each hears an event and its number when it starts, and again when it ends."""
        self.on_picture: list[Callable[[int, Picture], None]] = []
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
        event = Event(kind, name, round(self.elapsed_s, 2), len(self._open), arguments, finished=False)
        number = self._add(event)
        self._open.append(event)
        try:
            yield event
        finally:
            self._open.pop().finished = True
            self._tell(number)

    def take_up(self, events: list[Event], pictures: list[Picture]) -> None:
        """Go on from an earlier process's records."""
        self.events, self.pictures = events, pictures
        self._started -= max((event.started_s for event in events), default=0)

    def note(self, text: str) -> None:
        self._add(Event("note", text, round(self.elapsed_s, 2), len(self._open)))
        if self._progress:
            self._progress(self._stages[-1], text)

    def picture(self, caption: str, image: Image.Image) -> int:
        """Keep a picture with the event under way. Returns its number."""
        encoded = io.BytesIO()
        image.save(encoded, "JPEG", quality=88)
        self.pictures.append(Picture(caption, encoded.getvalue()))
        for listener in self.on_picture:
            listener(len(self.pictures) - 1, self.pictures[-1])
        if self._open:
            self._open[-1].pictures.append(len(self.pictures) - 1)
        return len(self.pictures) - 1

    def redact(self, text: str) -> str:
        """A server may quote the key back. A very short one is a placeholder, and may be an ordinary word."""
        return text.replace(self._secret, "[key]") if self._secret and len(self._secret) >= 8 else text

    def _add(self, event: Event) -> int:
        self.events.append(event)
        self._tell(len(self.events) - 1)
        return len(self.events) - 1

    def _tell(self, number: int) -> None:
        for listener in self.on_event:
            listener(number, self.events[number])

    def _charge(self) -> None:
        now = time.perf_counter()
        self.seconds[self._stages[-1]] += now - self._mark
        self._mark = now
