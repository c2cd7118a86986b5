"""Seeded draws. Task lists depend on exactly how these use the generator, so that must never change."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import TypeVar

import numpy as np

T = TypeVar("T")


def new_seed(rng: np.random.Generator) -> int:
    return int(rng.integers(2**31))


def any_of(options: Sequence[T], rng: np.random.Generator) -> T:
    return options[int(rng.integers(len(options)))]


def shuffled(items: Sequence[T], rng: np.random.Generator) -> list[T]:
    return [items[index] for index in rng.permutation(len(items))]


def in_turn(sources: list[Iterator[T]]) -> Iterator[T]:
    """Take one from each source in turn, and none before it is needed."""
    while sources:
        source = sources.pop(0)
        for item in islice(source, 1):
            sources.append(source)
            yield item
