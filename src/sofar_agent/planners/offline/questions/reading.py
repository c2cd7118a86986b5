"""From a question's text to its query. What is not wholly understood is declined."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

from sofar_agent.errors import NotUnderstoodError
from sofar_agent.language.patterns import Words, fits, replaced, trimmed
from sofar_agent.language.templates import first_reading
from sofar_agent.planners.offline.context import MAX_CHARS, Context
from sofar_agent.planners.offline.questions.amount_rules import AMOUNT_RULES, AMOUNT_SLOTS
from sofar_agent.planners.offline.questions.choice_rules import CHOICE_RULES
from sofar_agent.planners.offline.questions.options import UNITS
from sofar_agent.planners.offline.questions.query import Query
from sofar_agent.planners.offline.questions.slots import SLOTS
from sofar_agent.planners.offline.questions.state_rules import STATE_RULES, STATE_SLOTS
from sofar_agent.planners.offline.questions.subjects import VIEWS, Named, read_one
from sofar_agent.planners.offline.questions.wordings import without_asides, wordings
from sofar_agent.spatial.words import SIDES

MAX_WORDS = 60
MAX_QUOTED_CHARS = 80

_RULES = [*AMOUNT_RULES, *CHOICE_RULES, *STATE_RULES]
_SLOTS = {**SLOTS, **AMOUNT_SLOTS, **STATE_SLOTS}


def decline(reason: str) -> NotUnderstoodError:
    return NotUnderstoodError(
        f"{reason[:1].upper()}{reason[1:]}. I can measure distance, size, count, order, relation, angle and "
        'what faces what, as in "How far is the mug from the bowl?" With a VLM, connected by --model, I take '
        "other questions too."
    )


def plain_words(text: str, context: Context) -> Words:
    """Tokenise a question or an option, with a comma for any stop in it."""
    if len(text) > MAX_CHARS:
        raise decline("it is too long")
    words = context.words(text)
    if len(words) > MAX_WORDS:
        raise decline("it is too long")
    return trimmed(tuple("," if word in ".?" else word for word in words))


def read_query(stem: str, context: Context) -> Query:
    """Read a question without its options. Raises NotUnderstoodError unless every word is read."""
    words = plain_words(stem, context)
    unit = next((word for word in words if word in UNITS), None)
    words, owner = _without_viewpoint(without_asides(words))
    for wording in chain(wordings(words), _about_focus(words, context)):
        query = first_reading(_RULES, _SLOTS, wording)
        if query is not None and (query := _seen_from(query, owner)) is not None:
            return replace(query, asked_unit=unit)
    said = " ".join(stem.split()).rstrip("?")
    raise decline(f'I did not understand "{said[:MAX_QUOTED_CHARS]}{"..." * (len(said) > MAX_QUOTED_CHARS)}"')


def _about_focus(words: Words, context: Context) -> Iterator[Words]:
    """Where "it" is no idle word, as it is in "how far is it to the mug", it is the object last spoken of."""
    if context.focus is not None and words.count("it") + words.count("its") == 1:
        name = f"object {context.focus}"
        yield from wordings(replaced(replaced(words, "it", name), "its", f"{name} 's"))


def _without_viewpoint(words: Words) -> tuple[Words, Named | None]:
    """Take out "from the car's point of view", and spell out the "it" that stands for the car."""
    for start in (at for at, word in enumerate(words) if word == "from"):
        for end in range(len(words), start + 2, -1):
            if name := _whose_view(words[start + 1 : end]):
                rest = replaced((*words[:start], *words[end:]), "it", " ".join(name))
                return replaced(rest, "its", " ".join((*name, "'s"))), read_one(name)
    return words, None


def _whose_view(words: Words) -> Words:
    for at in range(1, len(words)):
        if fits(f"the ({VIEWS}) of", words[:at]) and read_one(words[at:]):
            return words[at:]
        if fits(f"'s [own] ({VIEWS})", words[at:]) and read_one(words[:at]):
            return words[:at]
    return ()


def _seen_from(query: Query, owner: Named | None) -> Query | None:
    if owner is None:
        return query
    is_sided = query.kind == "relation" or query.settings.get("condition") in SIDES
    if not is_sided or [thing.name for thing in query.references] not in ([], ["viewer"], [owner.name]):
        return None
    return replace(query, references=[owner], settings={**query.settings, "own_side": True})
