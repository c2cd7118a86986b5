"""Noun phrases: the name of one object."""

import re

from sofar_agent.language import lexicon
from sofar_agent.language.patterns import Cursor, all_or_nothing
from sofar_agent.planners.offline.commands.refusals import refusal
from sofar_agent.planners.offline.commands.tokens import BRAND

IT = "it"
DESCRIBED = " that is "
"""In a name, what follows says where the object is."""
MAX_NAME_WORDS = 6
MAX_WORD_CHARS = 17
"""With the word limit and a selector, this keeps a name within a goal's 120 characters."""

MAX_ID_DIGITS = 4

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
_SIZE = re.compile(r"[0-9]{1,4}(?:\.[0-9]{1,2})?(?:mm|cm|inch|ml|l|litre|liter|oz|g|kg|lb|v|volt|d|gb)")
_PARTICIPLE = re.compile(r".*[aeiouy].*(?:ed|ing)")
_IRREGULAR = {"mice": "mouse", "knives": "knife"}
_PEOPLE = ("chef", "baker", "painter", "carpenter", "plumber", "kid", "child", "baby", "mum", "mom", "dad")
_MOVING = frozenset(["move", "slide", "push", "pull", "drag", "bring", "shift", "nudge", "scoot", "shove"])
_BEFORE_REFERENCE = ("of", "in", "into", "inside", "on", "onto", "behind", "to", "by", "near", "beside")
_BEFORE_BARE_VERB = ("make", "making", "have", "let", "help", "can", "could", "should", "that", "so", "sure")
_AIMED = """
    facing|pointing|faces|points|towards|away|up|down|upward|downward|forward|backward
    |first|[to the] (left|right) (,|.|?|and|then|$)
"""
_AFTER_OBJECT = """
    in (the|front of)|into|inside|next to|beside|near the|behind|between|on (top of|the|its)|onto|upright
    |upside
    |[to the] (left|right) of|and|with|so that its|goes|,|.|$
"""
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
    return name.split(DESCRIBED)[0].split(" of ")[0].split()[-1]


def has_selector(name: str) -> bool:
    return name.split()[0] in _BEFORE_NAME


def may_be_command(name: str) -> bool:
    """Whether words with no article may start with a verb, as "wash mug" does."""
    first, *others = name.split(" of ")[0].split()
    if first in lexicon.NOUNS and not others:
        return False
    return first in lexicon.OTHER_ACTIONS or (len(first) > 5 and first.endswith(("ize", "ise", "ify")))


def is_familiar(name: str) -> bool:
    words = name.replace("'s", "").split(" of ")[0].split()
    return all(word in lexicon.NOUNS or word in lexicon.ADJECTIVES or word in _BEFORE_NAME for word in words)


@all_or_nothing
def read_name(cursor: Cursor, before_part: bool = False) -> str | None:
    """One object's canonical name, or `IT`."""
    if numbered := _numbered(cursor):
        return numbered
    if cursor.take(PRONOUN):
        return IT
    lead = cursor.behind
    determiner = cursor.take(DETERMINER)
    selector = None if cursor.sees(lexicon.COMPOUNDS) else cursor.choose(_BEFORE_NAME)
    is_pair = bool(cursor.take("pair of"))
    size = (determiner and _size(cursor)) or _brand(cursor)
    words = _name_words(cursor, before_part, lead)
    if not words:
        is_alone = not (selector or is_pair or size or before_part)
        return IT if determiner in ("that", "this") and is_alone else None
    if not _is_whole(words, before_part) or (is_pair and not is_plural(words[-1])):
        return None
    words = [*size, *words[:-1], _singular(words, cursor.peek())]
    if cursor.peek() == "of" and _holds_contents(words[-1]) and not cursor.sees(f"of ({DETERMINER})"):
        words += [cursor.pop(), *_name_words(cursor, before_part, lead)]
    if len(words) > MAX_NAME_WORDS or words[-1] == "of":
        return None
    selector = selector or cursor.choose(_AFTER_NAME)
    return " ".join([selector, *words] if selector else words).replace(" 's", "'s")


def _is_whole(words: list[str], before_part: bool) -> bool:
    """Whether the words name an object, and not only a part or a quality of one."""
    noun = words[-1]
    if words[0] in ("object", "thing", "item"):
        return False  # After "the", it would be a pronoun.
    if noun in lexicon.FIXED_PARTS:
        return not before_part and (len(words) > 1 or noun in ("scoop", "barrel")) and words[0] != "sharp"
    return noun not in lexicon.NEVER_HEADS and words != ["robot"]


def _holds_contents(noun: str) -> bool:
    return noun in lexicon.PACKAGES or noun not in lexicon.PARTS | lexicon.STATES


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


def is_plural(noun: str) -> bool:
    return noun in ("mice", "knives") or (noun.endswith("s") and not noun.endswith(("ss", "us", "is")))


@all_or_nothing
def _numbered(cursor: Cursor) -> str | None:
    """ "Object 3", by its number in the picture."""
    number = cursor.pop() if cursor.take("[the] object [number|#]") else ""
    is_id = number.isascii() and number.isdigit() and len(number) <= MAX_ID_DIGITS
    return f"object {int(number)}" if is_id and not cursor.sees("mm|cm|m|inch|degrees") else None


@all_or_nothing
def _size(cursor: Cursor) -> list[str] | None:
    """The start of "9v battery" or "500 ml beaker"."""
    word = cursor.pop()
    if _SIZE.fullmatch(word):
        return [word]
    return [word, cursor.pop()] if _SIZE.fullmatch(word + cursor.peek()) else None


def _brand(cursor: Cursor) -> list[str]:
    return [cursor.pop()] if re.match(BRAND, f"{cursor.peek()} {cursor.peek(1)}") else []


def _name_words(cursor: Cursor, before_part: bool, lead: str) -> list[str]:
    """`lead` is the word before the noun phrase."""
    words: list[str] = []
    while len(words) <= MAX_NAME_WORDS:
        if compound := cursor.take(lexicon.COMPOUNDS):
            words += compound.split()
            continue
        word, following = cursor.peek(), cursor.peek(1)
        if word == "'s":
            is_owned = following in lexicon.NOUNS - lexicon.PARTS or (words and words[-1] in _PEOPLE)
            fits = bool(words and words[-1] not in lexicon.NOUNS and is_owned)
        elif is_name_word(word):
            fits = not words or _continues(words[-1], cursor, before_part, lead)
        else:
            fits = _starts_more(words, cursor) or (bool(words) and _ends_name(words[-1], cursor, lead))
        if not fits:
            break
        words.append(cursor.pop())
    return words


def _goes_on(word: str) -> bool:
    """Whether a word can be the rest of a name that a doubtful word starts."""
    is_other = word in lexicon.FIXED_PARTS | lexicon.STATES or word in _VERBS_OF_PARTS
    return is_name_word(word) and not is_other


def runs_on(cursor: Cursor) -> bool:
    """Whether the word just read only starts a name, as the "table" of "on the table lamp" does."""
    word = cursor.peek()
    is_verb = cursor.sees(f"{word} ({DETERMINER}|it)") if word.isalpha() else False
    return _goes_on(word) and word not in lexicon.PARTS and not is_verb


def _starts_more(words: list[str], cursor: Cursor) -> bool:
    """For the "desk" of "desk fan" and the "c" of "c clamp"."""
    word, following = cursor.peek(), cursor.peek(1)
    if (
        not words
        and cursor.behind in ("the", "my", "most", *_BEFORE_NAME)
        and word in ("stand", "level", "pick")
    ):
        return True
    if word == "and":  # Between two colours, as in "black and white mug".
        return bool(words) and {words[-1], following} <= lexicon.COLOURS and _goes_on(cursor.peek(2))
    if len(word) == 1:
        return word in "bcdefghjlopqstvxyz" and _goes_on(following)
    is_first = all(earlier in lexicon.ADJECTIVES | {"orange"} for earlier in words)
    return word in lexicon.STARTERS and is_first and _goes_on(following) and following != "surface"


def _ends_name(previous: str, cursor: Cursor, lead: str) -> bool:
    """For the "stand" of "cake stand", but not of "make the bottle stand"."""
    word = cursor.peek()
    if word not in lexicon.ENDERS or previous == "can" or lead in _BEFORE_BARE_VERB:
        return False
    if word == "level":
        return previous in ("spirit", "bubble", "laser", "torpedo", "'s")
    is_reference = lead in _BEFORE_REFERENCE
    return not cursor.sees(f"{word} (it|{DETERMINER}|up|down|straight|back up)") and not (
        is_reference and word == "stand" and cursor.sees("stand (upright|upside|on (its|end))")
    )


def _continues(previous: str, cursor: Cursor, before_part: bool, lead: str) -> bool:
    """Whether the next word plausibly belongs to the same name as the one before it."""
    word, following = cursor.peek(), cursor.peek(1)
    if word == "can" and following in ("go", "be"):
        return False
    if following in ("end", "side", "edge"):
        is_unlisted = previous in lexicon.NOUNS and word not in lexicon.NOUNS
        if is_unlisted or word in lexicon.PART_QUALITIES | lexicon.PARTS:
            return False
    is_last = not is_name_word(following) or following in _VERBS_OF_PARTS or following in lexicon.STATES
    if word in lexicon.PARTS and is_last:
        if word in lexicon.SOLD_APART:
            return not before_part and cursor.sees(f"{word} ({_AFTER_OBJECT})")
        is_aimed = cursor.sees(f"{word} (facing|pointing)") or (
            following == "towards" and lead not in _MOVING
        )
        is_aimed |= lead in _BEFORE_REFERENCE and cursor.sees(f"{word} ({_AIMED})")
        return word in lexicon.LOOSE_PARTS and not (before_part or is_aimed)
    if word in lexicon.STATES and (is_last or previous in lexicon.NOUNS):
        return previous in lexicon.ADJECTIVES and word == "square"
    if word in lexicon.TAILS or word.removesuffix("s") in lexicon.TAILS:
        return True
    if previous in lexicon.THINGS and lead not in _MOVING and cursor.sees(f"{word} ({_AIMED})"):
        return False  # In "the kettle switch facing me", it may be a part.
    if word in lexicon.NOUNS | lexicon.NOUNS_LIKE_MODIFIERS or not _PARTICIPLE.fullmatch(word):
        return True
    return not is_last


def _singular(words: list[str], following: str) -> str:
    """The last word of a name. A plural may name one thing, as "tongs" does, unless it is known not to."""
    noun = words[-1]
    is_paired = noun in lexicon.PAIRED and not {"wine", "drinking", "water", "shot"} & set(words)
    if is_paired or not is_plural(noun):
        return noun
    stems = {noun[:-1], noun.removesuffix("es"), noun.removesuffix("ies") + "y", _IRREGULAR.get(noun, "")}
    if following in lexicon.PARTS and not following.endswith("s"):
        return noun[:-1]  # "The mugs handle" lacks only its apostrophe.
    if stems.isdisjoint(lexicon.NOUNS):
        return noun
    raise refusal(f'"{noun}" sounds like several objects, and it moves one named object at a time')
