"""The folder of lessons. Each is one safetensors file, with its title as JSON, so nothing is unpickled."""

import json
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import AwareDatetime, BaseModel, Field, FiniteFloat, ValidationError
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from sofar_agent.errors import InputError
from sofar_agent.files import explain, make_folder, write_whole, writing
from sofar_agent.perception.orientation.lessons.lesson import Lesson
from sofar_agent.spatial.poses import unit

FORMAT_VERSION = 1
SUFFIX = ".lesson.safetensors"
MAX_LESSONS = 100
MAX_FILE_BYTES = 2**24
"""A lesson is usually about 1.5 MB."""
_HEADER_KEY = "sofar_lesson"


class Title(BaseModel, frozen=True):
    """What a lesson is about."""

    phrase: str = Field(min_length=1)
    name: str | None
    """What the object was called."""
    size: tuple[FiniteFloat, FiniteFloat, FiniteFloat]
    """The sides of its box, longest first."""
    patch_model: str
    taught_at: AwareDatetime = Field(default_factory=lambda: datetime.now(UTC))

    def __str__(self) -> str:
        return f"the {self.phrase} of {f'the {self.name}' if self.name else 'an unnamed object'}"


class LessonFolder:
    """It is read at each use, so what another process teaches counts at once."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def files(self) -> list[Path]:
        """Oldest first."""
        return sorted(self.path.glob(f"*{SUFFIX}"))

    def titles(self) -> dict[Path, Title]:
        """Oldest first. Raises InputError if a file is damaged."""
        titles = {}
        for path in self.files():
            with _opened(path) as file:
                header = json.loads((file.metadata() or {})[_HEADER_KEY])
                if (version := header["format_version"]) != FORMAT_VERSION:
                    raise ValueError(f"its format version is {version}, not {FORMAT_VERSION}")
                titles[path] = Title.model_validate(header)
        return titles

    def read(self, path: Path, width: int) -> Lesson:
        """Raises InputError if the file is damaged, or its features are not `width` wide."""
        with _opened(path) as file:
            arrays = {field.name: file.get_tensor(field.name).astype(np.float32) for field in fields(Lesson)}
            count = len(arrays["places"])
            shapes = [(width,), (count, width), (count, 3), (count,), (count, 3)]
            if not count or [array.shape for array in arrays.values()] != shapes:
                raise ValueError("its arrays do not fit each other")
            if not all(np.isfinite(array).all() for array in arrays.values()):
                raise ValueError("it holds numbers that are not finite")
            return Lesson(**arrays | {"features": unit(arrays["features"]).astype(np.float32)})

    def add(self, title: Title, lesson: Lesson, replacing: list[Path]) -> None:
        """Raises InputError if the folder is full, since no lesson is dropped unasked."""
        if len(self.files()) - len(replacing) >= MAX_LESSONS:
            raise InputError(
                f"{self.path} holds {MAX_LESSONS} lessons, which is the limit. Drop some with "
                "`sofar lessons --forget PHRASE`."
            )
        arrays = {key: np.ascontiguousarray(array, np.float16) for key, array in vars(lesson).items()}
        peaks = np.abs(lesson.features).max(axis=1, keepdims=True)
        arrays["features"] = np.round(lesson.features / peaks * 127).astype(np.int8)
        header = json.dumps({"format_version": FORMAT_VERSION, **title.model_dump(mode="json")})
        make_folder(self.path)
        name = f"{title.taught_at:%Y%m%d-%H%M%S-%f}-{secrets.token_hex(2)}{SUFFIX}"
        write_whole(self.path / name, save(arrays, {_HEADER_KEY: header}))
        self.remove(replacing)

    def remove(self, paths: list[Path]) -> None:
        for path in paths:
            with writing(path):
                path.unlink(missing_ok=True)


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    try:
        if not path.is_file() or path.stat().st_size > MAX_FILE_BYTES:
            raise ValueError(f"it is not a file of at most {MAX_FILE_BYTES >> 20} MB")
        with safe_open(path, "np") as file:
            yield file
    except (OSError, SafetensorError, ValueError, KeyError, TypeError, RecursionError) as error:
        cause = explain(error, Title) if isinstance(error, ValidationError) else error
        raise InputError(
            f"The lesson {path} cannot be read ({cause}). Delete that file, and teach it again."
        ) from error
