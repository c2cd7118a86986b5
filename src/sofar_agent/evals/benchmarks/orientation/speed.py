"""Benchmarks of how long four phrases about one object take."""

import time
from collections.abc import Callable
from typing import TypeVar

import numpy as np
import torch

from sofar_agent.evals.datasets.labelled import Generated
from sofar_agent.perception.orientation.pointso.model import PointSO
from sofar_agent.perception.orientation.pointso.reference import authors_procedure
from sofar_agent.perception.orientation.protocol import OrientationModel
from sofar_agent.spatial.poses import angle_between

T = TypeVar("T")

PHRASES = ("top", "bottom", "handle", "opening")
REPEATS = 15
POINTSO_REPEATS = 3


def measure_speed(model: OrientationModel) -> dict[str, float]:
    """Median seconds after a warm-up. PointSO is also timed in the authors' way, and compared with it."""
    cloud = Generated(1, families=["mug"])[0].cloud
    points, colors = cloud[:, :3], cloud[:, 3:]

    def ask() -> list:
        return model.predict(points, PHRASES, colors=colors, name="mug")

    ask()
    runs = [_timed(ask) for _ in range(POINTSO_REPEATS if isinstance(model, PointSO) else REPEATS)]
    result = {
        "threads": torch.get_num_threads(),
        "seconds": float(np.median([seconds for seconds, _ in runs])),
    }
    if isinstance(model, PointSO):
        seconds, vectors = _timed(lambda: authors_procedure(model, points, PHRASES, colors=colors))
        gaps = np.degrees(
            [angle_between(ours.vector, v) for ours, v in zip(runs[0][1], vectors, strict=True)]
        )
        result |= {"authors_seconds": seconds, "share_of_authors_time": result["seconds"] / seconds}
        result |= {"mean_difference_deg": float(gaps.mean()), "largest_difference_deg": float(gaps.max())}
    return result


def _timed(work: Callable[[], T]) -> tuple[float, T]:
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result
