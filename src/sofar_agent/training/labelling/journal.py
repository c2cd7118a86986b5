"""The output folder's memory: every mesh that was rendered and every reply, each stored as it arrives."""

import json
import os
import re
import threading
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from typing import Annotated, Literal

from pydantic import BaseModel, Field, TypeAdapter

from sofar_agent.errors import InputError
from sofar_agent.evals.datasets.orientext import CLOUDS
from sofar_agent.files import make_folder, write_whole, writing
from sofar_agent.training.labelling.questions import Pairing, Step, Verdict

JOURNAL, SHEETS = "journal.jsonl", "views"
FORMAT_VERSION = 1
ABOUT = "model-labelled orientations"
HEADING = json.dumps({"format_version": FORMAT_VERSION, "about": ABOUT})
MAX_STEM_CHARS = 40

ObjectId = Annotated[str, Field(pattern=r"^[\w-]*\.[0-9a-f]{16}-[0-9a-f]{8}$")]
"""The stem of the first file that held the object, a dot, and the object's fingerprint."""


class Seen(BaseModel):
    """A file was rendered, or found to be broken."""

    kind: Literal["mesh"] = "mesh"
    stamp: str
    id: ObjectId | None = None
    fault: str | None = None


class Reply(BaseModel):
    """One finished request: an answer, or why there is none."""

    kind: Literal["reply"] = "reply"
    id: ObjectId
    step: Step
    model: str
    answer: Verdict | Pairing | None = None
    fault: str | None = None
    text: str | None = None
    """What the model said, where that could not be used."""
    input_tokens: int = 0
    output_tokens: int = 0


_ENTRY: TypeAdapter[Seen | Reply] = TypeAdapter(Annotated[Seen | Reply, Field(discriminator="kind")])


@dataclass
class Progress:
    """How far one object has come."""

    verdict: Verdict | None = None
    pairing: Pairing | None = None
    model: str | None = None
    """The one that gave the latest answer."""
    unusable: Reply | None = None
    """The latest reply, if it was no answer."""

    @property
    def next_step(self) -> Step | None:
        if self.verdict is None:
            return "filter"
        return None if self.verdict.failed or self.pairing else "pair"

    @property
    def is_filtered(self) -> bool:
        return bool(self.verdict and self.verdict.failed) or bool(self.pairing and not self.pairing.pairs)


@dataclass
class Journal:
    """Opening one changes nothing on disk. Any thread may add to it."""

    folder: Path
    seen: dict[str, Seen] = field(default_factory=dict)
    objects: dict[str, Progress] = field(default_factory=dict)
    setbacks: Counter[str] = field(default_factory=Counter)
    """How often a file, by its stamp, or an object has failed."""
    spent: Counter[str] = field(default_factory=Counter)
    """Requests that the model replied to, and their tokens, over every run."""

    def __post_init__(self) -> None:
        self._path, self._lock = self.folder / JOURNAL, threading.Lock()
        self._ids: dict[str, str] = {}
        self._whole_bytes = 0
        if self._path.exists():
            self._read()

    def _read(self) -> None:
        with self._path.open("rb") as lines:
            for number, line in enumerate(lines, 1):
                if not line.endswith(b"\n"):
                    break  # A kill cut it off.
                try:
                    if number == 1 and json.loads(line)["format_version"] != FORMAT_VERSION:
                        raise InputError(f"{self._path} is from another release. Choose another --out.")
                    if number > 1 and line.strip():
                        self._take(_ENTRY.validate_python(json.loads(line)))
                except (ValueError, KeyError, TypeError, RecursionError) as error:
                    raise InputError(
                        f"Line {number} of {self._path} is damaged. Mend or delete that line."
                    ) from error
                self._whole_bytes += len(line)

    def begin(self) -> None:
        """Make the folder ready to be added to. The caller holds its lock."""
        if self._whole_bytes:
            os.truncate(self._path, self._whole_bytes)
        else:
            write_whole(self._path, f"{HEADING}\n")
        for name in (CLOUDS, SHEETS):
            make_folder(self.folder / name)

    def add(self, entry: Seen | Reply) -> None:
        with self._lock, writing(self._path), self._path.open("a", encoding="utf-8") as file:
            print(json.dumps(entry.model_dump(exclude_none=True)), file=file, flush=True)
            if isinstance(entry, Reply):
                os.fsync(file.fileno())
            self._take(entry)

    def _take(self, entry: Seen | Reply) -> None:
        if entry.id:
            self._ids.setdefault(entry.id.partition(".")[2], entry.id)
            self.objects.setdefault(entry.id, Progress())
        if isinstance(entry, Seen):
            self.seen[entry.stamp] = entry
            self.setbacks.update([] if entry.id else [entry.stamp])
            return
        progress = self.objects[entry.id]
        if entry.answer or entry.text is not None:
            self.spent.update(requests=1, input_tokens=entry.input_tokens, output_tokens=entry.output_tokens)
        if entry.answer is None:
            progress.unusable = entry
            self.setbacks[entry.id] += 1
        elif isinstance(entry.answer, Verdict):
            progress.verdict, progress.model, progress.unusable = entry.answer, entry.model, None
        else:
            progress.pairing, progress.model, progress.unusable = entry.answer, entry.model, None

    def id_for(self, fingerprint: str, file: str) -> str:
        """An object that is renamed, moved or copied keeps its id, and so its answers."""
        stem = re.sub(r"[^A-Za-z0-9_-]+", "_", PurePath(file).stem)[:MAX_STEM_CHARS]
        with self._lock:
            return self._ids.setdefault(fingerprint, f"{stem}.{fingerprint}")

    def id_of(self, stamp: str) -> str | None:
        return self.seen[stamp].id if stamp in self.seen else None

    def sheet(self, object_id: str) -> Path:
        return self.folder / SHEETS / f"{object_id}.jpg"

    def cloud(self, object_id: str) -> Path:
        return self.folder / CLOUDS / f"{object_id}.pt"

    def has_files(self, object_id: str) -> bool:
        needs_cloud = not self.objects[object_id].is_filtered
        return self.sheet(object_id).is_file() and (not needs_cloud or self.cloud(object_id).is_file())


def is_journal(path: Path) -> bool:
    """Whether a file is a labelling journal, of any release."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return ABOUT.encode() in file.readline(2 * len(HEADING))
