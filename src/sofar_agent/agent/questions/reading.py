"""From a question's text to its query. What is not wholly understood is declined."""

import re
from collections.abc import Iterator
from dataclasses import replace

from sofar_agent.agent.grammar.cursor import compiled
from sofar_agent.agent.grammar.tokens import tokenise
from sofar_agent.agent.questions.amount_rules import AMOUNT_RULES, AMOUNT_SLOTS
from sofar_agent.agent.questions.choice_rules import CHOICE_RULES
from sofar_agent.agent.questions.options import UNITS
from sofar_agent.agent.questions.phrases import POINTS, SLOTS
from sofar_agent.agent.questions.query import Query
from sofar_agent.agent.questions.subjects import VIEWS, Named, read_one
from sofar_agent.agent.questions.templates import Words, first_reading, fits
from sofar_agent.errors import NotUnderstoodError

MAX_WORDS = 60
MAX_QUOTED_CHARS = 80
_UNIT = f"({'|'.join(UNITS)})"
_GREETING = "(hey|hi|hello|ok|so|and|now|well|also|then|quick question|question|robot|sofar|,)"
_LEAD_IN = """
    [(can|could|would|will) you] (tell (me|us)|let me know|say|check|work out|figure out|find out|calculate
    |compute|determine)|do you know|any idea|i (wonder|was wondering|am wondering)
    |i (want to|need to|would like to) know|(can|could|would|will) you
"""
_PICTURE = "(the|this|that|my|your) (picture|image|photo|photograph|scene|frame|view|shot)"
_ASIDES = f"""
    [shown|visible|seen] (in|within) {_PICTURE}|in total|altogether|in all|approximately|roughly|approximate
    |exactly|currently|at the moment|actually|do you (think|reckon)|would you say|more or less
    |(from|in) (your|our|the (camera|viewer|observer) 's) ({VIEWS})|from the ({VIEWS}) of the (camera|viewer)
    |[as] (seen|viewed) from (above|the (camera|viewer))
    |(answer|reply|respond) with (the|a|one) [option 's|single|correct|right] letter [only]
    |(choose|pick|select) one|(options|choices) , $
"""
_REPLACEMENTS = {
    "(what 's|whats)": "what is",
    "(where 's|wheres)": "where is",
    "how 's": "how is",
    "about how": "how",
    "(bottom|top) most": "{first}most",
}
_VERBS = {"point": "pointing", "face": "facing", "aim": "aiming", "look": "looking"}


def decline(reason: str) -> NotUnderstoodError:
    return NotUnderstoodError(
        f"The offline planner cannot answer this: {reason}. It measures distance, size, count, order, relation, "
        'angle and what faces what, as in "How far is the mug from the bowl?" Connect a VLM with --model for '
        "other questions."
    )


def plain_words(text: str) -> Words:
    """Lower-case words, with a comma for any stop between them."""
    try:
        words = ["," if word in ".?" else word for word in tokenise(text)]
    except NotUnderstoodError:
        raise decline("it is too long") from None
    return _trimmed(tuple(words))


def read_question(stem: str) -> Query:
    words = plain_words(stem)
    if len(words) > MAX_WORDS:
        raise decline("it is too long")
    for pattern, plain in _REPLACEMENTS.items():
        words = _replaced(words, pattern, plain)
    unit = next((word for word in words if word in UNITS), None)
    words = _replaced(_replaced(words, _ASIDES), f"[measured] in {_UNIT}")
    words = _replaced(words, "how many (mm|cm|m|inch|feet) (away|apart)", "how far")
    words = _replaced(words, "how many (mm|cm|m|inch|feet) (tall|high|long|wide|deep|thick)", "how {last}")
    words = _replaced(words, "how many (mm|cm|m|inch|feet) (are [there]|is it) between", "how far between")
    words = _replaced(words, "how many (mm|cm|m|inch|feet)", "how far")
    words, owner = _without_viewpoint(_trimmed(words))
    for wording in _wordings(words):
        query = first_reading([*AMOUNT_RULES, *CHOICE_RULES], {**SLOTS, **AMOUNT_SLOTS}, wording)
        if query is not None and (query := _seen_from(query, owner)) is not None:
            return replace(query, asked_unit=unit)
    said = " ".join(stem.split())
    raise decline(
        f'it did not understand "{said[:MAX_QUOTED_CHARS]}{"..." * (len(said) > MAX_QUOTED_CHARS)}"'
    )


def _replaced(words: Words, pattern: str, plain: str = "") -> Words:
    def swap(found: re.Match[str]) -> str:
        first, last = found.group().split()[0], found.group().split()[-1]
        return plain.format(first=first, last=last) + " "

    text = "".join(f"{word} " for word in words)
    return tuple(re.sub(rf"(?<!\S)(?:{compiled(pattern).pattern})", swap, text).split())


def _trimmed(words: Words) -> Words:
    return tuple(" ".join(words).strip(", ").split())


def _without_viewpoint(words: Words) -> tuple[Words, Named | None]:
    """Take out "from the car's point of view", and spell out the "it" that stands for the car."""
    for start in (at for at, word in enumerate(words) if word == "from"):
        for end in range(len(words), start + 2, -1):
            span = words[start + 1 : end]
            for at in range(1, len(span)):
                is_first, is_last = (
                    fits(f"the ({VIEWS}) of", span[:at]),
                    fits(f"'s [own] ({VIEWS})", span[at:]),
                )
                name = span[at:] if is_first else span[:at] if is_last else ()
                if name and (owner := read_one(name)):
                    rest = _replaced((*words[:start], *words[end:]), "it", " ".join(name))
                    return _trimmed(_replaced(rest, "its", " ".join((*name, "'s")))), owner
    return words, None


def _seen_from(query: Query, owner: Named | None) -> Query | None:
    if owner is None:
        return query
    is_sided = query.kind == "relation" or query.settings.get("condition") in (
        "left",
        "right",
        "front",
        "behind",
    )
    if not is_sided or [thing.name for thing in query.references] not in ([], ["viewer"], [owner.name]):
        return None
    return replace(query, references=[owner], settings={**query.settings, "own_side": True})


def _wordings(words: Words) -> Iterator[Words]:
    """The words as they stand, and then in the order of a direct question."""
    while len(words) > 1 and fits(_GREETING, words[:1]) | fits(_GREETING, words[:2]):
        words = words[2:] if words[0] == "quick" else words[1:]
    words = words[:-1] if words[-1:] == ("now",) else words
    yield words
    if len(words) > 3 and fits("on the (table|desk)", words[-3:]):
        yield from _wordings(_trimmed(words[:-3]))
    for at in range(3, len(words) - 3):
        if fits("on the (table|desk) (is|are)", words[at - 1 : at + 3]):
            yield (*words[: at - 1], *words[at + 2 :])
    if words[:1] in (("does",), ("do",)) or words[:2] == ("how", "many"):
        for at in (at for at, word in enumerate(words) if word in _VERBS):
            verb = _VERBS[words[at]]
            yield (
                (*words[:at], "are", verb, *words[at + 1 :])
                if words[0] == "how"
                else ("is", *words[1:at], verb, *words[at + 1 :])
            )
    lead = max((at for at in range(len(words)) if fits(_LEAD_IN, words[:at])), default=0)
    if lead or words[:1] in (("measure",), ("count",), ("estimate",)):
        yield from _direct(_trimmed(words[lead or 1 :]))


def _direct(words: Words) -> Iterator[Words]:
    """ "How tall the mug is" and "whether the mug is upright", with the verb where a question has it."""
    is_yes_or_no = words[:1] in (("if",), ("whether",))
    words = words[is_yes_or_no:]
    if not is_yes_or_no:
        yield from _wordings(words)
    for at, word in enumerate(words):
        if word in ("is", "are") or fits(POINTS, (word,)):
            kept = (
                () if word in ("is", "are") else (_VERBS[word.removesuffix("s")],) if word != "," else (word,)
            )
            for to in [0] if is_yes_or_no else range(1, at):
                yield (*words[:to], "is" if kept else word, *words[to:at], *kept, *words[at + 1 :])
