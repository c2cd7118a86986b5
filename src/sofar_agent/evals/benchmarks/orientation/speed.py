"""Benchmarks of how long four phrases about one object take."""

import time
from collections.abc import Callable
from functools import partial
from typing import TypeVar

import numpy as np
import torch

from sofar_agent.evals.benchmarks.orientation.accuracy import shape_model_of
from sofar_agent.evals.datasets.labelled import Generated
from sofar_agent.perception.orientation.pictures.clouds import WithPictures
from sofar_agent.perception.orientation.pointso.model import PointSO
from sofar_agent.perception.orientation.pointso.reference import authors_procedure
from sofar_agent.perception.orientation.protocol import OrientationModel
from sofar_agent.spatial.poses import angle_between

T = TypeVar("T")

PHRASES = ("top", "bottom", "handle", "opening")
REPEATS = 15
POINTSO_REPEATS, PICTURE_REPEATS = 3, 5
PRINT_PHRASES = ("top", "bottom", "front", "label")


def measure_speed(model: OrientationModel) -> dict[str, float]:
    """Median seconds after a warm-up. PointSO is also timed in the authors' way, and compared with it."""
    cloud = Generated(1, families=["mug"])[0].cloud
    points, colors = cloud[:, :3], cloud[:, 3:]
    by_pictures = (
        {"with_pictures_seconds": _seconds_with_pictures(model)} if isinstance(model, WithPictures) else {}
    )
    model = shape_model_of(model)

    def ask() -> list:
        return model.predict(points, PHRASES, colors=colors, name="mug")

    ask()
    runs = [_timed(ask) for _ in range(POINTSO_REPEATS if isinstance(model, PointSO) else REPEATS)]
    result = {
        "threads": torch.get_num_threads(),
        "seconds": float(np.median([seconds for seconds, _ in runs])),
        **by_pictures,
    }
    if isinstance(model, PointSO):
        seconds, vectors = _timed(lambda: authors_procedure(model, points, PHRASES, colors=colors))
        gaps = np.degrees(
            [angle_between(ours.vector, v) for ours, v in zip(runs[0][1], vectors, strict=True)]
        )
        result |= {"authors_seconds": seconds, "share_of_authors_time": result["seconds"] / seconds}
        result |= {"mean_difference_deg": float(gaps.mean()), "largest_difference_deg": float(gaps.max())}
    return result


def _seconds_with_pictures(model: OrientationModel) -> float:
    """For printed boxes, which need every cue. Each is new, so that no picture is in a cache."""
    boxes = Generated(PICTURE_REPEATS + 1, families=["box"], by_texture=True)
    seconds = []
    for cloud in (boxes[index].cloud for index in range(len(boxes))):
        ask = partial(model.predict, cloud[:, :3], PRINT_PHRASES, colors=cloud[:, 3:], name="box")
        seconds.append(_timed(ask)[0])
    return float(np.median(seconds[1:]))


def _timed(work: Callable[[], T]) -> tuple[float, T]:
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result
