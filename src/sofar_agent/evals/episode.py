"""Running one task in the simulator, and scoring it."""

import time
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from langchain_core.language_models import BaseChatModel

from sofar_agent.agent.agent import Agent
from sofar_agent.agent.settings import Settings
from sofar_agent.agent.vlm import VlmChooser
from sofar_agent.agent.wiring import build_parts
from sofar_agent.evals.oracle import with_oracles
from sofar_agent.evals.scoring import SETTLE_S, faults
from sofar_agent.evals.task import Task
from sofar_agent.hardware.ports import Robot
from sofar_agent.hardware.sim import truth
from sofar_agent.hardware.sim.panda import DEFAULT_CAMERAS, simulated_panda
from sofar_agent.runtime.workcell import Parts

Record = dict[str, Any]


@dataclass(frozen=True)
class Conditions:
    """How every episode of an evaluation is run."""

    settings: Settings
    oracles: tuple[str, ...] = ()

    def describe(self) -> Mapping[str, Any]:
        shown = self.settings.model_dump(exclude={"api_key", "base_url", "scene", "robot", "seed"})
        return {**shown, "oracle": list(self.oracles)}


class EvaluatedAgent(Agent):
    """The product's agent, with its models loaded once for all episodes."""

    _films = False

    def __init__(self, robot: Robot, conditions: Conditions, model: BaseChatModel | None = None) -> None:
        self._world, self._oracles = truth.world_of(robot), conditions.oracles
        settings = conditions.settings.model_dump(exclude={"robot", "viewer", "model"})
        super().__init__(robot=robot, model=model or conditions.settings.model, **settings)

    def _parts(self, chooser: VlmChooser | None) -> Parts:
        parts = _shared_parts(self._settings) if chooser is None else build_parts(self._settings, chooser)
        assert self._world is not None
        return with_oracles(parts, self._world, self._oracles)


@lru_cache(maxsize=1)
def _shared_parts(settings: Settings) -> Parts:
    return build_parts(settings)


def run_episode(conditions: Conditions, task: Task, folder: Path | None) -> Record:
    settings, started = conditions.settings, time.perf_counter()
    robot = simulated_panda(
        task.scene(),
        cameras=settings.camera_names or DEFAULT_CAMERAS,
        depth_noise=settings.depth_noise,
        seed=task.seed,
    )
    world = truth.world_of(robot)
    assert world is not None
    start = truth.snapshot(world)
    with EvaluatedAgent(robot, conditions) as agent:
        result = agent.run(task.instruction, out=folder)
    found = faults(task.wanted, start, truth.watch(world, SETTLE_S))
    claimed = result.status == "success"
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
