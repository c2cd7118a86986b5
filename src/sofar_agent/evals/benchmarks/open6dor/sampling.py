"""Drawing Open6DOR tasks evenly across tracks, relations and rotation levels."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import TypeVar

import numpy as np

from sofar_agent.evals.benchmarks.open6dor.configs import TRACKS, Entry
from sofar_agent.evals.tabletop.task import Task

T = TypeVar("T")

Stage = Callable[[Entry, str], Task | None]
"""Makes an entry into a task with a given id, or leaves it out."""


def draw(entries: Sequence[Entry], stage: Stage, tracks: Sequence[str], count: int, seed: int) -> list[Task]:
    """A track's first tasks are the same whatever the count and the other tracks."""
    return list(islice(_in_turn([_track(entries, stage, track, seed) for track in tracks]), count))


def _track(entries: Sequence[Entry], stage: Stage, track: str, seed: int) -> Iterator[Task]:
    rng, strata = np.random.default_rng([seed, TRACKS.index(track)]), dict[tuple[str, int], list[int]]()
    for index in rng.permutation(len(entries)):
        config = entries[index].config
        if config.track == track:
            strata.setdefault((config.position_tag, config.rot_tag_level or 0), []).append(int(index))

    def staged(indices: list[int]) -> Iterator[Task]:
        return (task for index in indices if (task := stage(entries[index], f"{track}-{index:04}")))

    return _in_turn([staged(indices) for indices in strata.values()])


def _in_turn(sources: list[Iterator[T]]) -> Iterator[T]:
    """One from each in turn, and none before it is needed, because staging a task takes a simulation."""
    while sources:
        source = sources.pop(0)
        for item in islice(source, 1):
            sources.append(source)
            yield item
