"""6-DoF SpatialBench and EmbSpatial-Bench, read in their published layouts."""

import base64
import binascii
import io
import json
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Literal, TypeVar

import numpy as np
from langchain_core.messages import HumanMessage
from PIL import Image
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from sofar_agent.agent.endpoint import connect
from sofar_agent.agent.result import RunResult
from sofar_agent.control.gate import Gate
from sofar_agent.errors import InputError
from sofar_agent.evals.agent import Conditions, EvaluatedAgent
from sofar_agent.evals.benchmarks.questions.choice import Choice, graded
from sofar_agent.evals.records import Record
from sofar_agent.files import explain, read_text
from sofar_agent.graphs.context import image_part
from sofar_agent.graphs.endpoint import ask
from sofar_agent.memory.run_log import RunLog
from sofar_agent.perception.photo.reading import read_photo

SPATIALBENCH_FILE, EMBSPATIAL_FILE = "spatial_data.json", "embspatial_bench.json"
MAX_FILE_BYTES = 2**30
"""EmbSpatial-Bench keeps its pictures within its one file."""
IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg")

_Options = Annotated[list[str], Field(min_length=2, max_length=26)]


class _Row(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)
    question: str = Field(min_length=1, max_length=2000)
    answer: int = Field(ge=0)


class _SpatialBenchRow(_Row):
    id: int = Field(ge=0)
    options: _Options
    task_type: Literal["position", "orientation"]
    question_type: Literal["relative", "absolute"]


class _EmbSpatialRow(_Row):
    question_id: str
    answer_options: _Options
    relation: str
    image: str


Row = TypeVar("Row", bound=_Row)


@dataclass(frozen=True)
class PictureQuestion:
    id: str
    track: str
    source: str
    choice: Choice
    image: Path | bytes

    @property
    def instruction(self) -> str:
        return self.choice.question


def read_spatialbench(path: Path) -> list[PictureQuestion]:
    """`path` is spatial_data.json or its folder. The pictures are `images/<id>.png` beside it."""
    path = path / SPATIALBENCH_FILE if path.is_dir() else path
    questions = {}
    for number, row in _rows(path, _SpatialBenchRow):
        images = [path.parent / "images" / f"{row.id}{suffix}" for suffix in IMAGE_SUFFIXES]
        if row.id in questions:
            raise InputError(f"{path}, row {number}: the id {row.id} appears twice. Give each row its own.")
        questions[row.id] = PictureQuestion(
            f"{row.id:03}",
            f"{row.task_type}-{row.question_type}",
            f"images/{row.id}",
            _choice(row, row.options, path, number),
            next((image for image in images if image.is_file()), images[0]).resolve(),
        )
    return list(questions.values())


def read_embspatial(path: Path) -> list[PictureQuestion]:
    """`path` is embspatial_bench.json or its folder. The boxes in it are answers, and are not read."""
    path = path / EMBSPATIAL_FILE if path.is_dir() else path
    questions = []
    for number, row in _rows(path, _EmbSpatialRow):
        try:
            image = base64.b64decode("".join(row.image.rpartition(",")[2].split()), validate=True)
        except (binascii.Error, ValueError):
            raise InputError(
                f"{path}, row {number}: the image is not base64. Download the file again."
            ) from None
        choice = _choice(row, row.answer_options, path, number)
        questions.append(PictureQuestion(f"{number:04}", row.relation, row.question_id, choice, image))
    return questions


def _rows(path: Path, model: type[Row]) -> Iterator[tuple[int, Row]]:
    try:
        rows = json.loads(read_text(path, MAX_FILE_BYTES))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} cannot be read: {error}. Download the file again.") from None
    if not isinstance(rows, list) or not rows:
        raise InputError(f"{path} holds no list of questions. Is it the right file?")
    for number, row in enumerate(rows, 1):
        try:
            yield number, model.model_validate(row)
        except ValidationError as error:
            raise InputError(f"{path}, row {number}: {explain(error, model)} Is it the right file?") from None


def _choice(row: _Row, options: list[str], path: Path, number: int) -> Choice:
    if row.answer >= len(options):
        raise InputError(f"{path}, row {number}: the answer is past the last option. Answers count from 0.")
    return Choice(row.question, tuple(options), row.answer)


def sample(questions: Sequence[PictureQuestion], count: int | None, seed: int) -> list[PictureQuestion]:
    """In the file's order. A smaller sample is part of a larger one."""
    chosen = [questions[i] for i in sorted(np.random.default_rng(seed).permutation(len(questions))[:count])]
    absent = [q.image for q in chosen if isinstance(q.image, Path) and not q.image.is_file()]
    if absent:
        raise InputError(
            f"{len(absent)} of {len(chosen)} pictures are missing, the first being {absent[0]}. Download the "
            "benchmark's images folder, and put it beside its questions."
        )
    return chosen


def ask_with_tools(conditions: Conditions, question: PictureQuestion, folder: Path | None) -> Record:
    started = time.perf_counter()
    with _as_file(question) as image, EvaluatedAgent(None, conditions, image=image) as agent:
        return graded(question.choice, agent.ask(question.choice.text, out=folder), started)


def ask_without_tools(conditions: Conditions, question: PictureQuestion, folder: Path | None) -> Record:
    """The baseline: the same model, picture and words, in one turn."""
    started, settings, jpeg = time.perf_counter(), conditions.settings, io.BytesIO()
    with _as_file(question) as image:
        Image.fromarray(read_photo(image).color).save(jpeg, "JPEG", quality=90)
    message = HumanMessage([{"type": "text", "text": question.choice.text}, image_part(jpeg.getvalue())])
    log = RunLog(secret=settings.key)
    reply = log.redact(ask(connect(settings), [message], log, Gate()).text)
    return graded(question.choice, RunResult("success", reply, 0, 1, [], {}, "", answer=reply), started)


@contextmanager
def _as_file(question: PictureQuestion) -> Iterator[Path]:
    if isinstance(question.image, Path):
        yield question.image
        return
    with TemporaryDirectory() as folder:
        (path := Path(folder) / f"row-{question.id}.jpg").write_bytes(question.image)
        yield path
