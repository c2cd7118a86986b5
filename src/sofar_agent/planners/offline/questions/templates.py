"""Matching a whole run of words against templates.

A template is a pattern as in `grammar.cursor`, with slots such as `<a>` outside its brackets. Every word must
be taken by the pattern or by a slot, so nothing that was said is ever dropped. Commas count only in slots.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any, TypeVar

from sofar_agent.language.patterns import compiled

T = TypeVar("T")
Words = tuple[str, ...]
Slots = Mapping[str, Callable[[Words], Any]]
"""Each slot's reader, which gives None for words that do not fit."""
Rule = tuple[str, Callable[..., T | None]]
"""Templates with `;` between them, and what to make of the slots' values."""


def fits(pattern: str, words: Sequence[str]) -> bool:
    return compiled(pattern).fullmatch("".join(f"{word} " for word in words if word != ",")) is not None


def meaning(meanings: Mapping[T, str], words: Sequence[str]) -> T | None:
    """The key of the first pattern that fits."""
    return next((key for key, pattern in meanings.items() if fits(pattern, words)), None)


def first_reading(rules: Sequence[Rule[T]], slots: Slots, words: Words) -> T | None:
    for templates, make in rules:
        for pieces in _pieces(templates):
            for values in _matches(pieces, slots, words):
                if (made := make(**values)) is not None:
                    return made
    return None


@cache
def _pieces(templates: str) -> list[list[str]]:
    return [re.split(r"<(\w+)>", template) for template in templates.split(";")]


def _matches(pieces: Sequence[str], slots: Slots, words: Words) -> Iterator[dict[str, Any]]:
    """`pieces` alternates between patterns and slot names, and starts and ends with a pattern."""
    if len(pieces) == 1:
        yield from [{}] * fits(pieces[0], words)
        return
    pattern, slot, *rest = pieces
    # The longest first, so that no name starts with an optional word, or loses its end to the next slot.
    for start in reversed(range(len(words))):
        if words[start] == "," or not fits(pattern, words[:start]):
            continue
        for end in range(len(words), start, -1):
            if words[end - 1] != "," and (value := slots[slot](words[start:end])) is not None:
                yield from ({slot: value, **others} for others in _matches(rest, slots, words[end:]))
