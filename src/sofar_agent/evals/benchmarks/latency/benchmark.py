"""The `sofar eval latency` command."""

from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from statistics import mean
from typing import Annotated, Any

from typer import Option

from sofar_agent.agent.library import perceive
from sofar_agent.errors import InputError, unknown_name
from sofar_agent.evals.benchmark import Benchmark
from sofar_agent.evals.benchmarks.latency import timing
from sofar_agent.evals.metrics import Metrics
from sofar_agent.evals.records import Record

WORK = ("demo", "episode", "chat", "frame")
FRAME_FILES = ("color.png", "depth.png", "camera.json")
PHRASES = ("mug", "bowl", "bottle", "can", "box")
FIGURES = {
    "seconds": "{:.2f} s",
    "cpu_seconds": "CPU {:.2f} s",
    "robot_seconds": "robot {:.1f} s",
    "peak_gb": "{:.2f} GB",
}
ROWS = {
    "demo": ("The demo as a whole process", "demo", ("seconds", "cpu_seconds", "peak_gb")),
    "episode": ("A warm episode, computing", "episode", ("seconds", "cpu_seconds")),
    "chat": ("From a request to the approach", "chat", ("seconds", "cpu_seconds", "robot_seconds")),
    "robot": ("The robot's time for an episode", "episode", ("robot_seconds",)),
    "frame": ("A new frame with five phrases", "frame", ("seconds", "cpu_seconds")),
}
"""Each row's title, the work that it is measured on, and its figures."""


class Latency(Benchmark[tuple[str, int]]):
    """Mean seconds for the demo, a warm episode, a reaction in a chat, the robot's motion and a new frame."""

    setting_flags = ("seed",)
    repeats: Annotated[
        int, Option(min=1, max=100, help="How often to time each. Three requests take turns.")
    ] = 3
    frame: Annotated[
        list[Path] | None,
        Option(help="A folder with color.png, depth.png and camera.json, timed once. Repeatable."),
    ] = None
    only: Annotated[list[str] | None, Option(help="demo, episode, chat or frame. Repeatable.")] = None

    def tasks(self) -> list[tuple[str, int]]:
        for name in set(self.only or ()) - set(WORK):
            raise InputError(unknown_name("work", name, WORK))
        for path in (folder / name for folder in self.frame or () for name in FRAME_FILES):
            if not path.is_file():
                raise InputError(f"{path} does not exist. A frame's folder needs {', '.join(FRAME_FILES)}.")
        counts = dict.fromkeys(WORK, self.repeats) | {"frame": len(self.frame or ())}
        tasks = [(work, index) for work in self.only or WORK for index in range(counts[work])]
        if not tasks:
            raise InputError("There is no frame to time. Give its folder with --frame.")
        self.say("Loading the models, in an episode that is not timed.")
        timing.time_episode(timing.REQUESTS.index(timing.DEMO), seed=self.settings.seed)
        return tasks

    def play(self, task: tuple[str, int], folder: Path | None) -> Record:
        work, index = task
        # A scene that had been seen before would find its crops' names in the cache.
        seed = self.settings.seed + 1 + WORK.index(work) * self.repeats + index
        if work == "demo":
            measured = timing.time_demo()
        elif work == "frame":
            files = ((self.frame or [])[index] / name for name in FRAME_FILES)
            measured = timing.time_call(partial(perceive, *files, find=PHRASES))
        else:
            measured = (timing.time_episode if work == "episode" else timing.time_reaction)(index, seed=seed)
        return {"work": work, **measured}

    def score(self, records: Sequence[Record]) -> Metrics:
        """A failure may be quick, so it is counted and not timed."""
        rows = {}
        for row, (_, work, figures) in ROWS.items():
            if tried := [record for record in records if record["work"] == work]:
                done = [record for record in tried if record["success"]]
                means = {name: round(mean(record[name] for record in done), 2) for name in figures if done}
                rows[row] = {"succeeded": len(done), "tried": len(tried), **means}
        return rows

    def line(self, record: Record) -> str:
        return f"{record['work']:<8} {_figures(record)}{'' if record['success'] else '  FAILED'}"

    def summary(self, metrics: Metrics, records: Sequence[Record]) -> Iterable[str]:
        for row, figures in metrics.items():
            counts = "{succeeded} of {tried} succeeded".format(**figures)
            yield f"{ROWS[row][0]:<32} {_figures(figures)}  ({counts})"
        if not self.frame and not self.only:
            yield "To time a frame from your camera as well, give its folder with --frame."


def _figures(measured: dict[str, Any]) -> str:
    return ", ".join(form.format(measured[name]) for name, form in FIGURES.items() if name in measured)
