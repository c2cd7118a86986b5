"""Reducing what a person typed to the words that bear on a direction."""

import re
from collections.abc import Container

from sofar_agent.errors import InputError

MAX_TEXT_CHARACTERS = 300

_ARTICLES = re.compile(r"^(?:(?:the|its|an?|this|that|my) )+(?=\S)")
_AFTER_THE_HEAD = re.compile(r" (?:of|with|for|on|in|that|which) ")
_OF_THE_OWNER = re.compile(r"(.+) (?:of|on) (?:the|this|that|my|an?) (.+)")
_ANY_OBJECT = ("object", "item", "thing")


def plain(text: str) -> str:
    if len(text) > MAX_TEXT_CHARACTERS:
        raise InputError(
            f"A phrase or name may have {MAX_TEXT_CHARACTERS} characters, not {len(text)}. Shorten it."
        )
    words = " ".join(text.lower().replace("_", " ").replace("’", "'").split()).strip(" .?!")
    if not words:
        raise InputError('A phrase is empty. Name a direction, a part or a use, such as "top" or "handle".')
    return _ARTICLES.sub("", words)


def known_name(text: str, names: Container[str]) -> str:
    """The longest of `names` that a noun phrase ends in: a "blue oat milk carton" is a "milk carton".

    With none, the phrase itself.
    """
    name = plain(text)
    if name in names:
        return name
    words = _AFTER_THE_HEAD.split(name)[0].split()
    for start in range(len(words)):
        ending = " ".join(words[start:])
        for form in (ending, ending.removesuffix("s")):
            if form in names:
                return form
    return name


def bare_phrase(text: str, name: str | None, phrases: Container[str], names: Container[str]) -> str:
    """A phrase without its owner: "the mug's handle" and "handle of the mug" are "handle"."""
    phrase = plain(text)

    def is_owner(words: str) -> bool:
        return words == name or words in _ANY_OBJECT or known_name(words, names) in names

    if phrase in phrases:
        return phrase
    if "'s " in phrase:
        return phrase.split("'s ", 1)[1]
    if (match := _OF_THE_OWNER.fullmatch(phrase)) and is_owner(match[2]) and match[2] not in phrases:
        return match[1]
    for space in re.finditer(" ", phrase):
        owner, rest = phrase[: space.start()], phrase[space.end() :]
        if rest in phrases and owner not in phrases and is_owner(owner):
            return rest
    return phrase
