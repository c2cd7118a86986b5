"""Benchmarks of living with the agent: how soon a stop acts, and whether a long script stays cheap."""

import tempfile
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from itertools import cycle, islice
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from langchain_core.messages import BaseMessage
from langchain_core.outputs import ChatResult
from typer import Option

from sofar_agent.agent import run_folder
from sofar_agent.agent.agent import Agent
from sofar_agent.agent.run_folder import STEPS
from sofar_agent.evals.benchmark import AgentBenchmark, Benchmark
from sofar_agent.evals.metrics import (
    Metrics,
    peak_memory_mb,
)
from sofar_agent.evals.records import Record
from sofar_agent.memory.run_log import Event
from sofar_agent.planners.offline.planner import OfflinePlanner

SHUFFLE = (
    "Move the mug 10 cm to the left",
    "How far is the mug from the bottle?",
    "Put the mug back",
    "Where was the mug?",
)
SHIFTS = ("Move the mug 10 cm to the left", "Move the mug 10 cm to the right")
"""In the desk scene, these lead back to where they began."""
MAX_STOP_DELAY_S = 0.4


class Stamina(Benchmark[str]):
    """Time the stop, and follow time, prompt size and memory over a long script."""

    setting_flags = (*AgentBenchmark.setting_flags, "scene", "approval", "viewer")
    stops: Annotated[int, Option(min=0, max=1000, help="In motion, and as many in a model call.")] = 10
    steps: Annotated[int, Option(min=0, max=1000, help="Of the script.")] = 100

    def tasks(self) -> list[str]:
        return [name for name, count in (("script", self.steps), ("stops", self.stops)) if count]

    def about(self) -> dict[str, Any]:
        return self.given | {"scene": "desk"}

    def play(self, task: str, folder: Path | None) -> Record:
        settings = self.about()
        if task == "script":
            figures = endurance(self.steps, lambda line: self.say(line, "dim"), **settings)
            return {"success": figures["success"] == 1, "message": figures["message"], "figures": figures}
        local = {name: value for name, value in settings.items() if name not in ("model", "base_url", "seed")}
        figures = {"stop": stop_times(self.stops, settings.get("seed", 0), **local)}
        return {"success": True, "message": "Every stop was timed.", "figures": figures}

    def score(self, records: Sequence[Record]) -> Metrics:
        return {name: value for record in records for name, value in record["figures"].items()}

    def result(self, metrics: Metrics, records: Sequence[Record]) -> dict[str, Any]:
        return super().result(metrics, [])

    def line(self, record: Record) -> str:
        return record["message"]

    def summary(self, metrics: Metrics, records: Sequence[Record]) -> Iterable[str]:
        for name, values in metrics.get("by_fifth", {}).items():
            yield f"{name:>13}  {'  '.join(map(str, values))}"
        for case, figures in metrics.get("stop", {}).items():
            yield f"{case:>13}  {', '.join(f'{name} {value}' for name, value in figures.items())}"


class _SlowPlanner(OfflinePlanner):
    """A model that is still thinking when the stop comes."""

    def bind_tools(self, tools: Any, **_: Any) -> "_SlowPlanner":
        return self

    def _generate(self, messages: list[BaseMessage], *args: Any, **_: Any) -> ChatResult:
        time.sleep(10 * MAX_STOP_DELAY_S)
        return super()._generate(messages)


def stop_times(count: int, seed: int, **settings: Any) -> dict[str, dict[str, float]]:
    """Time from `stop` until the arm is told and the run ends, in motion and in a model call."""
    rng, figures = np.random.default_rng(seed), {}
    for case, model, cue in (("motion", None, "Picking up"), ("model call", _SlowPlanner(), "planner")):
        with Agent(model=model, seed=seed, **settings) as agent:
            trials = [
                _stop_once(agent, text, cue, rng.uniform(0, MAX_STOP_DELAY_S))
                for text in islice(cycle(SHIFTS), count)
            ]
        told, ended = (1000 * np.array(times) for times in zip(*trials, strict=True))
        figures[case] = {
            "told_median_ms": round(float(np.median(told)), 2),
            "told_worst_ms": round(float(told.max()), 2),
            "ended_worst_ms": round(float(ended.max()), 1),
            "stops": count,
        }
    return figures


def _stop_once(agent: Agent, text: str, cue: str, delay_s: float) -> tuple[float, float]:
    """Times count from when the stop was due, so that a wait for the interpreter is in them."""
    arm, told, due = agent.robot.arm, list[float](), None
    assert arm is not None
    halt: Callable[[], None] = arm.stop

    def timed_halt() -> None:
        halt()
        told.append(time.perf_counter())

    agent.reset()
    arm.stop = timed_halt  # type: ignore[method-assign]
    for item in agent.stream(text):
        if due is None and isinstance(item, Event) and item.name.startswith(cue):
            due = time.perf_counter() + delay_s
            threading.Timer(delay_s, agent.stop).start()
    arm.stop = halt  # type: ignore[method-assign]
    assert due is not None and told, "the run ended before it could be stopped"
    return min(at for at in told if at >= due) - due, time.perf_counter() - due


def endurance(count: int, show: Callable[[str], None], **settings: Any) -> dict[str, Any]:
    """Run one script of `count` steps, stored in a run folder. Figures are means for each fifth of it."""
    marks: list[tuple[float, float, float]] = []

    def progress(stage: str, line: str) -> None:
        if stage == "step":
            marks.append((time.process_time(), time.perf_counter(), peak_memory_mb()))
            show(line)

    with tempfile.TemporaryDirectory() as temporary, Agent(progress=progress, **settings) as agent:
        script, folder = Path(temporary) / "script.txt", Path(temporary) / "run"
        script.write_text("\n".join(islice(cycle(SHUFFLE), count)))
        result = agent.run_script(script, out=folder)
        done = len(marks) - 1
        prompts = [_largest_prompt(folder / STEPS / f"{step + 1:03}") for step in range(done)]
    cpu_s, wall_s, _ = np.diff(marks, axis=0).T
    series = {"cpu_s": cpu_s, "wall_s": wall_s, "prompt_chars": prompts, "memory_mb": np.array(marks)[1:, 2]}
    return {
        "success": sum(step.status == "success" for step in result.steps) / count,
        "message": result.message,
        "by_fifth": {
            name: [round(float(np.mean(part)), 1) for part in np.array_split(values, 5) if len(part)]
            for name, values in series.items()
        },
    }


def _largest_prompt(step: Path) -> int:
    events = run_folder.load(step)["events"]
    return max(event["arguments"]["prompt_chars"] for event in events if event["kind"] == "model")
