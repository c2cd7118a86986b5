"""A part of an object and where it points: "the mug's handle to the right"."""

from dataclasses import dataclass, replace
from functools import partial

from sofar_agent.language import lexicon
from sofar_agent.language.names import is_name_word, read_side_selector
from sofar_agent.language.patterns import Cursor, all_or_nothing
from sofar_agent.language.referent import IT, Referent
from sofar_agent.planners.offline.commands.grammar.headings import POINTING, read_heading
from sofar_agent.planners.offline.commands.grammar.objects import read_object
from sofar_agent.skills.place.goal_spec import DirectionSpec

MAX_PART_WORDS = 3
MAX_LONG_PART_WORDS = 5

_MODAL = """
    (should|must|shall|(needs|need|has|have|ought|is|has got|'s got|wants|(is|'s) (supposed|meant)) to) [also]
"""
_BECOME = "(be|go|end up|stay|remain|live)"
LINK = f"""
    {_MODAL} [{_BECOME}]|(can|to) {_BECOME}
    |goes|go|belongs|belong|ends up|stays|remains|needs|gets|(is|'s|are) going
"""
"""Words between a subject and what is wanted of it."""
IS = "(is|'s|are|was|were|will be) [also|still]"
"""A link only where goals are being stated. Elsewhere it says how things are now."""

_GENERIC = ("end", "side", "edge", "part")
_SHAPES = (*_GENERIC, "face")
_PART_WORDS = (
    lexicon.PARTS
    | (lexicon.PART_QUALITIES - {"'s"})
    | lexicon.PART_SELECTORS
    | {*_GENERIC, "sides", "ends", "corner", "arm", "hand", "stand", "inside", "outside", "contact", "air"}
)
_ALSO_OTHER_WORDS = ("back", "face", "point")
"""Unmarked, these are usually no part: "stand it back up", "make the toy face me"."""
_ALSO_CORNERS = ("top", "bottom", "front", "rear")


@dataclass(frozen=True)
class Part:
    phrase: str
    owner: Referent | None
    """None where the sentence leaves it unsaid."""
    is_marked: bool
    """By "the", "its", "'s" or "of"."""
    may_be_object: bool = False
    """As "the bottle cap" may."""
    is_due: bool = False
    """The words before it, such as "with", call for a part."""


@all_or_nothing
def read_part_direction(
    cursor: Cursor, states_goals: bool, expected: bool = False, after_verb: bool = False
) -> tuple[Part, DirectionSpec] | None:
    """An unlisted word counts as a part after a possessive, or where a part is `expected`."""
    start, follows_comma = cursor.at, cursor.behind == ","
    for read in (_its_part, _owner_then_part, partial(_part_then_owner, expected=expected)):
        cursor.at = start
        if (part := read(cursor)) is None:
            continue
        if found := _aimed(cursor, replace(part, is_due=expected), states_goals, after_verb, follows_comma):
            return found
    return None


def _aimed(
    cursor: Cursor, part: Part, states_goals: bool, after_verb: bool, follows_comma: bool
) -> tuple[Part, DirectionSpec] | None:
    is_restated = after_verb and _take_restatement(cursor)
    cursor.take(f"{LINK}|{IS}" if states_goals or is_restated else f"{LINK}|,")
    if cursor.sees("(lies|sits|runs|lying|sitting) (horizontal|horizontally|level)"):
        cursor.pop()
    if cursor.sees(f"to ({POINTING})"):
        cursor.pop()
    pointing = cursor.take(POINTING)
    direction = read_heading(cursor, part.phrase, is_facing=pointing.startswith("fac"))
    if direction is None:
        return None
    if not (part.is_marked or pointing):
        is_corner = part.phrase in _ALSO_CORNERS and direction.target in ("left", "right") and not part.is_due
        is_face = follows_comma and part.phrase == "face" and direction.target in ("front", "back")
        if is_corner or (part.phrase in _ALSO_OTHER_WORDS and not is_face):
            return None
    return replace(part, may_be_object=part.may_be_object and not pointing), direction


def _take_restatement(cursor: Cursor) -> bool:
    """For "turn the handle so that it faces me"."""
    cursor.take("around|round")
    is_other_part = cursor.sees("[,] (so [that]|until) its") and not cursor.sees(
        "[,] (so [that]|until) its (pointing|facing|on|to|towards)"
    )
    return not is_other_part and bool(cursor.take("[,] (so [that]|until) (it|its)"))


@all_or_nothing
def _its_part(cursor: Cursor) -> Part | None:
    phrase = (_long_phrase(cursor) or _phrase(cursor, is_open=True)) if cursor.take("its|it 's") else None
    return Part(phrase, IT, is_marked=True) if phrase else None


@all_or_nothing
def _owner_then_part(cursor: Cursor) -> Part | None:
    owner = read_object(cursor, before_part=True)
    if owner is None or (str(owner) in lexicon.PARTS and cursor.sees("end|side")):
        return None
    is_possessive = bool(cursor.take("'s"))
    phrase = (is_possessive and _long_phrase(cursor)) or _phrase(cursor, is_open=is_possessive)
    if phrase is None or cursor.sees("of"):
        return None
    if is_possessive or owner == IT:
        return Part(phrase, owner, is_possessive)
    if owner.head in lexicon.ADJECTIVES | lexicon.PART_QUALITIES - lexicon.NOUNS or not _is_plain(phrase):
        return None
    is_loose = phrase in lexicon.LOOSE_PARTS - lexicon.FACES and cursor.behind != "side"
    return Part(phrase, owner, is_marked=False, may_be_object=is_loose)


@all_or_nothing
def _part_then_owner(cursor: Cursor, expected: bool) -> Part | None:
    has_article = bool(cursor.take("the"))
    phrase = (expected and has_article and _long_phrase(cursor)) or _phrase(cursor, is_open=True)
    if phrase is None:
        return None
    noun = phrase.split()[-1]
    is_listed = noun in lexicon.PARTS or noun in _GENERIC
    if noun in lexicon.NOUNS and not is_listed:
        return None
    if owner := _owner(cursor):
        # With no article, "front of the bowl" is a place.
        is_part = has_article or (is_listed and noun not in (*_ALSO_CORNERS, "back"))
        return Part(phrase, owner, has_article) if is_part else None
    is_aimed = cursor.sees(f"[is|are] ({POINTING})|up|down|upward|downward|(towards|away from) me")
    if (is_listed and (_is_plain(phrase) or (expected and noun in _SHAPES))) or (expected and is_aimed):
        return Part(phrase, None, has_article, may_be_object=phrase in lexicon.LOOSE_PARTS)
    return None


@all_or_nothing
def _owner(cursor: Cursor) -> Referent | None:
    owner = read_object(cursor) if cursor.take("of|on") else None
    start = cursor.at
    selected = owner and read_side_selector(cursor, owner)
    if selected and cursor.sees(f"to|towards|away|{POINTING}|{LINK}"):
        return selected
    cursor.at = start  # With no heading after it, "on the left" is the heading.
    return owner


def _is_plain(phrase: str) -> bool:
    """Whether no word of it could be an unread verb or another object."""
    return all(word in lexicon.PART_QUALITIES | lexicon.PARTS for word in phrase.split()[:-1])


@all_or_nothing
def _phrase(cursor: Cursor, is_open: bool) -> str | None:
    words: list[str] = []
    while len(words) < MAX_PART_WORDS:
        word = cursor.peek()
        if words and (words[-1] in _GENERIC or (words[-1] in lexicon.PARTS and word not in _GENERIC)):
            break
        is_noun = word in lexicon.PARTS and not (words and word in (*_ALSO_OTHER_WORDS, "front"))
        is_quality = word in lexicon.PART_QUALITIES and cursor.peek(1) in _GENERIC
        if not (is_noun or is_quality or is_name_word(word) or (words and word in _GENERIC)):
            break
        words.append(cursor.pop())
    if not words or not (is_open or words[-1] in lexicon.PARTS or words[-1] in _GENERIC):
        return None
    return _shortened(words)


@all_or_nothing
def _long_phrase(cursor: Cursor) -> str | None:
    """Any description that a word of pointing closes: "its largest face pointing up"."""
    words: list[str] = []
    while len(words) < MAX_LONG_PART_WORDS:
        word = cursor.peek()
        if not (is_name_word(word) or word in _PART_WORDS):
            return None
        words.append(cursor.pop())
        if cursor.sees("[is|are] (pointing|facing)|(points|faces) (up|down|to|towards|away|left|right|me)"):
            is_noun = word not in lexicon.STATES | lexicon.PART_SELECTORS or word in lexicon.PARTS
            return _shortened(words) if is_noun else None
    return None


def _shortened(words: list[str]) -> str:
    """Join a part's words, taking "handle end" for the handle."""
    if len(words) > 1 and words[-2] in lexicon.PARTS and words[-1] in ("end", "side", "part"):
        words.pop()
    return " ".join(words)
