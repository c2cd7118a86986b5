"""Seeded long tasks of every kind. The rules look at shapes and places alone, never at a result."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from sofar_agent.errors import InputError
from sofar_agent.evals.benchmarks.long.objects import (
    NoLayoutError,
    TaskObjects,
    is_flat,
    is_fruit,
    is_small,
    is_steady,
)
from sofar_agent.evals.benchmarks.long.scoring import unmet
from sofar_agent.evals.benchmarks.long.task import LongTask, Meddling, Want
from sofar_agent.evals.tabletop.layout import settled
from sofar_agent.evals.tabletop.pool import Folders, Item
from sofar_agent.evals.tabletop.task import Placed
from sofar_agent.spatial.poses import UP, shifted

Drawn = tuple[list[Placed], list[str | Meddling], list[Want]]
MAX_DRAWS = 60
MEMORY = "memory"


def _pack(table: TaskObjects) -> Drawn:
    box, things = table.box(), table.take(is_small, int(table.rng.integers(4, 7)))
    return table.stand(), ["Pack everything into the box."], [Want("in", n, (box,)) for n in things]


def _sort(table: TaskObjects) -> Drawn:
    box, (bowl,) = table.box(), table.take(lambda item: item.kind == "bowl")
    fruit, cans = (
        table.take(is_fruit, 2),
        table.take(lambda i: i.kind == "can" and is_small(i), 2, alike=True),
    )
    wants = [*(Want("in", n, (bowl,)) for n in fruit), *(Want("in", n, (box,)) for n in cans)]
    return table.stand(), ["Sort the fruit into the bowl and the cans into the box."], wants


def _row(table: TaskObjects) -> Drawn:
    things = table.take(is_steady, int(table.rng.integers(4, 6)))
    wants = [Want("row", n, tuple(things)) for n in things]
    return table.stand(), [f"Line up {table.the(*things)} from left to right."], wants


def _grid(table: TaskObjects) -> Drawn:
    things = table.take(is_steady, int(table.rng.choice([4, 6])))
    wants = [Want("grid", n, tuple(things)) for n in things]
    return table.stand(), [f"Arrange everything in a 2 by {len(things) // 2} grid."], wants


def _stack(table: TaskObjects) -> Drawn:
    def under(upper: int) -> Callable[[Item], bool]:
        return lambda item: is_flat(item) and item.shape.footprint_m2 > table.items[upper].shape.footprint_m2

    turns: list[str | Meddling] = []
    wants = []
    for _ in range(2):
        (middle,) = table.take(lambda item: is_flat(item) and is_small(item))
        (base,) = table.take(under(middle))
        room_m2 = 1.2 * table.items[middle].shape.footprint_m2
        (top,) = table.take(lambda item: is_steady(item) and item.shape.footprint_m2 < room_m2)  # noqa: B023
        turns.append(
            f"Put {table.the(middle)} on {table.the(base)}, then {table.the(top)} on {table.the(middle)}."
        )
        wants += [Want("on", middle, (base,)), Want("on", top, (middle,))]
    return table.stand(), turns, wants


def _swap(table: TaskObjects) -> Drawn:
    a, b, c, d = table.take(is_steady, 4)
    wants = [Want("at", one, (two,)) for one, two in ((a, b), (b, a), (c, d), (d, c))]
    return table.stand(), [f"Swap {table.the(a, b)}, then swap {table.the(c, d)}."], wants


def _blocked(table: TaskObjects) -> Drawn:
    """One object has another on top of it, and a second one's place is taken."""
    (under,) = table.take(lambda item: is_flat(item) and is_small(item))
    (load,) = table.take(
        lambda item: is_steady(item) and item.shape.footprint_m2 < table.items[under].shape.footprint_m2
    )
    left, right, squatter, mover = table.take(is_steady, 4)
    middle, step = table.rng.uniform((0.4, -0.15), (0.62, 0.15)), np.array([0, 0.15])
    objects = table.stand({left: middle - step, right: middle + step, squatter: middle})
    base, resting = objects[under].shape, table.put(load, objects[under].shape.center[:2])
    objects[load] = replace(resting, mesh_to_world=shifted(resting.mesh_to_world, UP * (base.top + 0.001)))
    text = f"Put {table.the(mover)} between {table.the(left, right)}, "
    text += f"then put {table.the(under)} where {table.the(mover)} was."
    wants = [Want("aside", squatter), Want("between", mover, (left, right)), Want("aside", load)]
    return objects, [text], [*wants, Want("at", under, (mover,))]


def _follow(table: TaskObjects) -> Drawn:
    """Each takes the place of the one before, in separate requests."""
    box, things = table.box(), table.take(is_steady, 4)
    pairs = list(zip(things[1:], things, strict=False))
    turns: list[str | Meddling] = [f"Put {table.the(things[0])} in the box."]
    turns += [f"Put {table.the(one)} where {table.the(two)} was." for one, two in pairs]
    wants = [Want("in", things[0], (box,)), *(Want("at", one, (two,)) for one, two in pairs)]
    return table.stand(), turns, wants


def _meddled(table: TaskObjects) -> Drawn:
    box, (first, second, *slid) = table.box(), table.take(is_steady, 4)
    starts = [table.rng.uniform((0.34, y - 0.03), (0.42, y + 0.03)) for y in (-0.3, -0.12)]
    offset = (0.18, 0.0)
    objects = table.stand(
        dict(zip(slid, starts, strict=True)), {n: s + offset for n, s in zip(slid, starts, strict=True)}
    )
    turns: list[str | Meddling] = [f"Put {table.the(first, second)} in the box."]
    turns += [*(Meddling(n, offset) for n in slid), *(f"Put {table.the(n)} back where it was." for n in slid)]
    wants = [*(Want("in", n, (box,)) for n in (first, second)), *(Want("at", n, (n,)) for n in slid)]
    return objects, turns, wants


def _hidden(table: TaskObjects) -> Drawn:
    """Someone turns a cup over a small thing, which is then asked for."""
    box, (secret,) = table.box(), table.take(lambda item: is_small(item) and item.shape.size[0] < 0.056)
    reach_m = table.items[secret].shape.size[0]
    (cup,) = table.take(
        lambda i: i.name == "cup" and i.shape.size[2] > reach_m + 0.015 and i.fits_gripper(UP)
    )
    first, second = table.take(is_small, 2)
    turns: list[str | Meddling] = [f"Put {table.the(first, second)} in the box.", Meddling(cup, over=secret)]
    wants = [Want("in", n, (box,)) for n in (first, second)]
    wants += [Want("aside", cup), Want("in", secret, (box,))]
    return table.stand(), [*turns, f"Put {table.the(secret)} in the box."], wants


_ROUND: list[tuple[str, Callable[[TaskObjects], Drawn]]] = [
    *[("pack", _pack), ("sort", _sort), ("row", _row), ("grid", _grid), ("stack", _stack), ("swap", _swap)],
    *[("blocker", _blocked), (MEMORY, _follow), (MEMORY, _hidden)],
]
KINDS = [*_ROUND, *_ROUND, ("blocker", _blocked), (MEMORY, _meddled)]
TRACKS = tuple(dict.fromkeys(track for track, _ in KINDS))


def long_tasks(count: int, seed: int, folder: Folders, tracks: tuple[str, ...] = ()) -> list[LongTask]:
    """The first tasks are the same whatever the count. `tracks` keeps only some of them."""
    kinds = [(index, *KINDS[index % len(KINDS)]) for index in range(count)]
    return [_draw(n, track, draw, seed, folder) for n, track, draw in kinds if track in (tracks or TRACKS)]


def _draw(
    index: int, track: str, draw: Callable[[TaskObjects], Drawn], seed: int, folder: Folders
) -> LongTask:
    rng = np.random.default_rng([seed, index])
    for _ in range(MAX_DRAWS):
        try:
            objects, turns, wants = draw(TaskObjects(folder, rng))
        except NoLayoutError:
            continue
        text = " ".join(turn for turn in turns if isinstance(turn, str))
        task = LongTask(f"{index:03}", track, text, tuple(objects), tuple(turns), tuple(wants), seed)
        if _is_fair(task):
            return task
    raise InputError(f"These objects make no {track} task. It needs more small, flat-topped or hollow ones.")


def _is_fair(task: LongTask) -> bool:
    """It rests as it was laid out, and none of its goals holds yet, but for what will be meddled with."""
    start = settled(task.objects, max_drift_m=0.015)
    return start is not None and all(
        unmet(want, start, start) or want.others == (want.subject,) for want in task.wants
    )
