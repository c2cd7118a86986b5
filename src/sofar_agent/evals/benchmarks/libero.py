"""LIBERO's tasks, judged by LIBERO's own check."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

from sofar_agent.errors import InputError
from sofar_agent.evals.agent import Conditions, EvaluatedAgent
from sofar_agent.evals.records import Record, record_of
from sofar_agent.sim.libero import suite
from sofar_agent.sim.libero.robot import libero_robot
from sofar_agent.sim.libero.world import LiberoWorld


@dataclass(frozen=True)
class LiberoTask:
    problem: suite.Problem
    start: int

    @property
    def id(self) -> str:
        return f"{self.problem.suite}-{self.problem.index}-start-{self.start}"

    @property
    def track(self) -> str:
        return self.problem.suite

    @property
    def instruction(self) -> str:
        return self.problem.instruction

    @property
    def source(self) -> str:
        return self.problem.definition.stem


def libero_tasks(name: str, episodes: int | None, first_start: int, only: Sequence[int]) -> list[LiberoTask]:
    """Each task gets a start before any gets a second. A task's starts run together, to share loading."""
    every = suite.problems(name)
    for index in set(only) - set(range(len(every))):
        raise InputError(f"{name} has tasks 0 to {len(every) - 1}, so no {index}. Check --task.")
    problems = [problem for problem in every if not only or problem.index in only]
    count = episodes or 2 * len(problems)
    tasks = [LiberoTask(problems[n % len(problems)], first_start + n // len(problems)) for n in range(count)]
    if tasks[-1].start >= (known := len(suite.starts(tasks[-1].problem))):
        raise InputError(f"A task of {name} has {known} starts. Ask for fewer episodes, or a lower --seed.")
    return sorted(tasks, key=lambda task: (task.problem.index, task.start))


def play(conditions: Conditions, task: LiberoTask, folder: Path | None) -> Record:
    """As in the benchmark, an episode succeeds at the first step after which its check passes.

    The agent is not told, and goes on to its own verdict.
    """
    started, robot = time.perf_counter(), libero_robot(task.problem, task.start)
    world, environment, passes = robot.simulation, suite.environment(task.problem), []
    assert isinstance(world, LiberoWorld)
    world.on_step.append(lambda: passes.append(bool(environment.check_success())))
    with EvaluatedAgent(robot, conditions) as agent:
        result = agent.run(task.instruction, out=folder)
    steps = passes.index(True) + 1 if any(passes) else None
    found = [] if steps else ["LIBERO's check never passed"]
    return record_of(result, found, started, claimed=result.status == "success") | {
        "steps": steps,
        "steps_in_all": len(passes),
        "step_limit": suite.STEP_LIMIT,
        "official": steps is not None and steps <= suite.STEP_LIMIT,
        "holds_at_end": bool(passes and passes[-1]),
    }


def step_figures(records: Sequence[Record]) -> dict[str, Any]:
    steps = [record["steps"] for record in records if record["success"]]
    return {
        "limit": suite.STEP_LIMIT,
        "median": median(steps) if steps else None,
        "most": max(steps, default=None),
    }
