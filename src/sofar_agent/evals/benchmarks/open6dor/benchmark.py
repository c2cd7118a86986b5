"""Choosing Open6DOR's tasks and how to play them, for what the folder holds."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from sofar_agent.errors import InputError
from sofar_agent.evals.agent import Conditions
from sofar_agent.evals.benchmarks.open6dor import episodes, stand_ins
from sofar_agent.evals.benchmarks.open6dor.configs import Entry, read_entries
from sofar_agent.evals.benchmarks.open6dor.sampling import draw
from sofar_agent.evals.runner import Play
from sofar_agent.evals.tabletop.episode import run_episode
from sofar_agent.evals.tabletop.pool import Item, object_pool
from sofar_agent.evals.tabletop.task import Task
from sofar_agent.sim.generators import KINDS


@dataclass(frozen=True)
class Benchmark:
    title: str
    tasks: list[Task]
    play: Play
    coverage: dict[str, dict[str, float]]
    left_out: int


def prepare(
    folder: Path,
    objects: Path | None,
    tracks: Sequence[str],
    count: int,
    conditions: Conditions,
    *,
    execute: bool,
) -> Benchmark:
    """Pictures are used as published when only a pose is wanted.

    All else needs meshes, so it takes stand-ins.
    """
    entries, seed, own_words = read_entries(folder), conditions.settings.seed, conditions.settings.uses_vlm
    pictured = not execute and objects is None and entries[0].folder is not None
    if pictured and (conditions.oracles or {"push", "grey"} & set(conditions.variations)):
        raise InputError(
            "The published pictures have no simulator behind them. Leave out --oracle and --vary."
        )
    others = [] if pictured else object_pool(objects, seed)
    movable = others if objects else [Item(kind.replace("_", " "), kind, seed=seed) for kind in KINDS]
    left_out: list[str] = []

    def is_eligible(entry: Entry) -> bool:
        if pictured:
            return episodes.pictured_task(entry, "", own_words=own_words) is not None
        return bool(stand_ins.candidates(entry.config, movable))

    def stage(entry: Entry, name: str) -> Task | None:
        if pictured or not is_eligible(entry):
            return episodes.pictured_task(entry, name, own_words=own_words) if pictured else None
        moved = stand_ins.candidates(entry.config, movable)
        task = stand_ins.stage(entry, moved, others, name, seed, own_words=own_words)
        left_out.extend([name] * (task is None))
        return task

    coverage = {}
    for track in tracks:
        if eligible := [is_eligible(entry) for entry in entries if entry.config.track == track]:
            coverage[track] = {
                "tasks": len(eligible),
                "eligible": sum(eligible),
                "share": sum(eligible) / len(eligible),
            }
    tasks = draw(entries, stage, tracks, count, seed)
    if not tasks:
        raise InputError(
            f"No task in {folder} is eligible with these objects and tracks. Try other --objects."
        )
    if pictured:
        chosen = {task.source for task in tasks}
        play = partial(
            episodes.pictured_episode, conditions, {e.path: e for e in entries if e.path in chosen}
        )
        return Benchmark("Open6DOR as published", tasks, play, coverage, 0)
    run = partial(run_episode, conditions, official=episodes.official_verdict)
    play = run if execute else partial(episodes.predict_episode, conditions)
    return Benchmark("Open6DOR tasks with stand-in objects", tasks, play, coverage, len(left_out))
