"""Running one task in the simulator, and scoring it."""

import time
from collections.abc import Callable
from pathlib import Path

from sofar_agent.agent.result import RunResult
from sofar_agent.evals.agent import Conditions, EvaluatedAgent
from sofar_agent.evals.records import Record, record_of
from sofar_agent.evals.tabletop.robots import simulated_robot
from sofar_agent.evals.tabletop.scoring import SETTLE_S, Snapshot, faults
from sofar_agent.evals.tabletop.task import Task, Wanted
from sofar_agent.evals.variations import grey
from sofar_agent.hardware.ports import Robot
from sofar_agent.sim import truth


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
