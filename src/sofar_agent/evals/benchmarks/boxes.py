"""Finding named things in real pictures, scored by box overlap."""

import time
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import BaseModel, ConfigDict, Field
from typer import Argument, Option

from sofar_agent.agent.endpoint import describe_planner
from sofar_agent.agent.library import perceive
from sofar_agent.errors import InputError
from sofar_agent.evals.benchmark import Benchmark
from sofar_agent.evals.metrics import (
    Metrics,
    failures_by,
    rate_of,
)
from sofar_agent.evals.records import Record
from sofar_agent.files import read_json_lines
from sofar_agent.perception.photo.regions import box_iou

MIN_IOU = 0.5


class Label(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, str_strip_whitespace=True)

    image: str
    phrase: str = Field(min_length=1, max_length=120)
    box_xyxy: tuple[float, float, float, float] | None
    """None says that the thing is absent."""


class Boxes(Benchmark[Label]):
    """The share of labelled boxes that `sofar perceive` finds, at IoU 0.5."""

    setting_flags = ("preset", "detector", "model", "base_url", "device")
    labels: Annotated[Path, Argument(help="JSON lines with image, phrase and box_xyxy (null if absent).")]
    episodes: Annotated[int | None, Option(min=1, help="Only the first so many lines.")] = None

    def tasks(self) -> list[Label]:
        labels = read_json_lines(self.labels, Label)[: self.episodes]
        if not labels:
            raise InputError(f"{self.labels} is empty. Give lines with image, phrase and box_xyxy.")
        self._by_image: dict[str, list[Label]] = {}
        for label in labels:
            self._by_image.setdefault(label.image, []).append(label)
        self._find = cache(self._find_all)
        return [label for own in self._by_image.values() for label in own]

    def _find_all(self, image: str) -> tuple[dict[str | None, Any], float]:
        """Seek all of a picture's phrases at once. Returns each one's first box, and the seconds a phrase."""
        started = time.perf_counter()
        phrases = [label.phrase for label in self._by_image[image]]
        models = self.settings.model_dump(exclude={"image", "depth", "camera"})
        scene = perceive(*_files(self.labels.parent / image), find=phrases, **models)
        boxes = {seen.phrase: seen.box_xyxy for seen in reversed(scene.objects)}
        return boxes, round((time.perf_counter() - started) / len(phrases), 2)

    def play(self, task: Label, folder: Path | None) -> Record:
        boxes, seconds = self._find(task.image)
        box = boxes.get(task.phrase)
        iou = box_iou(np.array(box), np.array(task.box_xyxy)) if box and task.box_xyxy else 0.0
        success = iou >= MIN_IOU if task.box_xyxy else box is None
        fault = "missing" if box is None else "wrong box" if task.box_xyxy else "not there"
        return task.model_dump() | {
            "found_xyxy": box,
            "iou": round(iou, 3),
            "success": success,
            "fault": None if success else fault,
            "seconds": seconds,
        }

    def score(self, records: Sequence[Record]) -> Metrics:
        return rate_of(records) | {"failures": failures_by(records, "fault")}

    def line(self, record: Record) -> str:
        return f"{record['image']}  {record['phrase']}: {record['fault'] or 'ok'}, IoU {record['iou']:.2f}"

    def about(self) -> dict[str, Any]:
        about = {"name": "boxes", "labels": str(self.labels), "min_iou": MIN_IOU}
        models = self.settings.model_dump(include={"preset", "detector"})
        return about | models | {"planner": describe_planner(self.settings)}


def _files(image: Path) -> tuple[Path, Path | None, Path | None]:
    """Find the depth and camera files beside a picture, if it is called `color`."""

    def beside(*names: str) -> Path | None:
        paths = map(image.with_name, names if image.stem == "color" else ())
        return next(filter(Path.is_file, paths), None)

    return image, beside("depth.npy", "depth.png"), beside("camera.json", "camera.yaml")
