"""Noun phrases: the name of one object."""

from sofar_agent.agent.grammar import lexicon
from sofar_agent.agent.grammar.cursor import Cursor, all_or_nothing
from sofar_agent.agent.grammar.refusals import refusal

IT = "it"
MAX_NAME_WORDS = 6
MAX_WORD_CHARS = 17
"""With the word limit and a selector, this keeps a name within a goal's 120 characters."""

DETERMINER = "the|that|this|my|our|your|a|an"
PRONOUN = "it|(the|that|this) (object|thing|item)"

_BEFORE_NAME = {
    "leftmost": "[far] left [most|hand]",
    "rightmost": "[far] right [most|hand]",
    "nearest": "nearest|closest|nearer|closer|near|frontmost|front [most]",
    "farthest": "farthest|farther|far|rearmost|backmost|rear [most]",
    "tallest": "tallest|taller",
    "shortest": "shortest|shorter",
    "largest": "largest|biggest|larger|bigger",
    "smallest": "smallest|smaller|tiniest|littlest",
}
_VERBS_OF_PARTS = ("sticking", "sticks", "remains", "part")
_THAT_IS = "[(that|which) (is|'s)|, the one]"
_AFTER_NAME = {
    "leftmost": f"{_THAT_IS} (farthest [to the|on the]|on the far) left",
    "rightmost": f"{_THAT_IS} (farthest [to the|on the]|on the far) right",
    "nearest": f"{_THAT_IS} (nearest|closest) [to] (me|us)",
    "farthest": f"{_THAT_IS} farthest ([away] from (me|us)|away|back)",
}
_BY_SIDE = {
    "leftmost": f"{_THAT_IS} on (the|my) left [hand] [side]",
    "rightmost": f"{_THAT_IS} on (the|my) right [hand] [side]",
    "nearest": f"{_THAT_IS} (at|in) the front",
    "farthest": f"{_THAT_IS} (at|in) the back",
}


def head(name: str) -> str:
    """The noun that says what kind of thing it is: "can" for "red can of soup"."""
    return name.split(" of ")[0].split()[-1]


def has_selector(name: str) -> bool:
    return name.split()[0] in _BEFORE_NAME


def is_familiar(name: str) -> bool:
    words = name.replace("'s", "").split(" of ")[0].split()
    return all(word in lexicon.NOUNS or word in lexicon.ADJECTIVES or word in _BEFORE_NAME for word in words)


@all_or_nothing
def read_name(cursor: Cursor, before_part: bool = False) -> str | None:
    """One object's canonical name, or `IT`."""
    if cursor.take(PRONOUN):
        return IT
    determiner = cursor.take(DETERMINER)
    selector = cursor.choose(_BEFORE_NAME)
    if selector and not is_name_word(cursor.peek()):
        return None
    if cursor.take("pair of") and not {cursor.peek(), cursor.peek(1)} & lexicon.PAIRED:
        return None
    words = _name_words(cursor, before_part)
    if not words:
        return IT if determiner in ("that", "this") and not selector and not before_part else None
    if words[-1] in lexicon.FIXED_PARTS or words[-1] in lexicon.NEVER_HEADS or words == ["robot"]:
        return None
    if (noun := _singular(words, cursor.peek())) is None:
        return None
    words[-1] = noun
    if words[-1] in lexicon.PACKAGES and cursor.peek() == "of" and is_name_word(cursor.peek(1)):
        words += [cursor.pop(), *_name_words(cursor, before_part)]
    if len(words) > MAX_NAME_WORDS or words[-1] == "of":
        return None
    selector = selector or cursor.choose(_AFTER_NAME)
    return " ".join([selector, *words] if selector else words).replace(" 's", "'s")


@all_or_nothing
def read_side_selector(cursor: Cursor, name: str) -> str | None:
    """`name` narrowed by a following "on the left". The caller knows whether that could be a destination."""
    selector = cursor.choose(_BY_SIDE)
    if not selector or name == IT or has_selector(name):
        return None
    if cursor.sees("of|most") or cursor.peek() in lexicon.NOUNS | lexicon.ADJECTIVES:
        return None  # "On the left of the mug" and "on the left plate" are places.
    return f"{selector} {name}"


def is_name_word(word: str) -> bool:
    if not word.isalpha() or not 1 < len(word) <= MAX_WORD_CHARS or word in lexicon.NOT_NAMES:
        return False
    if max(word) > "\u024f":  # Past the Latin letters, a whole clause can look like one word.
        return False
    return word in lexicon.NOUNS_LIKE_MODIFIERS or not word.endswith(("ly", "est", "most", "wise", "ward"))


def _name_words(cursor: Cursor, before_part: bool) -> list[str]:
    words: list[str] = []
    while len(words) <= MAX_NAME_WORDS:
        word, following = cursor.peek(), cursor.peek(1)
        if word == "'s":
            is_brand = words and words[-1] not in lexicon.NOUNS and following in lexicon.NOUNS - lexicon.PARTS
            if not is_brand:
                break
        elif not is_name_word(word) or (words and not _continues(words[-1], cursor, before_part)):
            break
        words.append(cursor.pop())
    return words


def _continues(previous: str, cursor: Cursor, before_part: bool) -> bool:
    """Whether the next word plausibly belongs to the same name as the one before it."""
    word, following = cursor.peek(), cursor.peek(1)
    if word == "can" and following in ("go", "be"):
        return False
    if following in ("end", "side", "edge") and word in lexicon.PART_QUALITIES:
        return False
    if word in lexicon.PARTS and not (is_name_word(following) and following not in _VERBS_OF_PARTS):
        is_aimed = before_part or cursor.sees(f"{word} (facing|pointing|towards)")
        return word in lexicon.LOOSE_PARTS and not is_aimed
    if word.removesuffix("s") in lexicon.NOUNS and word not in lexicon.NOUNS:
        word = word.removesuffix("s")
    if previous in lexicon.THINGS:
        return word in lexicon.TAILS
    if previous in lexicon.CONTENTS:
        is_tool = word.endswith("er")
        return is_tool or word in lexicon.NOUNS | lexicon.ADJECTIVES or following in lexicon.NOUNS
    return word in lexicon.NOUNS or not word.endswith(("ed", "ing")) or is_name_word(following)


def _singular(words: list[str], following: str) -> str | None:
    noun = words[-1]
    is_paired = noun in lexicon.PAIRED and not {"wine", "drinking", "water", "shot"} & set(words)
    if is_paired or not (noun == "mice" or (noun.endswith("s") and not noun.endswith(("ss", "us", "is")))):
        return noun
    if following in lexicon.PARTS and not following.endswith("s"):
        return noun[:-1]  # "The mugs handle" lacks only its apostrophe.
    if noun[:-1] not in lexicon.NOUNS:
        return None  # It may as well be a verb, so claim nothing about it.
    raise refusal(f'"{noun}" sounds like several objects, and it moves one named object at a time')
