"""A sentence as plain words with one space between them, and the names in it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

from sofar_agent.errors import NotUnderstoodError
from sofar_agent.language.patterns import Cursor
from sofar_agent.planners.offline.commands.joints import read_joint
from sofar_agent.planners.offline.commands.names import IT, read_name
from sofar_agent.planners.offline.commands.refusals import refusal
from sofar_agent.planners.offline.commands.tokens import tokenise


@dataclass(frozen=True)
class Context:
    focus: int | None = None
    """The object that "it" means."""
    heading: str | None = None
    """The way in which that one was last sent."""
    names: Mapping[str, int] = field(default_factory=dict)
    focus_name: str | None = None

    @property
    def it(self) -> str:
        if self.focus is None:
            raise refusal('it cannot tell which object "it" is, so name the object')
        return f"object {self.focus}"


def plain(text: str) -> str:
    return " ".join(tokenise(text))


def bare(words: str) -> str:
    """Without greetings and ways of asking before it, or punctuation after."""
    cursor = Cursor(words.split())
    read_joint(cursor, 0, False)
    return re.sub(r"( (now|[.,?]))+$", "", " ".join(cursor.rest))


def typed(words: str) -> str:
    return words.replace(" 's", "'s")


def with_names(words: str, names: Mapping[str, int]) -> str:
    """Each name that the user taught, as its object's number."""
    for name in sorted(names, key=len, reverse=True):
        words = re.sub(rf"(?<!\S)(the )?{re.escape(plain(name))}(?!\S)", f"object {names[name]}", words)
    return words


def name_of(words: str | None, context: Context) -> str | None:
    """The one object that the words name, if they do just that. No words mean "it"."""
    name = _read(words or "it")
    return context.it if name == IT else name


def noun_of(words: str) -> str | None:
    """The same, for words that must not be a pronoun."""
    name = _read(words)
    return None if name == IT else name


def _read(words: str) -> str | None:
    cursor = Cursor(words.split())
    try:
        name = read_name(cursor)
    except NotUnderstoodError:  # It names several.
        return None
    return None if cursor.rest else name
