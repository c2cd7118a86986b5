"""Drawing words from `wordings.yaml`, for training or from the held-out entries."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from string import Formatter

import numpy as np
from pydantic import RootModel

from sofar_agent.evals.draws import any_of
from sofar_agent.files import read_document

HELD_OUT_EVERY = 4


@cache
def wordings(held_out: bool) -> dict[str, list[str]]:
    lists = read_document(Path(__file__).with_name("wordings.yaml"), RootModel[dict[str, list[str]]]).root
    return {
        name: [text for n, text in enumerate(texts, 1) if (n % HELD_OUT_EVERY == 0) == held_out]
        for name, texts in lists.items()
    }


@dataclass(frozen=True)
class Speaker:
    rng: np.random.Generator
    held_out: bool

    def say(self, kind: str, **given: str) -> str:
        """One entry of a list, filled in."""
        return self.fill(any_of(wordings(self.held_out)[kind], self.rng), **given)

    def fill(self, text: str, **given: str) -> str:
        """Blanks are filled from `given`, or else from the lists that they name."""
        words = []
        for before, blank, _, _ in Formatter().parse(text):
            words.append(before)
            if blank:
                words.append(self.fill(given[blank], **given) if blank in given else self.say(blank, **given))
        return "".join(words)
