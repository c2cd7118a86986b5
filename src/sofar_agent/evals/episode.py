"""Running one task in the simulator, and scoring it."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from langchain_core.language_models import BaseChatModel

from sofar_agent.agent.agent import Agent
from sofar_agent.agent.result import RunResult
from sofar_agent.agent.settings import Settings
from sofar_agent.agent.wiring import build_models
from sofar_agent.evals.oracle import with_oracles
from sofar_agent.evals.robots import simulated_robot
from sofar_agent.evals.scoring import FRONT_VIEWER, SETTLE_S, Snapshot, faults
from sofar_agent.evals.task import Task, Wanted
from sofar_agent.evals.variations import Unoriented, grey, pusher
from sofar_agent.hardware.ports import Robot
from sofar_agent.planners.vlm import VlmChooser
from sofar_agent.scene.models import Models
from sofar_agent.sim import truth
from sofar_agent.skills.workcell import LATEST
from sofar_agent.spatial.poses import Array
from sofar_agent.spatial.scene_graph import Body
from sofar_agent.spatial.shapes import Shape

Record = dict[str, Any]


@dataclass(frozen=True)
class Conditions:
    """How every episode of an evaluation is run."""

    settings: Settings
    oracles: tuple[str, ...] = ()
    variations: tuple[str, ...] = ()

    def describe(self) -> Mapping[str, Any]:
        hidden = {"api_key", "base_url", "scene", "seed", "viewer", "naming_cache", "flexiv_python"}
        return {
            **self.settings.model_dump(exclude=hidden),
            "oracle": self.oracles,
            "variations": self.variations,
        }


class EvaluatedAgent(Agent):
    """The product's agent, with its models loaded once for all episodes."""

    def __init__(self, robot: Robot, conditions: Conditions, model: BaseChatModel | None = None) -> None:
        self._world, self._conditions = truth.world_of(robot), conditions
        settings = conditions.settings.model_dump(exclude={"robot", "viewer", "model"})
        settings["reasoning_steps"] &= "no-cot" not in conditions.variations
        settings["memory"] &= "no-memory" not in conditions.variations
        super().__init__(robot=robot, model=model or conditions.settings.model, **settings)
        self._engine.films = False
        if conditions.settings.camera_names:
            # A task's words are those of someone in front of the table, wherever the cameras are.
            self._cell.sight.viewer = FRONT_VIEWER
        self._cell.naive = "paper-way" in conditions.variations
        if "push" in conditions.variations and self._world is not None:
            self._engine.progress = pusher(self._world)

    def seen(self) -> Mapping[int, Body]:
        return self._cell.sight.graph().bodies

    def predicted(self) -> tuple[Shape, Array] | None:
        """The last goal's object as it was seen, and the change that would meet the goal."""
        if not self._cell.jobs:
            return None
        job = self._cell.job(LATEST)
        return job.start, job.target

    def _parts(self, chooser: VlmChooser | None, robot: Robot | None) -> Models:
        parts = _shared_parts(self._settings) if chooser is None else build_models(self._settings, chooser)
        if "no-orientation" in self._conditions.variations:
            parts = replace(parts, orientation=Unoriented())
        return parts if self._world is None else with_oracles(parts, self._world, self._conditions.oracles)


@lru_cache(maxsize=1)
def _shared_parts(settings: Settings) -> Models:
    return build_models(settings)


def build_robot(task: Task, conditions: Conditions) -> Robot:
    objects = [grey(item) for item in task.scene()] if "grey" in conditions.variations else task.scene()
    return simulated_robot(conditions.settings, objects, task.seed)


def carry_out(
    robot: Robot, conditions: Conditions, instruction: str, folder: Path | None
) -> tuple[RunResult, Snapshot, Snapshot]:
    """The result, the truth before it, and the truth once everything has settled."""
    world = truth.world_of(robot)
    assert world is not None
    start = truth.snapshot(world)
    with EvaluatedAgent(robot, conditions) as agent:
        result = agent.run(instruction, out=folder)
    return result, start, truth.watch(world, SETTLE_S)


def run_episode(
    conditions: Conditions,
    task: Task,
    folder: Path | None,
    *,
    official: Callable[[Wanted, Snapshot], bool] | None = None,
) -> Record:
    started, robot = time.perf_counter(), build_robot(task, conditions)
    result, start, end = carry_out(robot, conditions, task.instruction, folder)
    record = record_of(result, faults(task.wanted, start, end), started, claimed=result.status == "success")
    return record | ({"official": official(task.wanted, end)} if official else {})


def record_of(result: RunResult, found: list[str], started: float, *, claimed: bool) -> Record:
    return {
        "success": not found,
        "claimed": claimed,
        "stage": None if not found else "false claim" if claimed else result.failed_stage,
        "faults": found,
        "status": result.status,
        "message": result.message,
        "attempts": result.attempts,
        "model_turns": result.model_turns,
        "seconds": {**result.seconds, "episode": round(time.perf_counter() - started, 2)},
    }
