"""How long two questions about an RGB-D frame take, once the models are loaded."""

import json
import tempfile
import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from sofar_agent.agent.result import RunResult
from sofar_agent.agent.settings import Settings
from sofar_agent.evals.agent import Conditions, EvaluatedAgent
from sofar_agent.evals.benchmarks.finding import draw_scene
from sofar_agent.evals.tabletop.pool import object_pool
from sofar_agent.evals.tabletop.task import Task, Wanted
from sofar_agent.perception.models.sam import load_sam
from sofar_agent.sim.robots.panda import simulated_panda
from sofar_agent.spatial.camera import Frame

OBJECTS = 5
FIRST = "Which is closer to the {0}, the {1} or the {2}?"
SECOND = "How far is the {3} from the {4}?"


@dataclass(frozen=True)
class Timing:
    question: str
    answered: bool
    message: str
    seconds: float
    cpu_seconds: float
    """Over all threads. Other work on the machine changes it little."""


def time_frames(count: int, settings: Settings, folder: Path | None) -> Iterator[tuple[Timing, Timing]]:
    """Each frame's first question, which includes reading its files, and its second, with other names."""
    load_sam(settings.sam_model, settings.device)
    for index in range(count + 1):
        rng = np.random.default_rng([settings.seed, index])
        objects = draw_scene(object_pool(folder, int(rng.integers(2**31))), OBJECTS, rng)
        names = [placed.item.name for placed in objects]
        with simulated_panda(Task("", "", "", objects, Wanted()).scene(), cameras=("front",)) as robot:
            frame = robot.cameras["front"].capture()
        with tempfile.TemporaryDirectory() as place:
            files = save_frame(frame, Path(place))
            started = _now()
            with EvaluatedAgent(None, Conditions(settings), **files) as agent:
                if index == 0:
                    agent.ask(SECOND.format(*names))
                    continue
                first = _timing(question := FIRST.format(*names), agent.ask(question), started)
                started = _now()
                second = _timing(question := SECOND.format(*names), agent.ask(question), started)
        yield first, second


def save_frame(frame: Frame, folder: Path) -> dict[str, Any]:
    """As a depth camera's software would. Returns the settings that open it."""
    image, depth, camera = folder / "color.png", folder / "depth.png", folder / "camera.json"
    Image.fromarray(frame.color).save(image)
    Image.fromarray(np.rint(1000 * frame.depth).astype(np.uint16)).save(depth)
    lens = {
        **asdict(frame.intrinsics),
        "depth_unit_m": 0.001,
        "camera_to_world": frame.camera_to_world.tolist(),
    }
    camera.write_text(json.dumps(lens), encoding="utf-8")
    return {"image": str(image), "depth": str(depth), "camera": str(camera)}


def _now() -> tuple[float, float]:
    return time.perf_counter(), time.process_time()


def _timing(question: str, result: RunResult, started: tuple[float, float]) -> Timing:
    wall_s, cpu_s = (round(end - start, 2) for end, start in zip(_now(), started, strict=True))
    return Timing(question, result.status == "success", result.answer or result.message, wall_s, cpu_s)
