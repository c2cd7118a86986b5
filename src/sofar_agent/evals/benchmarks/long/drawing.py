"""Seeded long tasks of every kind. The rules look at shapes and places alone, never at a result."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from sofar_agent.errors import InputError
from sofar_agent.evals.benchmarks.long.objects import (
    Cast,
    NoCastError,
    is_flat,
    is_fruit,
    is_small,
    is_steady,
)
from sofar_agent.evals.benchmarks.long.scoring import unmet
from sofar_agent.evals.benchmarks.long.task import LongTask, Meddling, Want
from sofar_agent.evals.tabletop.layout import settled
from sofar_agent.evals.tabletop.pool import Item
from sofar_agent.evals.tabletop.task import Placed
from sofar_agent.spatial.poses import UP, shifted

Drawn = tuple[list[Placed], list[str | Meddling], list[Want]]
MAX_DRAWS = 60
MEMORY = "memory"


def _pack(cast: Cast) -> Drawn:
    box, things = cast.box(), cast.take(is_small, int(cast.rng.integers(4, 7)))
    return cast.stand(), ["Pack everything into the box."], [Want("in", n, (box,)) for n in things]


def _sort(cast: Cast) -> Drawn:
    box, (bowl,) = cast.box(), cast.take(lambda item: item.kind == "bowl")
    fruit, cans = cast.take(is_fruit, 2), cast.take(lambda i: i.kind == "can" and is_small(i), 2, alike=True)
    wants = [*(Want("in", n, (bowl,)) for n in fruit), *(Want("in", n, (box,)) for n in cans)]
    return cast.stand(), ["Sort the fruit into the bowl and the cans into the box."], wants


def _row(cast: Cast) -> Drawn:
    things = cast.take(is_steady, int(cast.rng.integers(4, 6)))
    wants = [Want("row", n, tuple(things)) for n in things]
    return cast.stand(), [f"Line up {cast.the(*things)} from left to right."], wants


def _grid(cast: Cast) -> Drawn:
    things = cast.take(is_steady, int(cast.rng.choice([4, 6])))
    wants = [Want("grid", n, tuple(things)) for n in things]
    return cast.stand(), [f"Arrange everything in a 2 by {len(things) // 2} grid."], wants


def _stack(cast: Cast) -> Drawn:
    def under(upper: int) -> Callable[[Item], bool]:
        return lambda item: is_flat(item) and item.shape.footprint_m2 > cast.items[upper].shape.footprint_m2

    turns: list[str | Meddling] = []
    wants = []
    for _ in range(2):
        (middle,) = cast.take(lambda item: is_flat(item) and is_small(item))
        (base,) = cast.take(under(middle))
        room_m2 = 1.2 * cast.items[middle].shape.footprint_m2
        (top,) = cast.take(lambda item: is_steady(item) and item.shape.footprint_m2 < room_m2)  # noqa: B023
        turns.append(
            f"Put {cast.the(middle)} on {cast.the(base)}, then {cast.the(top)} on {cast.the(middle)}."
        )
        wants += [Want("on", middle, (base,)), Want("on", top, (middle,))]
    return cast.stand(), turns, wants


def _swap(cast: Cast) -> Drawn:
    a, b, c, d = cast.take(is_steady, 4)
    wants = [Want("at", one, (two,)) for one, two in ((a, b), (b, a), (c, d), (d, c))]
    return cast.stand(), [f"Swap {cast.the(a, b)}, then swap {cast.the(c, d)}."], wants


def _blocked(cast: Cast) -> Drawn:
    """One object has another on top of it, and a second one's place is taken."""
    (under,) = cast.take(lambda item: is_flat(item) and is_small(item))
    (load,) = cast.take(
        lambda item: is_steady(item) and item.shape.footprint_m2 < cast.items[under].shape.footprint_m2
    )
    left, right, squatter, mover = cast.take(is_steady, 4)
    middle, step = cast.rng.uniform((0.4, -0.15), (0.62, 0.15)), np.array([0, 0.15])
    objects = cast.stand({left: middle - step, right: middle + step, squatter: middle})
    base, resting = objects[under].shape, cast.put(load, objects[under].shape.center[:2])
    objects[load] = replace(resting, mesh_to_world=shifted(resting.mesh_to_world, UP * (base.top + 0.001)))
    text = f"Put {cast.the(mover)} between {cast.the(left, right)}, "
    text += f"then put {cast.the(under)} where {cast.the(mover)} was."
    wants = [Want("aside", squatter), Want("between", mover, (left, right)), Want("aside", load)]
    return objects, [text], [*wants, Want("at", under, (mover,))]


def _follow(cast: Cast) -> Drawn:
    """Each takes the place of the one before, in separate requests."""
    box, things = cast.box(), cast.take(is_steady, 4)
    pairs = list(zip(things[1:], things, strict=False))
    turns: list[str | Meddling] = [f"Put {cast.the(things[0])} in the box."]
    turns += [f"Put {cast.the(one)} where {cast.the(two)} was." for one, two in pairs]
    return (
        cast.stand(),
        turns,
        [Want("in", things[0], (box,)), *(Want("at", one, (two,)) for one, two in pairs)],
    )


def _meddled(cast: Cast) -> Drawn:
    box, (first, second, *slid) = cast.box(), cast.take(is_steady, 4)
    starts = [cast.rng.uniform((0.34, y - 0.03), (0.42, y + 0.03)) for y in (-0.3, -0.12)]
    offset = (0.18, 0.0)
    objects = cast.stand(
        dict(zip(slid, starts, strict=True)), {n: s + offset for n, s in zip(slid, starts, strict=True)}
    )
    turns: list[str | Meddling] = [f"Put {cast.the(first, second)} in the box."]
    turns += [*(Meddling(n, offset) for n in slid), *(f"Put {cast.the(n)} back where it was." for n in slid)]
    return (
        objects,
        turns,
        [*(Want("in", n, (box,)) for n in (first, second)), *(Want("at", n, (n,)) for n in slid)],
    )


def _hidden(cast: Cast) -> Drawn:
    """Someone turns a cup over a small thing, which is then asked for."""
    box, (secret,) = cast.box(), cast.take(lambda item: is_small(item) and item.shape.size[0] < 0.056)
    reach_m = cast.items[secret].shape.size[0]
    (cup,) = cast.take(
        lambda i: i.name == "cup" and i.shape.size[2] > reach_m + 0.015 and _can_lift_upturned(i)
    )
    first, second = cast.take(is_small, 2)
    turns: list[str | Meddling] = [f"Put {cast.the(first, second)} in the box.", Meddling(cup, over=secret)]
    wants = [
        *(Want("in", n, (box,)) for n in (first, second)),
        Want("aside", cup),
        Want("in", secret, (box,)),
    ]
    return cast.stand(), [*turns, f"Put {cast.the(secret)} in the box."], wants


def _can_lift_upturned(item: Item) -> bool:
    return item.fits_gripper(UP)


_ROUND: list[tuple[str, Callable[[Cast], Drawn]]] = [
    *[("pack", _pack), ("sort", _sort), ("row", _row), ("grid", _grid), ("stack", _stack), ("swap", _swap)],
    *[("blocker", _blocked), (MEMORY, _follow), (MEMORY, _hidden)],
]
KINDS = [*_ROUND, *_ROUND, ("blocker", _blocked), (MEMORY, _meddled)]
TRACKS = tuple(dict.fromkeys(track for track, _ in KINDS))


def long_tasks(count: int, seed: int, folder: Path | None, tracks: tuple[str, ...] = ()) -> list[LongTask]:
    """The first tasks are the same whatever the count. `tracks` keeps only some of them."""
    kinds = [(index, *KINDS[index % len(KINDS)]) for index in range(count)]
    return [_draw(n, track, draw, seed, folder) for n, track, draw in kinds if track in (tracks or TRACKS)]


def _draw(index: int, track: str, draw: Callable[[Cast], Drawn], seed: int, folder: Path | None) -> LongTask:
    rng = np.random.default_rng([seed, index])
    for _ in range(MAX_DRAWS):
        try:
            objects, turns, wants = draw(Cast(folder, rng))
        except NoCastError:
            continue
        task = LongTask(f"{index:03}", track, tuple(objects), tuple(turns), tuple(wants), seed)
        if _is_fair(task):
            return task
    raise InputError(f"These objects make no {track} task. It needs more small, flat-topped or hollow ones.")


def _is_fair(task: LongTask) -> bool:
    """It rests as it was laid out, and none of its goals holds yet, but for what will be meddled with."""
    start = settled(task.objects, max_drift_m=0.015)
    return start is not None and all(
        unmet(want, start, start) or want.others == (want.subject,) for want in task.wants
    )
