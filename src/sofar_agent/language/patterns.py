"""Patterns over words, and a cursor that they advance through a sentence.

A pattern is words with `(a|b)` for a choice, `[a|b]` for an optional choice and `$` for the end.
Choices are tried in order, so the longer of two that start alike comes first.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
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
    return compiled(pattern).fullmatch(_spaced(word for word in words if word != ",")) is not None


def meaning(meanings: Mapping[Result, str], words: Sequence[str]) -> Result | None:
    """The key of the first pattern that covers all the words."""
    return next((key for key, pattern in meanings.items() if fits(pattern, words)), None)


def after(pattern: str, words: Words) -> Words:
    """The words without an opening that fits the pattern."""
    cursor = Cursor(words)
    cursor.take(pattern)
    return cursor.rest


def splits(words: Words) -> Iterator[tuple[Words, Words]]:
    """Each way to cut the words in two, from the shortest first half."""
    return ((words[:at], words[at:]) for at in range(1, len(words)))


def trimmed(words: Words) -> Words:
    """The words without commas at either end."""
    return tuple(" ".join(words).strip(", ").split())


def replaced(words: Words, pattern: str, plain: str) -> Words:
    """Replace each run of words that fits. `plain` may use the `{first}` and `{last}` word of the run."""

    def swap(found: re.Match[str]) -> str:
        run = found.group().split()
        return plain.replace("{first}", run[0]).replace("{last}", run[-1]) + " "

    return trimmed(tuple(re.sub(rf"(?<!\S)(?:{compiled(pattern).pattern})", swap, _spaced(words)).split()))


def _spaced(words: Iterable[str]) -> str:
    return "".join(f"{word} " for word in words)


class Cursor:
    """A position in a sentence."""

    def __init__(self, words: Sequence[str]) -> None:
        self._text = _spaced(words)
        self.at = 0

    @property
    def rest(self) -> Words:
        return tuple(self._text[self.at :].split())

    @property
    def behind(self) -> str:
        """The word just read, or an empty string at the start."""
        return self._text[: self.at].rstrip().rpartition(" ")[2]

    def respell(self, spellings: dict[str, str], reach: int) -> None:
        """Replace words among the next `reach`."""
        respelt = [spellings.get(word, word) for word in self.rest[:reach]]
        self._text = self._text[: self.at] + _spaced([*respelt, *self.rest[reach:]])

    def peek(self, ahead: int = 0) -> str:
        """A coming word, or an empty string past the end."""
        words = self._text[self.at :].split(" ", ahead + 1)
        return words[ahead] if ahead < len(words) else ""

    def pop(self) -> str:
        word = self.peek()
        self.at += len(word) + 1 if word else 0
        return word

    def skip(self, count: int) -> None:
        self.at += len(_spaced(self.rest[:count]))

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


def read_whole(read: Callable[[Cursor], Result | None], words: Words) -> Result | None:
    """What a reader makes of the words, if it takes every one of them."""
    cursor = Cursor(words)
    found = read(cursor)
    return None if cursor.peek() else found
