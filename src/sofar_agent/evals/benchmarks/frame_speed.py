"""How long two questions about an RGB-D frame take, once the models are loaded."""

import json
import tempfile
import time
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from pathlib import Path
from statistics import median
from typing import Annotated, Any

import numpy as np
from PIL import Image
from typer import Option

from sofar_agent.agent.result import RunResult
from sofar_agent.agent.settings import load_settings
from sofar_agent.evals.agent import Conditions, EvaluatedAgent
from sofar_agent.evals.benchmark import Benchmark, Objects
from sofar_agent.evals.benchmarks.finding import draw_scene
from sofar_agent.evals.draws import new_seed
from sofar_agent.evals.metrics import (
    Metrics,
)
from sofar_agent.evals.records import Record
from sofar_agent.evals.tabletop.pool import object_pool
from sofar_agent.evals.tabletop.task import scene_of
from sofar_agent.perception.models.sam import load_sam
from sofar_agent.sim.robots.panda import simulated_panda
from sofar_agent.spatial.camera import Frame
from sofar_agent.spatial.poses import Array

OBJECTS = 5
QUESTIONS = {
    "first": "Which is closer to the {0}, the {1} or the {2}?",
    "second": "How far is the {3} from the {4}?",
}


class FrameSpeed(Benchmark[int]):
    """Seconds for a question with three names about a frame of five objects, and for a second question."""

    setting_flags = ("seed", "detector", "device")
    frames: Annotated[int, Option("--frames", "--episodes", min=1, max=1000, help="How many to time.")] = 5
    objects: Objects = None

    def tasks(self) -> range:
        self._conditions = Conditions(load_settings(**self.given, model="offline"))
        self.say("Loading the models, on a frame that is not timed.")
        load_sam(self.settings.sam_model, self.settings.device)
        self._ask(0, [QUESTIONS["second"]])
        return range(1, self.frames + 1)

    def play(self, task: int, folder: Path | None) -> Record:
        first, second = self._ask(task, QUESTIONS.values())
        return {"first": first, "second": second, "success": first["answered"] and second["answered"]}

    def _ask(self, index: int, questions: Iterable[str]) -> list[dict[str, Any]]:
        """Time each question about one frame. The first one's time includes reading the files."""
        rng = np.random.default_rng([self.settings.seed, index])
        objects = draw_scene(object_pool(self.objects, new_seed(rng)), OBJECTS, rng)
        names = [placed.item.name for placed in objects]
        with simulated_panda(scene_of(objects), cameras=("front",)) as robot:
            frame = robot.cameras["front"].capture()
        timings = []
        with tempfile.TemporaryDirectory() as place:
            files = save_frame(frame, Path(place))
            started = _clocks()
            with EvaluatedAgent(None, self._conditions, **files) as agent:
                for question in (text.format(*names) for text in questions):
                    timings.append(_timing(question, agent.ask(question), started))
                    started = _clocks()
        return timings

    def score(self, records: Sequence[Record]) -> Metrics:
        return {name: _figures([record[name] for record in records]) for name in QUESTIONS}

    def result(self, metrics: Metrics, records: Sequence[Record]) -> dict[str, Any]:
        return metrics

    def line(self, record: Record) -> str:
        form = "\n{seconds:6.2f} s (CPU {cpu_seconds:5.2f})  {question}  {message}"
        return "".join(form.format(**record[name]) for name in QUESTIONS)

    def summary(self, metrics: Metrics, records: Sequence[Record]) -> Iterable[str]:
        for name, figures in metrics.items():
            yield (
                "{:>6} question: median {median_seconds:g} s, at most {max_seconds:g} s (CPU: "
                "{median_cpu_seconds:g} and {max_cpu_seconds:g} s); {answered} of {} answered"
            ).format(name, self.frames, **figures)


def save_frame(frame: Frame, folder: Path) -> dict[str, Any]:
    """Write a frame as a depth camera's software would. Returns the settings that open it."""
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


def _clocks() -> Array:
    """Read the wall clock and the CPU time of all threads, which other work on the machine changes little."""
    return np.array([time.perf_counter(), time.process_time()])


def _timing(question: str, result: RunResult, started: Array) -> dict[str, Any]:
    wall_s, cpu_s = (_clocks() - started).round(2).tolist()
    answer = {"answered": result.status == "success", "message": result.answer or result.message}
    return {"question": question, **answer, "seconds": wall_s, "cpu_seconds": cpu_s}


def _figures(timings: list[dict[str, Any]]) -> Metrics:
    figures = {"answered": sum(timing["answered"] for timing in timings), "questions": timings}
    for key in ("seconds", "cpu_seconds"):
        values = [timing[key] for timing in timings]
        figures |= {f"median_{key}": round(median(values), 2), f"max_{key}": max(values)}
    return figures
