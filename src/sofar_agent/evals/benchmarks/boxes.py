"""Finding named things in real pictures, scored by box overlap."""

import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from sofar_agent.agent.perceiving import perceive
from sofar_agent.agent.photo import PhotoOpener
from sofar_agent.errors import InputError
from sofar_agent.files import explain, read_text
from sofar_agent.perception.photo.regions import box_iou

MIN_IOU = 0.5


class Label(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, str_strip_whitespace=True)

    image: str
    phrase: str = Field(min_length=1, max_length=120)
    box_xyxy: tuple[float, float, float, float] | None
    """None says that the thing is absent."""


def read_labels(path: Path) -> list[Label]:
    labels = []
    for number, line in enumerate(read_text(path).split("\n"), 1):
        try:
            labels += [Label.model_validate_json(line)] if line.strip() else []
        except ValidationError as error:
            raise InputError(f"{path}, line {number}: {explain(error, Label)} Mend that line.") from error
    if not labels:
        raise InputError(f"{path} is empty. Give lines with image, phrase and box_xyxy.")
    return labels


def score_boxes(labels: Sequence[Label], folder: Path, opener: PhotoOpener) -> Iterator[dict[str, Any]]:
    """A record for each label. Only the first object that answers to its phrase counts."""
    for name in dict.fromkeys(label.image for label in labels):
        own, started = [label for label in labels if label.image == name], time.perf_counter()
        scene, _ = perceive(opener.open(*_files(folder / name)), [label.phrase for label in own])
        seconds = round((time.perf_counter() - started) / len(own), 2)
        for label in own:
            box = next((seen.box_xyxy for seen in scene.objects if seen.phrase == label.phrase), None)
            iou = box_iou(np.array(box), np.array(label.box_xyxy)) if box and label.box_xyxy else 0.0
            success = iou >= MIN_IOU if label.box_xyxy else box is None
            fault = "missing" if box is None else "wrong box" if label.box_xyxy else "not there"
            yield label.model_dump() | {
                "found_xyxy": box,
                "iou": round(iou, 3),
                "success": success,
                "fault": None if success else fault,
                "seconds": seconds,
            }


def _files(image: Path) -> tuple[Path, Path | None, Path | None]:
    """A picture called `color` has the depth and camera files that lie beside it."""
    depth, camera = (
        next(
            (
                image.with_name(name)
                for name in names
                if image.stem == "color" and image.with_name(name).is_file()
            ),
            None,
        )
        for names in (("depth.npy", "depth.png"), ("camera.json", "camera.yaml"))
    )
    return image, depth, camera
