"""Names that leave the kind or the choice to the robot: "the red one", "any can", "the two cups"."""

from sofar_agent.language import lexicon
from sofar_agent.language.patterns import Cursor, Words
from sofar_agent.language.plurals import singular

_QUALITIES = "|".join(sorted(lexicon.ATTRIBUTES))


def with_choices_made(words: Words) -> Words:
    """The words, with each such name as one that picks out a single object."""
    cursor, plain = Cursor(words), list[str]()
    while cursor.peek():
        if quality := cursor.take(f"(the|that|this) ({_QUALITIES}) one"):
            plain += [*quality.split()[:2], "thing"]
        elif kind := _kind_after("between the [two|2]", cursor, is_plural=True):
            plain += ["between", "the", "left", *kind, "and", "the", "right", *kind]
        elif kind := _kind_after("[any|just] one of the|any of the", cursor, is_plural=True) or _kind_after(
            "any", cursor, is_plural=False
        ):
            plain += ["the", "nearest", *kind]
        else:
            plain.append(cursor.pop())
    return tuple(plain)


def _kind_after(opening: str, cursor: Cursor, *, is_plural: bool) -> list[str]:
    """Take an opening and a known noun with any colour or size before it. Gives the name of one."""
    start = cursor.at
    if cursor.take(opening):
        quality, noun = cursor.take(_QUALITIES).split(), cursor.pop()
        kind = singular(noun)
        # In "between the keys and the mug", the plural is one of the two.
        is_listed = opening.startswith("between") and cursor.sees("[,] and (the|my|it|object)")
        is_whole = cursor.peek() not in lexicon.NOUNS and not is_listed
        if kind in lexicon.NOUNS - lexicon.POURED and (kind != noun) == is_plural and is_whole:
            return [*quality, kind]
    cursor.at = start
    return []
