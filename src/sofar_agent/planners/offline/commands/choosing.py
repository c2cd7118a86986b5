"""Names that leave the kind or the choice to the robot: "the red one", "any can", "the two cups"."""

from sofar_agent.language import lexicon
from sofar_agent.language.patterns import Cursor, Words, replaced
from sofar_agent.language.plurals import singular
from sofar_agent.language.referent import LOAD

_QUALITIES = "|".join(sorted(lexicon.ATTRIBUTES))
_ALL_OF_IT = f"""
    [the] (fruit|food|cutlery) (in|into|on|onto|out of) [the] [{_QUALITIES}]
    ({"|".join(sorted(lexicon.HOLDERS))})
    (,|.|?|and|then|$)
"""
_BEFORE_OBJECT = ("", "put", "place", "move", "take", "get", "and", ",")
_IN_HAND = """
    (whatever|what|the (thing|object|item)) [it is] [that]
    (you are (holding|carrying)|you have [got] [in your (hand|gripper)]|('s|is) in your (hand|gripper))
"""


def with_choices_made(words: Words) -> Words:
    """The words, with each such name as one that picks out a single object."""
    words = replaced(replaced(words, _IN_HAND, f"the {LOAD}"), "something to eat", "the nearest food")
    if "there" in words and {"drawer", *lexicon.HOLDERS} & set(words[: words.index("there")]):
        words = replaced(words, "(in|inside) there", "in it")
    cursor, plain = Cursor(_with_one_and_other(words)), list[str]()
    while cursor.peek():
        if quality := cursor.take(f"(the|that|this) ({_QUALITIES}) one"):
            plain += [*quality.split()[:2], "thing"]
        elif cursor.behind in _BEFORE_OBJECT and cursor.sees(_ALL_OF_IT) and "it" not in cursor.rest:
            cursor.take("the")
            plain += ["all", "the", cursor.pop()]
        elif kind := _kind_after("between the [two|2]", cursor, is_plural=True):
            plain += ["between", "the", "left", *kind, "and", "the", "right", *kind]
        elif kind := _kind_after("[any|just] one of the|any of the", cursor, is_plural=True) or _kind_after(
            "any", cursor, is_plural=False
        ):
            plain += ["the", "nearest", *kind]
        else:
            plain.append(cursor.pop())
    return tuple(plain)


def _with_one_and_other(words: Words) -> Words:
    """Reword "one can ... the other" as "the left can ... the right can"."""
    if "one" not in words or words.count("other") + words.count("another") != 1:
        return words
    at = words.index("one")
    cursor = Cursor(words[at:])
    kind = " ".join(
        _kind_after("one of the [two]", cursor, is_plural=True) or _kind_after("one", cursor, is_plural=False)
    )
    if not kind:
        return words
    if {"and", ",", "then", "."} & set(cursor.rest[:-1]):
        return words  # Once one has moved, a side no longer tells which is the other.
    rest = replaced(cursor.rest, f"(the other|another) [one|{kind}]", f"the right {kind}")
    return words if rest == cursor.rest else (*words[:at], "the", "left", *kind.split(), *rest)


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
