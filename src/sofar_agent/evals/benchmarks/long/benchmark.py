"""Running a long task as a conversation, and scoring it."""

import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from sofar_agent.agent.result import RunResult, total_seconds
from sofar_agent.evals.agent import Conditions, EvaluatedAgent
from sofar_agent.evals.benchmarks.long.scoring import unmet
from sofar_agent.evals.benchmarks.long.task import LongTask, Meddling
from sofar_agent.evals.records import Record, record_of
from sofar_agent.evals.tabletop.robots import simulated_robot
from sofar_agent.evals.tabletop.scoring import DISTURBED_M, SETTLE_S
from sofar_agent.evals.tabletop.task import Placed
from sofar_agent.sim import truth
from sofar_agent.sim.physics import World
from sofar_agent.spatial.poses import UP, quat_xyzw


def play(conditions: Conditions, task: LongTask, folder: Path | None) -> Record:
    started, robot = time.perf_counter(), simulated_robot(conditions.settings, task.scene(), task.seed)
    world = truth.world_of(robot)
    assert world is not None
    first, results = truth.snapshot(world), []
    left = dict(first)
    with EvaluatedAgent(robot, conditions) as agent, agent.converse(folder) as conversation:
        for turn in task.turns:
            if isinstance(turn, str):
                results.append(conversation.say(turn))
            else:
                _meddle(world, task, turn)
                left[str(turn.subject)] = truth.snapshot(world)[str(turn.subject)]
    end, names = truth.watch(world, SETTLE_S), [placed.item.name for placed in task.objects]
    misses = [(want, unmet(want, left if want.relation == "aside" else first, end)) for want in task.wants]
    faults = [f"{names[want.subject]}: {miss}" for want, miss in misses if miss]
    steps = {"steps": len(misses), "steps_met": len(misses) - len(faults)}
    faults += [
        f"{names[n]}: moved, though no step asked for that"
        for n in set(range(len(names))) - {want.subject for want in task.wants}
        if np.linalg.norm(end[str(n)].shape.center - left[str(n)].shape.center) > DISTURBED_M
    ]
    whole = _joined(results)
    return record_of(whole, faults, started, claimed=whole.status == "success") | steps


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
