"""Model-written wording for the generators' labels: other ways to say them, and what they imply."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from pydantic import BaseModel

from sofar_agent.files import read_document
from sofar_agent.perception.orientation.scorer.wording import plain
from sofar_agent.spatial.poses import Array

HOLD_BACK_EVERY = 6
"""Every sixth paraphrase of a list is never trained on, so that evaluation has wording that is new."""
FRAMES = (
    *("{} side", "{} end", "{} direction", "{} part", "direction of the {}", "towards the {}"),
    *("where the {} is", "side with the {}", "end with the {}", "way the {} points"),
    *("{} area", "part with the {}", "side that has the {}", "pointing to the {}"),
)
"""Wrappings that change no meaning. They are trained on but not stored."""


class _File(BaseModel, extra="forbid"):
    paraphrases: dict[str, str]
    implies: dict[str, str]
    kin: list[str]
    unrelated: str
    names: dict[str, str]


@dataclass(frozen=True)
class Vocabulary:
    paraphrases: dict[str, list[str]]
    held_back: dict[str, list[str]]
    implies: dict[str, list[str]]
    kin: list[set[str]]
    """Phrases so close that an object with one cannot be said to lack another."""
    unrelated: list[str]
    """Phrases that name no direction that shape tells."""
    names: dict[str, list[str]]
    """An object's name to others for the same shape."""

    def implied(self, directions: Mapping[str, Array]) -> dict[str, Array]:
        """Further labels. Where two labels imply the same phrase, the earlier rule wins."""
        found: dict[str, Array] = {}
        for phrase, others in self.implies.items():
            if phrase in directions:
                found = {other: directions[phrase] for other in others if other not in directions} | found
        return found

    def not_lacking(self, phrases: Collection[str]) -> set[str]:
        """Everything that cannot be called absent from an object with these labels."""
        kin = (group for group in self.kin if not group.isdisjoint(phrases))
        return set(phrases).union(*kin, *(self.paraphrases.get(phrase, ()) for phrase in phrases))


@cache
def load_vocabulary() -> Vocabulary:
    file = read_document(Path(__file__).with_name("vocabulary.yaml"), _File)
    lists = {phrase: _split(text) for phrase, text in file.paraphrases.items()}
    trained = {
        phrase: [text for place, text in enumerate(texts, 1) if place % HOLD_BACK_EVERY]
        for phrase, texts in lists.items()
    }
    implies = {phrase: _split(text) for phrase, text in file.implies.items()}
    seen = set(lists).union(*trained.values(), *implies.values())
    seen |= {frame.format(phrase) for phrase in seen for frame in FRAMES}
    return Vocabulary(
        trained,
        {phrase: [text for text in texts if text not in seen] for phrase, texts in lists.items()},
        implies,
        [set(_split(text)) for text in file.kin],
        _split(file.unrelated),
        {name: _split(text) for name, text in file.names.items()},
    )


def _split(text: str) -> list[str]:
    return [plain(part) for part in text.split(",")]
