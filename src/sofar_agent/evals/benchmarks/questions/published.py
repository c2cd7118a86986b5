"""6-DoF SpatialBench and EmbSpatial-Bench, read in their published layouts."""

import base64
import io
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, Literal, TypeVar

import numpy as np
from langchain_core.messages import HumanMessage
from PIL import Image
from pydantic import BaseModel, ConfigDict, Field, ValidationError
from typer import Option

from sofar_agent.agent.endpoint import connect
from sofar_agent.agent.result import RunResult
from sofar_agent.agent.settings import Settings
from sofar_agent.control.gate import Gate
from sofar_agent.errors import InputError
from sofar_agent.evals.agent import EvaluatedAgent
from sofar_agent.evals.benchmark import SIMULATOR_FLAGS, AgentBenchmark
from sofar_agent.evals.benchmarks.questions.choice import Choice, by_subject, graded
from sofar_agent.evals.metrics import (
    Metrics,
    percent_text,
    table_text,
)
from sofar_agent.evals.records import Record, Task
from sofar_agent.files import explain, read_json_list
from sofar_agent.graphs.context import image_part
from sofar_agent.graphs.endpoint import ask
from sofar_agent.memory.run_log import RunLog
from sofar_agent.perception.photo.reading import read_photo

SPATIALBENCH_FILE, EMBSPATIAL_FILE = "spatial_data.json", "embspatial_bench.json"
MAX_FILE_BYTES = 2**30
"""EmbSpatial-Bench keeps its pictures within its one file."""
IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg")
CLASS_COLUMNS = {
    "position-relative": "Position rel.",
    "position-absolute": "Position abs.",
    "orientation-relative": "Orientation rel.",
    "orientation-absolute": "Orientation abs.",
}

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
class PictureQuestion(Task):
    choice: Choice
    image: Path | bytes


class _Published(AgentBenchmark[PictureQuestion]):
    setting_flags = (*AgentBenchmark.setting_flags, "depth_model")
    data: Path
    episodes: Annotated[int | None, Option(min=1, help="A seeded sample of this many. Default: all.")] = None
    no_tools: Annotated[bool, Option("--no-tools", help="The baseline: the same VLM answers unaided.")] = (
        False
    )

    @abstractmethod
    def read(self) -> list[PictureQuestion]: ...

    def tasks(self) -> list[PictureQuestion]:
        self.refuse(*SIMULATOR_FLAGS, because="Published pictures have no simulated scenes.")
        if self.no_tools and not self.settings.uses_vlm:
            raise InputError("--no-tools asks a VLM alone. Connect one with --model or --base-url.")
        return sample(self.read(), self.episodes, self.settings.seed)

    def play(self, task: PictureQuestion, folder: Path | None) -> Record:
        with _as_file(task) as image:
            if self.no_tools:
                return graded(task.choice, _ask_unaided(self.settings, task.choice.text, image))
            with EvaluatedAgent(None, self.conditions, image=image) as agent:
                return graded(task.choice, agent.ask(task.choice.text, out=folder))

    @property
    def method(self) -> str:
        """The name of the result's row in a table."""
        planner = self.settings.model or ("VLM" if self.settings.uses_vlm else "offline")
        return f"{planner}, no tools" if self.no_tools else f"SoFar ({planner})"

    @property
    def estimates_depth(self) -> bool:
        return bool(self.settings.depth_model) and not self.no_tools

    def about(self) -> dict[str, Any]:
        return super().about() | {"method": self.method, "data": str(self.data.resolve())}

    def run(self) -> dict[str, Any]:
        return super().run() | {"method": self.method, "estimates_depth": self.estimates_depth}


class SpatialBench(_Published):
    """6-DoF SpatialBench: questions about photos, on position and orientation."""

    name, title = "spatialbench", "6-DoF SpatialBench"
    data: Annotated[Path, Option(help="spatial_data.json or its folder, with images/ beside it.")]

    def read(self) -> list[PictureQuestion]:
        return read_spatialbench(self.data)

    def score(self, records: Sequence[Record]) -> Metrics:
        return super().score(records) | by_subject(records)

    def summary(self, metrics: Metrics, records: Sequence[Record]) -> Iterable[str]:
        """End with a row of the paper's Table 6."""
        yield from super().summary(metrics, records)
        shares = [metrics["tracks"].get(track, {}).get("success") for track in CLASS_COLUMNS]
        row = [
            self.method,
            "yes" if self.estimates_depth else "no",
            *map(percent_text, [*shares, metrics["success"]]),
        ]
        yield table_text([["Method", "Depth-Esti", *CLASS_COLUMNS.values(), "Total"], row])


class EmbSpatial(_Published):
    """EmbSpatial-Bench: questions about indoor views, on near, far, left, right, above and under."""

    name, title = "embspatial", "EmbSpatial-Bench"
    data: Annotated[Path, Option(help="embspatial_bench.json or its folder.")]

    def read(self) -> list[PictureQuestion]:
        return read_embspatial(self.data)

    def summary(self, metrics: Metrics, records: Sequence[Record]) -> Iterable[str]:
        """End with a row of the paper's Table 8. Likelihood needs probabilities, which an agent has not."""
        yield from super().summary(metrics, records)
        row = [self.method, percent_text(metrics["success"], 2), "-"]
        yield table_text([["Model", "Generation", "Likelihood"], row])


def read_spatialbench(path: Path) -> list[PictureQuestion]:
    """`path` is spatial_data.json or its folder. The pictures are `images/<id>.png` beside it."""
    path = path / SPATIALBENCH_FILE if path.is_dir() else path
    questions = {}
    for number, row in _rows(path, _SpatialBenchRow):
        images = [path.parent / "images" / f"{row.id}{suffix}" for suffix in IMAGE_SUFFIXES]
        if row.id in questions:
            raise InputError(f"{path}, row {number}: the id {row.id} appears twice. Give each row its own.")
        track = f"{row.task_type}-{row.question_type}"
        choice = _choice(row, row.options, path, number)
        image = next(filter(Path.is_file, images), images[0]).resolve()
        questions[row.id] = PictureQuestion(
            f"{row.id:03}", track, row.question, choice, image, source=f"images/{row.id}"
        )
    return list(questions.values())


def read_embspatial(path: Path) -> list[PictureQuestion]:
    """`path` is embspatial_bench.json or its folder. The boxes in it are answers, and are not read."""
    path = path / EMBSPATIAL_FILE if path.is_dir() else path
    questions = []
    for number, row in _rows(path, _EmbSpatialRow):
        try:
            image = base64.b64decode("".join(row.image.rpartition(",")[2].split()), validate=True)
        except ValueError:
            raise InputError(f"{path}, row {number}: the image is not base64. Download it again.") from None
        choice = _choice(row, row.answer_options, path, number)
        questions.append(
            PictureQuestion(f"{number:04}", row.relation, row.question, choice, image, source=row.question_id)
        )
    return questions


def _rows(path: Path, model: type[Row]) -> Iterator[tuple[int, Row]]:
    for number, row in enumerate(read_json_list(path, MAX_FILE_BYTES), 1):
        try:
            yield number, model.model_validate(row)
        except ValidationError as error:
            raise InputError(f"{path}, row {number}: {explain(error, model)} Is it the right file?") from None


def _choice(row: _Row, options: list[str], path: Path, number: int) -> Choice:
    if row.answer >= len(options):
        raise InputError(f"{path}, row {number}: the answer is past the last option. Answers count from 0.")
    return Choice(row.question, tuple(options), row.answer)


def sample(questions: Sequence[PictureQuestion], count: int | None, seed: int) -> list[PictureQuestion]:
    """Draw a sample, in the file's order. A smaller sample is part of a larger one."""
    chosen = [questions[i] for i in sorted(np.random.default_rng(seed).permutation(len(questions))[:count])]
    absent = [q.image for q in chosen if isinstance(q.image, Path) and not q.image.is_file()]
    if absent:
        raise InputError(
            f"{len(absent)} of {len(chosen)} pictures are missing, the first being {absent[0]}. Download the "
            "benchmark's images folder, and put it beside its questions."
        )
    return chosen


def _ask_unaided(settings: Settings, text: str, image: Path) -> RunResult:
    """Give the same model the same picture and words, in one turn."""
    jpeg = io.BytesIO()
    Image.fromarray(read_photo(image).color).save(jpeg, "JPEG", quality=90)
    message = HumanMessage([{"type": "text", "text": text}, image_part(jpeg.getvalue())])
    log = RunLog(secret=settings.key)
    reply = log.redact(ask(connect(settings), [message], log, Gate()).text)
    return RunResult("success", reply, 0, 1, [], {}, "", answer=reply)


@contextmanager
def _as_file(question: PictureQuestion) -> Iterator[Path]:
    if isinstance(question.image, Path):
        yield question.image
        return
    with TemporaryDirectory() as folder:
        (path := Path(folder) / f"row-{question.id}.jpg").write_bytes(question.image)
        yield path
