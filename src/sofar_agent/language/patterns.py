"""Patterns over words, and a cursor that they advance through a sentence.

A pattern is words with `(a|b)` for a choice, `[a|b]` for an optional choice and `$` for the end.
Choices are tried in order, so the longer of two that start alike comes first.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import cache, wraps
from typing import Concatenate, ParamSpec, TypeVar

_SYNTAX = {"(": "(?:", "[": "(?:", ")": ")", "]": ")?", "|": "|", "$": "$"}

Words = tuple[str, ...]
Args = ParamSpec("Args")
Result = TypeVar("Result")


@cache
def compiled(pattern: str) -> re.Pattern[str]:
    """A regular expression over text in which a space follows every word."""
    pieces = re.findall(r"[()\[\]|$]|[^\s()\[\]|$]+", pattern)
    return re.compile("".join(_SYNTAX.get(piece) or re.escape(piece) + " " for piece in pieces))


def fits(pattern: str, words: Sequence[str]) -> bool:
    """Whether the pattern covers all the words. Commas are ignored."""
    return compiled(pattern).fullmatch("".join(f"{word} " for word in words if word != ",")) is not None


def meaning(meanings: Mapping[Result, str], words: Sequence[str]) -> Result | None:
    """The key of the first pattern that covers all the words."""
    return next((key for key, pattern in meanings.items() if fits(pattern, words)), None)


class Cursor:
    """A position in a sentence."""

    def __init__(self, words: Sequence[str]) -> None:
        self._text = "".join(f"{word} " for word in words)
        self.at = 0

    @property
    def rest(self) -> list[str]:
        return self._text[self.at :].split()

    @property
    def behind(self) -> str:
        """The word just read, or an empty string at the start."""
        return self._text[: self.at].rstrip().rpartition(" ")[2]

    def respell(self, spellings: dict[str, str], reach: int) -> None:
        """Replace words among the next `reach`."""
        rest = self.rest
        rest[:reach] = [spellings.get(word, word) for word in rest[:reach]]
        self._text = self._text[: self.at] + "".join(f"{word} " for word in rest)

    def peek(self, ahead: int = 0) -> str:
        """A coming word, or an empty string past the end."""
        words = self._text[self.at :].split(" ", ahead + 1)
        return words[ahead] if ahead < len(words) else ""

    def pop(self) -> str:
        word = self.peek()
        self.at += len(word) + 1 if word else 0
        return word

    def sees(self, pattern: str) -> bool:
        return compiled(pattern).match(self._text, self.at) is not None

    def take(self, pattern: str) -> str:
        """Step over the pattern and return its words, or return an empty string and stay."""
        match = compiled(pattern).match(self._text, self.at)
        if match is None:
            return ""
        self.at = match.end()
        return match.group().strip()

    def choose(self, meanings: dict[Result, str]) -> Result | None:
        """Take the first pattern that fits, and return its key."""
        return next((key for key, pattern in meanings.items() if self.take(pattern)), None)


def all_or_nothing(
    read: Callable[Concatenate[Cursor, Args], Result | None],
) -> Callable[Concatenate[Cursor, Args], Result | None]:
    """Put the cursor back when a reader finds nothing, so that a failed try drops no word."""

    @wraps(read)
    def attempt(cursor: Cursor, /, *args: Args.args, **kwargs: Args.kwargs) -> Result | None:
        start = cursor.at
        found = read(cursor, *args, **kwargs)
        if found is None:
            cursor.at = start
        return found

    return attempt
