"""Seeded four-option questions about simulated scenes. The rules see the scene, never a result."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from sofar_agent.errors import InputError
from sofar_agent.evals.agent import Conditions, EvaluatedAgent
from sofar_agent.evals.benchmarks.questions.choice import Choice, graded
from sofar_agent.evals.benchmarks.questions.kinds import CLASSES, OPTIONS, Kind, Known, Stage, stance
from sofar_agent.evals.benchmarks.rearrange import AIMED_PARTS, START_GAP_M
from sofar_agent.evals.records import Record
from sofar_agent.evals.tabletop.episode import build_robot
from sofar_agent.evals.tabletop.layout import apart
from sofar_agent.evals.tabletop.pool import Item, object_pool
from sofar_agent.evals.tabletop.task import Placed, Task, Wanted
from sofar_agent.sim import truth
from sofar_agent.sim.robots.panda import simulated_panda
from sofar_agent.spatial.poses import Array

SINGLES, POINTERS = 5, 2
COPIES = (0, 2, 0, 3)
POSTURES = ("lying", "upright", "lying", "upside down")
"""With these, each option of a question about the top is right equally often."""
AREA_M = ((0.32, -0.36), (0.74, 0.36))
MAX_COPY_M = 0.2
MAX_DRAWS, MAX_PLACINGS = 1000, 30
LYING = np.sin(np.radians(15))


@dataclass(frozen=True, eq=False)
class Question:
    id: str
    track: str
    source: str
    """Its kind."""
    choice: Choice
    scene: Task

    @property
    def instruction(self) -> str:
        return self.choice.question


def simulated_questions(count: int, seed: int, folder: Path | None = None) -> list[Question]:
    """Each scene gives one question of each class. The first are the same whatever the count."""
    scenes = range(-(-count // len(CLASSES)))
    return [question for index in scenes for question in _draw(index, seed, folder)][:count]


def ask_simulated(conditions: Conditions, question: Question, folder: Path | None) -> Record:
    """A new robot for each question, so that no answer depends on what was asked before it."""
    started = time.perf_counter()
    with EvaluatedAgent(build_robot(question.scene, conditions), conditions) as agent:
        return graded(question.choice, agent.ask(question.choice.text, out=folder), started)


def _dealt(options: Sequence[int], turn: int, *seeds: int) -> int:
    """Each option once in every round, in a new order each time."""
    order = np.random.default_rng([*seeds, turn // len(options)]).permutation(len(options))
    return options[order[turn % len(options)]]


def _draw(index: int, seed: int, folder: Path | None) -> list[Question]:
    rng = np.random.default_rng([seed, index])
    items = object_pool(folder, int(rng.integers(2**31)))
    kinds = [some[index % len(some)] for some in CLASSES.values()]
    slots = [_dealt(range(OPTIONS), index, seed, number) for number in range(len(kinds))]
    # Counts and stances come up every sixth and third scene, so each gets a whole round of its own.
    copies = _dealt(COPIES, index // 6, seed, len(kinds))
    posture = POSTURES[_dealt(range(len(POSTURES)), index // 3, seed, len(kinds) + 1)]
    posture = posture if stance in kinds else "usual"
    for _ in range(MAX_DRAWS):
        cast = _cast([items[i] for i in rng.permutation(len(items))], posture, copies)
        objects = cast and _lay_out(cast[0], rng)
        if not cast or not objects:
            continue
        laid = [
            truth.TrueObject(placed.item.model, placed.mesh_to_world, 0, frozenset()) for placed in objects
        ]
        # Settling is slow, so a layout must first promise every question as it stands.
        if not _choose(objects, laid, cast[1], kinds, slots, rng):
            continue
        scene = Task(f"{index:03}", "", "", objects, Wanted(), seed)
        settled = _settled(scene)
        if settled and (choices := _choose(objects, settled, cast[1], kinds, slots, rng)):
            return [
                Question(f"{index * len(kinds) + number:03}", track, kind.__name__, choice, scene)
                for number, (track, kind, choice) in enumerate(zip(CLASSES, kinds, choices, strict=True))
            ]
    raise InputError(
        "These objects make no scene for questions. It needs seven kinds of object: two slender ones with a "
        "labelled part such as handle or tip, and some with a labelled top that can lie or stand upturned."
    )


def _side(item: Item, posture: str) -> Array | None:
    if posture == "usual":
        return item.usual_side()
    tops = item.model.directions.get("top")
    if tops is None or len(tops) != 1:
        return None
    if posture == "lying":
        return next((down for down in item.steady_sides() if abs(down @ tops[0]) < LYING), None)
    down = -tops[0] if posture == "upright" else tops[0]
    return down if item.stands_on(down) else None


def _cast(shuffled: list[Item], posture: str, copies: int) -> tuple[list[tuple[Item, Array]], str] | None:
    """The objects with the sides that they rest on, and a name that none of them has."""
    left = list({item.kind: item for item in shuffled}.values())
    turned = next((item for item in left if _side(item, posture) is not None), None)
    left = [item for item in left if item is not turned]
    pointers = [item for item in left if set(AIMED_PARTS) & set(item.model.directions)][:POINTERS]
    left = [item for item in left if item not in pointers]
    others, spare = left[: SINGLES - POINTERS - 1], left[SINGLES - POINTERS - 1 :]
    copied = next((item for item in spare[1:] if item.shape.size[0] < MAX_COPY_M), None)
    if turned is None or copied is None or (down := _side(turned, posture)) is None:
        return None
    resting = [(item, item.usual_side()) for item in (*others, *pointers, *[copied] * copies)]
    return [(turned, down), *resting], spare[0].name


def _lay_out(cast: list[tuple[Item, Array]], rng: np.random.Generator) -> tuple[Placed, ...] | None:
    objects: tuple[Placed, ...] = ()
    for item, down in cast:
        tries = (
            Placed.resting(item, down, rng.uniform(0, 2 * np.pi), rng.uniform(*AREA_M))
            for _ in range(MAX_PLACINGS)
        )
        placed = next((p for p in tries if all(apart((p, o), START_GAP_M) for o in objects)), None)
        if placed is None:
            return None
        objects = (*objects, placed)
    return objects


def _settled(scene: Task) -> list[truth.TrueObject] | None:
    """The truth as the agent will meet it, unless something still rolls."""
    try:
        world = truth.world_of(simulated_panda(scene.scene(), cameras=()))
    except InputError:
        return None
    assert world is not None
    start = list(truth.snapshot(world).values())
    return start if all(item.speed_m_s < 0.002 for item in truth.watch(world, 0.25).values()) else None


def _choose(
    objects: Sequence[Placed],
    states: Sequence[truth.TrueObject],
    absent: str,
    kinds: Sequence[Kind],
    slots: Sequence[int],
    rng: np.random.Generator,
) -> list[Choice] | None:
    known = [Known(placed.item.name, state) for placed, state in zip(objects, states, strict=True)]
    stage, choices = Stage(known[:SINGLES], known[SINGLES:], absent), []
    # The last classes are the likeliest to have no question.
    for kind, slot in reversed(list(zip(kinds, slots, strict=True))):
        by_answer: dict[str, list[Choice]] = {}
        for choice in kind(stage, slot):
            by_answer.setdefault(choice.options[slot], []).append(choice)
        if not by_answer:
            return None
        alike = list(by_answer.values())[rng.integers(len(by_answer))]
        choices.append(alike[rng.integers(len(alike))])
    return choices[::-1]
