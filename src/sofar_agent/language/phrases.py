"""The noun-phrase parser: from words such as "the left mug on the tray" to a `Referent`."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile

from sofar_agent.language import lexicon
from sofar_agent.language.lexicon import DETERMINER, PICTURE, RANKS, TABLE_CENTRE, THAT_IS
from sofar_agent.language.patterns import Cursor, Words, after, fits, meaning, splits
from sofar_agent.language.plurals import singular
from sofar_agent.language.referent import Referent
from sofar_agent.language.tokens import as_typed, written_words

MAX_WORDS = 40
"""A longer phrase is taken whole as a name."""

_STARTS_NAME = "the|a|an|object"
_THAT_IS = f"[{THAT_IS}]"
_ANYWHERE = f"{_THAT_IS} (on|in) ((the|this) (table|desk|floor|ground)|{PICTURE})"
_AFTER_NAME = {
    selector: f"{_THAT_IS} [farthest|furthest] (on|at|in|to) [the|my] ({wordings}) [side] [of {PICTURE}]"
    for selector, wordings in lexicon.SELECTORS.items()
}
_TO_ME = "[away] [to|from] [me|us|the camera]"
_AFTER_NAME["nearest"] += f"|{_THAT_IS} (nearest|closest) {_TO_ME}"
_AFTER_NAME["farthest"] += f"|{_THAT_IS} (farthest|furthest) {_TO_ME}"
COUNTED_FROM = {selector: f"from [the] ({words})" for selector, words in lexicon.SELECTORS.items()}
_NOT_SELECTED = "top hat|(front|back) door|back (scratcher|brush|pack)|(centre|center) punch|right angle"
"""Names whose first word chooses nothing."""
_ENDS_PART = "top|bottom|handle|cap|lid|blade|leg|knob|spout|rim|tip|seat|label"
"""After a name these mean a part of it, as in "mug handle"."""
_NOT_OWNERS = "baseball|spinning|tank|car"
_NAMED_AFTER = "rubik|chef|baker|painter|carpenter|kid|child|children|men|women"


def parse_referent(phrase: str) -> Referent:
    """Parse any phrase. Words that no rule claims are taken as the object's name."""
    words = written_words(phrase) or (phrase,)
    return _parse(words) if len(words) <= MAX_WORDS else named(words)


def plain_name(phrase: str) -> str:
    """A name that the user teaches, in the form in which it is stored and looked up."""
    return " ".join(phrase.lower().split()).removeprefix("the ")


def ranked(rank: str | None, selector: str) -> str:
    """The selector for a place in an order, such as "second tallest"."""
    return selector if rank in (None, "first") else f"{rank} {selector}"


def _parse(words: Words) -> Referent:
    """Parse a whole noun phrase, from its outermost words inward."""
    counted = after("(all|every|each|both) [of]", words) or words
    rest = after(DETERMINER, counted) or counted
    referent = _located(rest) or _part(rest) or _selected(rest) or _compound(rest) or named(rest)
    return referent if counted == words else replace(referent, plural=True)


def _located(words: Words) -> Referent | None:
    """Parse "the mug on the tray". The first relation is the object's, and any other is its reference's."""
    for name, rest in splits(words):
        if fits(f"{_THAT_IS} {TABLE_CENTRE}", rest):
            return replace(_parse(name), relation="centre")
    for name, rest in splits(words):
        if fits(_ANYWHERE, rest):
            return _parse(name)
    for name, rest in splits(words):
        if not _starts_with_selector(rest) and (place := _place(rest)):
            relation, references = place
            return replace(_parse(name), relation=relation, references=tuple(map(_parse, references)))
    return None


def _place(words: Words) -> tuple[str, list[Words]] | None:
    """The relation and the words of each reference in "between the jar and the box"."""
    cursor = Cursor(words)
    cursor.take(_THAT_IS)
    relation = cursor.choose(lexicon.RELATIONS)
    reference = cursor.rest
    if relation is None or len(reference) < 2 or not cursor.sees(_STARTS_NAME):
        return None
    if relation != "between":
        return relation, [reference]
    pairs = ([first, rest[1:]] for first, rest in splits(reference) if rest[0] == "and" and rest[1:])
    return relation, next(pairs, [reference, reference])  # "Between the mugs" names both at once.


def _starts_with_selector(words: Words) -> bool:
    """Whether "on the left" says which one is meant, as it does not in "on the left plate"."""
    cursor = Cursor(words)
    return bool(cursor.choose(_AFTER_NAME)) and (not cursor.rest or _place(cursor.rest) is not None)


def _part(words: Words) -> Referent | None:
    """Parse "the mug's handle" and "the handle of the mug"."""
    for before, rest in reversed(list(splits(words))):
        if rest[0] == "'s" and rest[1:] and not fits(_NAMED_AFTER, before[-1:]):
            part, owner = _parse(rest[1:]), _parse(before)
            return replace(part, name=f"{owner.name}'s {part.name}", owner=owner, owner_is_implied=False)
    for before, rest in splits(words):
        if rest[2:] and fits(f"of ({_STARTS_NAME})", rest[:2]):
            part, owner = _parse(before), _parse(rest[1:])
            if part.selector and part.kind == "one":  # "The tallest of the bottles" is no part of them.
                return replace(owner, selector=part.selector, plural=False)
            article = "the " if owner.id is None else ""
            name = f"{part.name} of {article}{owner.name}"
            return None if fits(PICTURE, rest[1:]) else replace(part, name=name, owner=owner)
    return None


def _selected(words: Words) -> Referent | None:
    """Parse "the left mug", "the mug on the left" and "the second mug from the left"."""
    for rank, selector, name in _selections(words):
        if selector is not None:
            selector = ranked(rank, selector)
            referent = _compound(name) or named(name or ("one",))
            owner = referent.owner and replace(referent.owner, selector=selector)
            return replace(referent, selector=selector, owner=owner)
    return None


def _selections(words: Words) -> Iterator[tuple[str | None, str | None, Words]]:
    """Each way to read the words as a rank, a selector and a name. One with no selector does not fit."""
    cursor = Cursor(words)
    rank = cursor.choose(RANKS)
    counted = cursor.rest
    if rank:
        for at in range(len(counted)):
            yield (
                rank,
                meaning(COUNTED_FROM, counted[at:]) or meaning(_AFTER_NAME, counted[at:]),
                counted[:at],
            )
    for name, rest in splits(words):
        rest = after(_THAT_IS, rest)
        if late_rank := meaning(RANKS, rest[:1]):
            yield late_rank, meaning(COUNTED_FROM, rest[1:]), name
    selector = None if cursor.sees(_NOT_SELECTED) else cursor.choose(lexicon.SELECTORS)
    is_superlative = cursor.behind.endswith(("most", "est"))
    cursor.take("of [the]")
    if cursor.rest or is_superlative:
        yield rank, selector, cursor.rest
    for name, rest in splits(words):
        yield None, meaning(_AFTER_NAME, rest), name


def _compound(words: Words) -> Referent | None:
    """Parse "the bottle cap" as a part of a bottle."""
    owner, part = (("table",), ("top",)) if words == ("tabletop",) else (words[:-1], words[-1:])
    if not owner or "of" in owner or fits(f"{_NOT_OWNERS}|'s", owner[-1:]):
        return None
    if not fits(_ENDS_PART, [singular(part[0])]) or set(owner) <= lexicon.ATTRIBUTES:
        return None
    return replace(named(part), name=as_typed(words), owner=named(owner), owner_is_implied=True)


def named(words: Words) -> Referent:
    """Take all the words as a name, such as "red cans of soup" or "object 3"."""
    name = as_typed(words)
    if numbered := re.fullmatch(r"object (\d{1,9})", name):
        return Referent(name, name, id=int(numbered[1]))
    head = words.index("of", 1) - 1 if "of" in words[1:-1] else len(words) - 1
    attributes = tuple(takewhile(lexicon.ATTRIBUTES.__contains__, words[:head]))
    noun = singular(words[head])
    kind = as_typed((*words[len(attributes) : head], noun, *words[head + 1 :]))
    return Referent(name, kind, attributes, plural=noun != words[head])
