"""Asking for things by name in seeded scenes: some are on the table, and as many are not."""

import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from sofar_agent.errors import InputError
from sofar_agent.evals.agent import Conditions, EvaluatedAgent
from sofar_agent.evals.benchmarks.rearrange import AREA_M, START_GAP_M
from sofar_agent.evals.records import Record
from sofar_agent.evals.tabletop.episode import build_robot
from sofar_agent.evals.tabletop.layout import apart
from sofar_agent.evals.tabletop.pool import SAME_KIND, Item, object_pool
from sofar_agent.evals.tabletop.task import Placed, Task, Wanted
from sofar_agent.sim import truth
from sofar_agent.spatial.shapes import Shape

TRACKS = ("present", "absent")
SCENE_SIZES = (4, 5)
NAMES_A_SCENE = 4
MAX_DRAWS = 50
CENTER_SLACK_M = 0.01
MIN_LENGTH_SHARE = 0.5


def finding_tasks(count: int, seed: int, folder: Path | None = None) -> list[Task]:
    """A task's instruction is one name. If that is present, it is the scene's first object."""
    scenes = range(-(-count // NAMES_A_SCENE))
    return [task for index in scenes for task in _scene_tasks(index, seed, folder)][:count]


def _scene_tasks(index: int, seed: int, folder: Path | None) -> list[Task]:
    rng = np.random.default_rng([seed, index])
    items = object_pool(folder, int(rng.integers(2**31)))
    objects = draw_scene(items, SCENE_SIZES[index % len(SCENE_SIZES)], rng)
    others = sorted({item.name for item in items if not any(are_synonyms(item, p.item) for p in objects)})
    if not others:
        raise InputError(f"This needs more than {len(objects)} kinds of object, so that one can be absent.")
    absent, tasks = rng.permutation(others).tolist(), []
    for n in range(NAMES_A_SCENE):
        turn, track = n // len(TRACKS), TRACKS[n % len(TRACKS)]
        name = objects[turn].item.name if track == "present" else absent[turn % len(absent)]
        tasks.append(Task(f"{index:03}-{n}", track, name, objects[turn:] + objects[:turn], Wanted(), seed))
    return tasks


def are_synonyms(one: Item, other: Item) -> bool:
    """A mug is a cup, and a soup can is a can. A soup can is no tuna can."""
    names = [SAME_KIND.get(item.name.lower(), item.name.lower()) for item in (one, other)]
    return names[0] in (names[1], other.kind) or names[1] == one.kind


def draw_scene(items: Sequence[Item], size: int, rng: np.random.Generator) -> tuple[Placed, ...]:
    """Objects with a name each of their own, resting apart."""
    for _ in range(MAX_DRAWS):
        cast: list[Item] = []
        for item in (items[n] for n in rng.permutation(len(items))):
            if len(cast) < size and not any(are_synonyms(item, other) for other in cast):
                cast.append(item)
        objects: tuple[Placed, ...] = ()
        for item in cast:
            spots = (
                Placed.resting(item, item.usual_side(), rng.uniform(0, 2 * np.pi), rng.uniform(*AREA_M))
                for _ in range(MAX_DRAWS)
            )
            objects = next(((*objects, p) for p in spots if apart((*objects, p), START_GAP_M)), objects)
        if len(objects) == size:
            return objects
    raise InputError(f"This needs {size} kinds of object that fit on the table together.")


def run_finding(conditions: Conditions, task: Task, folder: Path | None) -> Record:
    """Each name goes alone to a fresh agent, so no other name or earlier look helps it."""
    started, robot = time.perf_counter(), build_robot(task, conditions)
    world = truth.world_of(robot)
    assert world is not None
    with EvaluatedAgent(robot, conditions) as agent:
        result = agent.detect(task.instruction)
        seen, looks = [agent.seen()[found.id].shape for found in result.objects], agent.closer_looks()
    taken = [
        task.objects[int(key)].item.name
        for key, item in truth.snapshot(world).items()
        if seen and _is_it(seen[0], item.shape)
    ]
    answer = "found" if seen else "unsure" if result.ambiguous else "missing"
    success = taken[:1] == [task.instruction] if task.track == "present" else not seen
    doubts = [miss.advice for miss in (*result.ambiguous, *result.missing)]
    return {
        "success": success,
        "claimed": bool(seen),
        "stage": None if success else "false claim" if seen else answer,
        "faults": [] if success or not seen else [f"took the {taken[0]}" if taken else "took a fragment"],
        "status": "success" if seen else "failed",
        "message": " ".join([*doubts, f"Present: {', '.join(p.item.name for p in task.objects)}."]),
        "answer": answer,
        "closer_looks": looks,
        "attempts": 0,
        "model_turns": 0,
        "seconds": {"episode": round(time.perf_counter() - started, 2)},
    }


def _is_it(seen: Shape, true: Shape) -> bool:
    return bool(true.outside(seen.center[None])[0] < CENTER_SLACK_M) and bool(
        seen.size[0] > MIN_LENGTH_SHARE * true.size[0]
    )
