"""Matching a whole run of words against templates.

A template is a pattern as in `patterns`, with slots such as `<a>` outside its brackets. Every word must be
taken by the pattern or by a slot, so nothing that was said is ever dropped. Commas count only in slots.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any, TypeVar

from sofar_agent.language.patterns import Cursor, Words, fits

T = TypeVar("T")
Slots = Mapping[str, Callable[[Words], Any]]
"""Each slot's reader, which gives None for words that do not fit."""
Rule = tuple[str, Callable[..., T | None]]
"""Templates with `;` between them, and what to make of the slots' values."""


def first_reading(rules: Sequence[Rule[T]], slots: Slots, words: Words) -> T | None:
    """What the first rule that fits makes of the words. A rule may give None to pass them on."""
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
    """Each way to fill the slots. `pieces` has a pattern before and after each slot's name."""
    if len(pieces) == 1:
        yield from [{}] * fits(pieces[0], words)
        return
    pattern, slot, *rest = pieces
    if not Cursor([word for word in words if word != ","]).sees(pattern):
        return
    # The longest first, so that no name starts with an optional word, or loses its end to the next slot.
    for start in reversed(range(len(words))):
        if words[start] == "," or not fits(pattern, words[:start]):
            continue
        for end in range(len(words), start, -1):
            if words[end - 1] != "," and (value := slots[slot](words[start:end])) is not None:
                yield from ({slot: value, **others} for others in _matches(rest, slots, words[end:]))
