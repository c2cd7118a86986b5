"""Running a long task as a conversation, and scoring it."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import numpy as np
from typer import Option

from sofar_agent.agent.result import RunResult, total_seconds
from sofar_agent.errors import InputError
from sofar_agent.evals.benchmark import AgentBenchmark, Episodes, chosen
from sofar_agent.evals.benchmarks.long.drawing import TRACKS, long_tasks
from sofar_agent.evals.benchmarks.long.scoring import unmet
from sofar_agent.evals.benchmarks.long.task import LongTask, Meddling
from sofar_agent.evals.episode import Table
from sofar_agent.evals.metrics import (
    Metrics,
    rate,
    rate_text,
)
from sofar_agent.evals.records import Record, record_of
from sofar_agent.evals.tabletop.scoring import DISTURBED_M, SETTLE_S
from sofar_agent.evals.tabletop.task import Placed
from sofar_agent.sim import truth
from sofar_agent.sim.physics import World
from sofar_agent.spatial.poses import UP, quat_xyzw


class Long(AgentBenchmark[LongTask]):
    """Packing, sorting, rows, grids, stacks, swaps, blockers, and tasks that need memory."""

    name, title = "long", "Long tasks"
    episodes: Episodes = 20
    track: Annotated[
        list[str] | None, Option(help="Only pack, sort, row, grid, stack, swap, blocker or memory.")
    ] = None

    def tasks(self) -> list[LongTask]:
        tasks = long_tasks(
            self.episodes, self.settings.seed, self.objects, chosen("track", self.track, TRACKS)
        )
        if not tasks:
            raise InputError(f"None of the first {self.episodes} tasks is of that track. Raise --episodes.")
        self._steps = sum(len(task.wants) for task in tasks)
        return tasks

    def play(self, task: LongTask, folder: Path | None) -> Record:
        table = Table(self.conditions, task.scene(), task.seed)
        results = []
        left = dict(table.start)  # Where a person last left each object.
        with table.agent() as agent, agent.converse(folder) as conversation:
            for turn in task.turns:
                if isinstance(turn, str):
                    results.append(conversation.say(turn))
                else:
                    _meddle(table.world, task, turn)
                    left[str(turn.subject)] = truth.snapshot(table.world)[str(turn.subject)]
        end = table.settle()
        names = [placed.item.name for placed in task.objects]
        misses = [
            (want, unmet(want, left if want.relation == "aside" else table.start, end)) for want in task.wants
        ]
        faults = [f"{names[want.subject]}: {miss}" for want, miss in misses if miss]
        steps = {"steps": len(misses), "steps_met": len(misses) - len(faults)}
        faults += [
            f"{names[n]}: moved, though no step asked for that"
            for n in set(range(len(names))) - {want.subject for want in task.wants}
            if np.linalg.norm(end[str(n)].shape.center - left[str(n)].shape.center) > DISTURBED_M
        ]
        return record_of(_joined(results), faults) | steps

    def score(self, records: Sequence[Record]) -> Metrics:
        met = sum(record.get("steps_met", 0) for record in records)  # A crash fails all its steps.
        return super().score(records) | {"steps": rate(met, self._steps)}

    def summary(self, metrics: Metrics, records: Sequence[Record]) -> Iterable[str]:
        yield from super().summary(metrics, records)
        yield f"Steps: {rate_text(metrics['steps'])}"


def _meddle(world: World, task: LongTask, meddling: Meddling) -> None:
    if meddling.over is None:
        truth.slide(world, str(meddling.subject), np.array(meddling.offset_m))
    else:
        hidden = truth.snapshot(world)[str(meddling.over)].shape.center
        pose = Placed.resting(task.objects[meddling.subject].item, UP, 0, hidden[:2]).mesh_to_world
        joint = world.data.joint(world.model.body_jntadr[world.bodies[meddling.subject]])
        joint.qpos[:] = [*pose[:3, 3], *np.roll(quat_xyzw(pose), 1)]
    world.sleep(SETTLE_S)


def _joined(results: list[RunResult]) -> RunResult:
    """The first turn that failed speaks for all."""
    return replace(
        next((result for result in results if result.status != "success"), results[-1]),
        attempts=sum(result.attempts for result in results),
        model_turns=sum(result.model_turns for result in results),
        seconds=total_seconds(results),
    )
