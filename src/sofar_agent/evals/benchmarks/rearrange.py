"""Seeded rearrangement tasks: position, orientation and both, in turn."""

from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np

from sofar_agent.errors import InputError
from sofar_agent.evals.tabletop.layout import apart, is_fair
from sofar_agent.evals.tabletop.pool import Item, object_pool
from sofar_agent.evals.tabletop.scoring import FRONT_VIEWER
from sofar_agent.evals.tabletop.task import HEADING_WORDS, Placed, Task, Wanted, sentence
from sofar_agent.motion.robots.hands import Hand
from sofar_agent.spatial.poses import Array
from sofar_agent.spatial.words import SIDES

T = TypeVar("T")
Turn = tuple[Array, tuple[tuple[str, str], ...]]

TRACKS = ("position", "orientation", "both")
OBJECTS_IN_SCENE = 3
AREA_M = ((0.33, -0.32), (0.7, 0.32))
START_GAP_M = 0.04
LEVEL = np.sin(np.radians(10))
AIMED_PARTS = ("handle", "tip", "blade", "head", "cap", "spout", "tines", "nose", "front")
MAX_DRAWS = 200


def rearrange_tasks(
    count: int, seed: int, folder: Path | None = None, hand: Hand | None = None
) -> list[Task]:
    """The first tasks are the same whatever the count. The object to move suits `hand`, by default a jaw."""
    return [_draw(index, seed, folder, hand) for index in range(count)]


def _draw(index: int, seed: int, folder: Path | None, hand: Hand | None) -> Task:
    rng, track = np.random.default_rng([seed, index]), TRACKS[index % len(TRACKS)]
    items = object_pool(folder, int(rng.integers(2**31)))
    for _ in range(MAX_DRAWS):
        chosen = list({item.kind: item for item in (items[i] for i in rng.permutation(len(items)))}.values())
        chosen = chosen[:OBJECTS_IN_SCENE]
        turns = [(chosen[0].usual_side(), ())] if track == "position" else _turns(chosen[0], rng)
        relations = [None] if track == "orientation" else _relations(chosen)
        turns = [(down, directions) for down, directions in turns if chosen[0].suits(hand, down)]
        if not (turns and relations):
            continue
        (down, directions), relation = _any(turns, rng), _any(relations, rng)
        wanted = Wanted(relation, {None: 0, "between": 2}.get(relation, 1), directions)
        objects = _lay_out(chosen, down, wanted, rng)
        if objects is not None:
            task = Task(
                f"{index:03}", track, sentence([item.name for item in chosen], wanted), objects, wanted, seed
            )
            if is_fair(task):
                return task
    raise InputError(
        f"These objects make no {track} task. It needs two kinds of object, one that suits the effector "
        "(see docs/benchmarks.md), and labelled directions such as top or handle."
    )


def _any(options: Sequence[T], rng: np.random.Generator) -> T:
    return options[int(rng.integers(len(options)))]


def _turns(item: Item, rng: np.random.Generator) -> list[Turn]:
    """Each kind of turn that the object can rest before and after, as its starting side and the goal."""
    labels, usual, turns = item.model.directions, item.usual_side(), list[Turn]()
    if "top" in labels:
        top = labels["top"][0]
        lying = [down for down in item.steady_sides() if abs(down @ top) < 1.5 * LEVEL]
        if item.stands_on(-top) and lying:
            turns += [(_any(lying, rng), (("top", "up"),)), (-top, (("top", "horizontal"),))]
        if item.stands_on(-top) and item.stands_on(top) and lying and len(labels["top"]) == 1:
            turns.append((-top, (("top", "down"),)))
    parts = [part for part in AIMED_PARTS if part in labels and np.abs(labels[part] @ usual).max() < LEVEL]
    if parts:
        turns.append((usual, ((_any(parts, rng), _any(list(HEADING_WORDS), rng)),)))
    return turns


def _relations(items: list[Item]) -> list[str]:
    if len(items) < 2:
        return []
    relations, moved, reference = [*SIDES, *["between"] * (len(items) > 2)], items[0].shape, items[1]
    if reference.kind == "bowl" and moved.size[0] < 0.65 * reference.shape.size[1]:
        relations += ["in"] * 4
    if reference.kind == "plate" and moved.size[1] < 0.5 * reference.shape.size[1] > moved.size[0] / 1.4:
        relations += ["on"] * 4
    return relations


def _lay_out(
    items: list[Item], down: Array, wanted: Wanted, rng: np.random.Generator
) -> tuple[Placed, ...] | None:
    sides = [down, *(item.usual_side() for item in items[1:])]
    for _ in range(40):
        objects = tuple(
            Placed.resting(item, side, rng.uniform(0, 2 * np.pi), rng.uniform(*AREA_M))
            for item, side in zip(items, sides, strict=True)
        )
        if apart(objects, START_GAP_M) and _has_room(objects, wanted):
            return objects
    return None


def _has_room(objects: tuple[Placed, ...], wanted: Wanted) -> bool:
    """The place that the goal names is free and on the table, however the object is turned."""
    moved, *others = (placed.shape for placed in objects)
    if wanted.relation in ("on", "in"):
        return True
    if wanted.relation in SIDES:
        axis = FRONT_VIEWER.axis(wanted.relation)
        spot = others[0].center + axis * (others[0].extent(axis) + moved.radius + 0.02)
    else:
        spot = moved.center if wanted.relation is None else (others[0].center + others[1].center) / 2
    on_table = np.all((spot[:2] > np.array(AREA_M[0]) - 0.04) & (spot[:2] < np.array(AREA_M[1]) + 0.04))
    return bool(on_table and all(-other.covers(spot) > moved.radius + 0.005 for other in others))
