"""The words that the scorer trains on, and which of them to ask of each object."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from sofar_agent.evals.datasets.vocabulary import FRAMES, load_vocabulary
from sofar_agent.perception.orientation.scorer.wording import plain
from sofar_agent.spatial.poses import Array
from sofar_agent.training.orientation.task import padded_answers

MAX_FRAMED_WORDS = 2
MAX_FRAMED_PHRASES = 1000
PARAPHRASED_SHARE, FRAMED_SHARE = 0.6, 0.25
IMPLIED_WEIGHT = 0.4
UNRELATED_SHARE = 0.15
NAMELESS_SHARE, OTHER_NAME_SHARE = 0.25, 0.4
MISNAMED_SHARE = 0.05
"""A name can mislead, so a clear shape must be able to overrule it."""


@dataclass(frozen=True, eq=False)
class _Labels:
    phrases: list[str]
    answers: Array
    """(len(phrases), MAX_EQUIVALENTS, 3)."""
    odds: Array
    """Cumulative."""
    not_lacking: set[str]


class Texts:
    """Every text has an index into `all`, which starts with `phrases` and `names`."""

    def __init__(self, labels: Sequence[dict[str, Array]], names: Sequence[str | None]) -> None:
        self._words = words = load_vocabulary()
        self._not_lacking = cache(words.not_lacking)
        self._labels = [self._completed(directions) for directions in labels]
        self._names = [plain(name) if name else None for name in names]
        # Drawing absent parts as often as they are present elsewhere keeps rare parts from seeming absent.
        self._common = [phrase for item in self._labels for phrase in item.phrases] or words.unrelated
        self._distinct = sorted(set(self._common))
        said = [text for phrase in self._distinct for text in words.paraphrases.get(phrase, ())]
        self.phrases = sorted({*self._distinct, *said, *words.unrelated})
        own = {name for name in self._names if name}
        self.names = sorted(own.union(*(words.names.get(name, ()) for name in own)) or {"object"})
        short = [phrase for phrase in self._distinct if len(phrase.split()) <= MAX_FRAMED_WORDS]
        short += [text for text in said if " " not in text]
        self._framed = set(short[:MAX_FRAMED_PHRASES])
        framed = [frame.format(phrase) for phrase in sorted(self._framed) for frame in FRAMES]
        self.all = [*self.phrases, *self.names, *framed]
        self._index = {text: index for index, text in enumerate(self.all)}

    def _completed(self, directions: dict[str, Array]) -> _Labels:
        given = {plain(phrase): vectors for phrase, vectors in directions.items()}
        implied = self._words.implied(given)
        phrases = [*given, *implied]
        weights = np.cumsum([1.0] * len(given) + [IMPLIED_WEIGHT] * len(implied))
        answers = np.array([padded_answers(vectors) for vectors in (given | implied).values()])
        return _Labels(phrases, answers, weights / weights.max(initial=1), self._not_lacking(tuple(phrases)))

    def present(self, item: int, rng: np.random.Generator) -> tuple[int, Array] | None:
        """A phrase that the object has, with its answers."""
        labels = self._labels[item]
        if not labels.phrases:
            return None
        choice = int(labels.odds.searchsorted(rng.random()))
        return self._dressed(self._reworded(labels.phrases[choice], rng), rng), labels.answers[choice]

    def absent(self, item: int, rng: np.random.Generator) -> int:
        for _ in range(0 if rng.random() < UNRELATED_SHARE else 10):
            phrase = _any(self._common if rng.random() < 0.7 else self._distinct, rng)
            text = self._reworded(phrase, rng)
            if self._labels[item].not_lacking.isdisjoint((phrase, text)):
                return self._dressed(text, rng)
        return self._index[_any(self._words.unrelated, rng)]

    def name(self, item: int, rng: np.random.Generator) -> tuple[int, int]:
        """What the object is called, and what the network is told; -1 for nothing."""
        name = self._names[item]
        if name is None:
            return -1, -1
        if name in self._words.names and rng.random() < OTHER_NAME_SHARE:
            name = _any(self._words.names[name], rng)
        told = _any(self.names, rng) if rng.random() < MISNAMED_SHARE else name
        return self._index[name], -1 if rng.random() < NAMELESS_SHARE else self._index[told]

    def _reworded(self, phrase: str, rng: np.random.Generator) -> str:
        others = self._words.paraphrases.get(phrase)
        return _any(others, rng) if others and rng.random() < PARAPHRASED_SHARE else phrase

    def _dressed(self, text: str, rng: np.random.Generator) -> int:
        """The index of a text, sometimes inside one of `FRAMES`."""
        framed = text in self._framed and rng.random() < FRAMED_SHARE
        return self._index[_any(FRAMES, rng).format(text) if framed else text]


def _any(options: Sequence[str], rng: np.random.Generator) -> str:
    return options[int(rng.random() * len(options))]
