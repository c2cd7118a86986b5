"""The noun-phrase parser: from words such as "the left mug on the tray" to a `Referent`."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile

from sofar_agent.language import lexicon
from sofar_agent.language.patterns import Cursor, Words, fits, meaning
from sofar_agent.language.plurals import singular
from sofar_agent.language.referent import Referent
from sofar_agent.spatial.selectors import ORDINALS

MAX_WORDS = 40
"""A longer phrase is taken whole as a name."""

_ARTICLE = "the|a|an|my|this|that"
_STARTS_NAME = "the|a|an|object"
_THAT_IS = "[(that|which) (is|are)]"
_PICTURE = "(the|this) (picture|photo|image|frame|scene|room)"
_ANYWHERE = f"{_THAT_IS} (on|in) ((the|this) (table|desk|floor|ground)|{_PICTURE})"
_CENTRAL = f"{_THAT_IS} (in|at) the (middle|centre|center) of the (table|desk)"
_RANKS = {
    rank: f"{rank}|{number}{ {1: 'st', 2: 'nd', 3: 'rd'}.get(number, 'th') }"
    for number, rank in enumerate(ORDINALS, 1)
}
_AFTER_NAME = {
    selector: f"{_THAT_IS} [farthest|furthest] (on|at|in|to) [the|my] ({wordings}) [side] [of {_PICTURE}]"
    for selector, wordings in lexicon.SELECTORS.items()
}
_TO_ME = "[away] [to|from] [me|us|the camera]"
_AFTER_NAME["nearest"] += f"|{_THAT_IS} (nearest|closest) {_TO_ME}"
_AFTER_NAME["farthest"] += f"|{_THAT_IS} (farthest|furthest) {_TO_ME}"
_COUNTED_FROM = {selector: f"(from|on) [the] ({words})" for selector, words in lexicon.SELECTORS.items()}
_NOT_SELECTED = "top hat|(front|back) door|back (scratcher|brush|pack)|(centre|center) punch|right angle"
"""Names whose first word chooses nothing."""
_ENDS_PART = "top|bottom|handle|cap|lid|blade|leg|knob|spout|rim|tip|seat|label"
"""After a name these mean a part of it, as in "mug handle"."""
_NOT_OWNERS = "baseball|spinning|tank|car"
_NAMED_AFTER = "rubik|chef|baker|painter|carpenter|kid|child|children|men|women"


def parse_referent(phrase: str) -> Referent:
    """Parse any phrase. Words that no rule claims are taken as the object's name."""
    text = phrase.lower().replace("’", "'").replace("_", " ").strip(" .,!?\"'")
    text = re.sub(r"\b(left|right|top|bottom|front)-", r"\1 ", text)
    text = re.sub(r"(?<=\w)'s(?= )|(?<=s)'(?= )", " 's", text)
    words = tuple(text.split()) or (phrase,)
    return _parse(words) if len(words) <= MAX_WORDS else _named(words)


def plain_name(phrase: str) -> str:
    """A name that the user teaches, in the form in which it is stored and looked up."""
    return " ".join(phrase.lower().split()).removeprefix("the ")


def _parse(words: Words) -> Referent:
    """Parse a whole noun phrase, from its outermost words inward."""
    counted = _after("(all|every|each|both) [of]", words)
    rest = _after(_ARTICLE, counted)
    referent = _located(rest) or _part(rest) or _selected(rest) or _compound(rest) or _named(rest)
    return referent if counted == words else replace(referent, plural=True)


def _located(words: Words) -> Referent | None:
    """Parse "the mug on the tray". The first relation is the object's, and any other is its reference's."""
    for name, rest in _splits(words):
        if fits(_CENTRAL, rest):
            return replace(_parse(name), relation="centre")
    for name, rest in _splits(words):
        if fits(_ANYWHERE, rest):
            return _parse(name)
    for name, rest in _splits(words):
        if not _starts_with_selector(rest) and (place := _place(rest)):
            relation, references = place
            return replace(_parse(name), relation=relation, references=tuple(map(_parse, references)))
    return None


def _place(words: Words) -> tuple[str, list[Words]] | None:
    """The relation and the words of each reference in "between the jar and the box"."""
    cursor = Cursor(words)
    cursor.take(_THAT_IS)
    relation = cursor.choose(lexicon.RELATIONS)
    reference = tuple(cursor.rest)
    if relation is None or len(reference) < 2 or not cursor.sees(_STARTS_NAME):
        return None
    if relation != "between":
        return relation, [reference]
    pairs = ([first, rest[1:]] for first, rest in _splits(reference) if rest[0] == "and" and rest[1:])
    return relation, next(pairs, [reference, reference])  # "Between the mugs" names both at once.


def _starts_with_selector(words: Words) -> bool:
    """Whether "on the left" says which one is meant, as it does not in "on the left plate"."""
    cursor = Cursor(words)
    return bool(cursor.choose(_AFTER_NAME)) and (not cursor.rest or _place(tuple(cursor.rest)) is not None)


def _part(words: Words) -> Referent | None:
    """Parse "the mug's handle" and "the handle of the mug"."""
    for before, rest in reversed(list(_splits(words))):
        if rest[0] == "'s" and rest[1:] and not fits(_NAMED_AFTER, before[-1:]):
            part, owner = _parse(rest[1:]), _parse(before)
            return replace(part, name=f"{owner.name}'s {part.name}", owner=owner, owner_is_implied=False)
    for before, rest in _splits(words):
        if rest[2:] and fits(f"of ({_STARTS_NAME})", rest[:2]):
            part, owner = _parse(before), _parse(rest[1:])
            if part.selector and part.kind == "one":  # "The tallest of the bottles" is no part of them.
                return replace(owner, selector=part.selector, plural=False)
            article = "the " if owner.id is None else ""
            name = f"{part.name} of {article}{owner.name}"
            return None if _ends_with_selector(words) else replace(part, name=name, owner=owner)
    return None


def _ends_with_selector(words: Words) -> bool:
    """For "the can in the middle of the picture", whose last words name no owner."""
    return fits(f"of {_PICTURE}", words[-3:])


def _selected(words: Words) -> Referent | None:
    """Parse "the left mug", "the mug on the left" and "the second mug from the left"."""
    for rank, selector, name in _selections(words):
        if selector is not None:
            selector = selector if rank in (None, "first") else f"{rank} {selector}"
            referent = _compound(name) or _named(name or ("one",))
            owner = referent.owner and replace(referent.owner, selector=selector)
            return replace(referent, selector=selector, owner=owner)
    return None


def _selections(words: Words) -> Iterator[tuple[str | None, str | None, Words]]:
    """Each way to read the words as a rank, a selector and a name. One with no selector does not fit."""
    cursor = Cursor(words)
    rank = cursor.choose(_RANKS)
    ranked = tuple(cursor.rest)
    if rank:
        for at in range(len(ranked)):
            yield rank, meaning(_COUNTED_FROM, ranked[at:]), ranked[:at]
    for name, rest in _splits(words):
        rest = _after(_THAT_IS, rest)
        if late_rank := meaning(_RANKS, rest[:1]):
            yield late_rank, meaning(_COUNTED_FROM, rest[1:]), name
    selector = None if cursor.sees(_NOT_SELECTED) else cursor.choose(lexicon.SELECTORS)
    is_superlative = cursor.behind.endswith(("most", "est"))
    cursor.take("of [the]")
    if cursor.rest or is_superlative:
        yield rank, selector, tuple(cursor.rest)
    for name, rest in _splits(words):
        yield None, meaning(_AFTER_NAME, rest), name


def _compound(words: Words) -> Referent | None:
    """Parse "the bottle cap" as a part of a bottle."""
    owner, part = (("table",), ("top",)) if words == ("tabletop",) else (words[:-1], words[-1:])
    if not owner or "of" in owner or fits(f"{_NOT_OWNERS}|'s", owner[-1:]):
        return None
    if not fits(_ENDS_PART, [singular(part[0])]) or set(owner) <= lexicon.ATTRIBUTES:
        return None
    return replace(_named(part), name=_written(words), owner=_named(owner), owner_is_implied=True)


def _named(words: Words) -> Referent:
    """Take all the words as a name, such as "red cans of soup" or "object 3"."""
    name = _written(words)
    if numbered := re.fullmatch(r"object (\d{1,9})", name):
        return Referent(name, name, id=int(numbered[1]))
    head = words.index("of", 1) - 1 if "of" in words[1:-1] else len(words) - 1
    attributes = tuple(takewhile(lexicon.ATTRIBUTES.__contains__, words[:head]))
    noun = singular(words[head])
    kind = _written((*words[len(attributes) : head], noun, *words[head + 1 :]))
    return Referent(name, kind, attributes, plural=noun != words[head])


def _splits(words: Words) -> Iterator[tuple[Words, Words]]:
    """Each way to cut the words in two, from the shortest first half."""
    return ((words[:at], words[at:]) for at in range(1, len(words)))


def _after(pattern: str, words: Words) -> Words:
    """The words without an opening that fits the pattern, unless it is all of them."""
    cursor = Cursor(words)
    cursor.take(pattern)
    return tuple(cursor.rest) or words


def _written(words: Words) -> str:
    return " ".join(words).replace(" 's", "'s")
