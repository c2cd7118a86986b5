"""What a question speaks of: an object, a part of one, a kind, or several."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from sofar_agent.errors import NotUnderstoodError
from sofar_agent.language import lexicon
from sofar_agent.language.patterns import Cursor
from sofar_agent.planners.offline.commands import names
from sofar_agent.planners.offline.questions.templates import Words, fits, meaning
from sofar_agent.spatial.selectors import ORDINALS, split_selector
from sofar_agent.tools.measuring.things import ANY_NAMES

KEPT = 4096
MAX_PART_WORDS = 3
VIEWS = "point of view|perspective|viewpoint|view point|vantage point|standpoint|view"
_FIXTURES = {
    "viewer": f"""me|us|you|here|[the|my|your] (camera|viewer|observer) ['s (lens|{VIEWS})|lens]
        |(my|your) (position|{VIEWS})|where i (am|stand)""",
    "floor": "[the] (floor|ground|horizontal)",
    "table": "[the|my|this] table [top|surface]|the (surface|top) of the table",
    "desk": "[the|my|this] desk [top|surface]",
}
_TRAILING_PARTS = lexicon.PARTS - {"front", "back", "top", "point", "face"}
_SHAPE_PARTS = {
    "long axis": "(long|main|principal|major|longest) (axis|axes)|axis|axes|lengthwise direction",
    "front": "orientation|orientations|direction|directions|heading|headings|facing direction",
    "centre": "centre|centres|middle|centre point|centroid",
}
_PART_WORDS = lexicon.PARTS | {"left", "right", "side", "surface"}
_NOT_PARTS = """
    colour|color|weight|mass|price|cost|name|brand|material|shadow|reflection|owner|contents|size|height|length
    |width|depth|thickness|diameter|volume|area|distance|angle|number|temperature|age|shape|speed|own
    |relative|compared
"""
_ABSTRACT = "kind|type|sort|way|time|day|degree|foot|row|pile|layer|group"
_IRREGULAR = {"people": "person", "men": "man", "women": "woman", "children": "child", "mice": "mouse"}
_IRREGULAR |= {"knives": "knife", "shelves": "shelf", "leaves": "leaf", "loaves": "loaf", "sheep": "sheep"}
_IRREGULAR |= {"tomatoes": "tomato", "potatoes": "potato", "mangoes": "mango", "cookies": "cookie"}
_IRREGULAR |= {"buses": "bus", "lenses": "lens", "fruit": "fruit", "fish": "fish"}


@dataclass(frozen=True)
class Named:
    name: str
    part: str | None = None

    @property
    def is_fixture(self) -> bool:
        return self.name in ("viewer", "floor")

    def aimed(self) -> "Named":
        """With the part that "it points" means for its kind."""
        usual = lexicon.POINTING_PART.get(names.head(self.name), "front")
        return self if self.part or self.is_fixture else replace(self, part=usual)

    def spec(self) -> dict[str, str]:
        return {"name": self.name} | ({"part": self.part} if self.part else {})


VIEWER, FLOOR, ANYTHING = Named("viewer"), Named("floor"), Named("object")


@lru_cache(KEPT)
def read_one(words: Words) -> Named | None:
    if fixture := meaning(_FIXTURES, words):
        return Named(fixture)
    if words[-1] in _TRAILING_PARTS and (owner := _name(words[:-1])) and _is_thing(owner):
        return Named(owner, words[-1])  # "The mug handle".
    if name := _name(words):
        return Named(name)
    for at in range(1, len(words) - 1):
        owner = part = None
        if words[at] == "of" and fits("the|this|that|my|object", words[at + 1 : at + 2]):
            owner, part = _name(words[at + 1 :]), _part(words[words[0] == "the" : at])
        elif words[at] == "'s":
            owner, part = _name(words[:at]), _part(words[at + 1 :])
        if owner and part:
            return Named(owner, part)
    owner = _name(words[:-1]) if words[-1] in _TRAILING_PARTS else None
    return Named(owner, words[-1]) if owner else None


def _is_thing(name: str) -> bool:
    return names.head(name) in lexicon.THINGS | {"drawer", "door"}


def _name(words: Words) -> str | None:
    rest = words[1:] if fits(names.DETERMINER, words[:1]) else words
    if rest[-1:] in (("table",), ("desk",)) and set(rest[:-1]) <= lexicon.ADJECTIVES | lexicon.CONTENTS:
        return " ".join(rest)
    for selector, noun in _selections(rest) if rest != words else ():
        if noun and (name := _name(("the", *noun))) and split_selector(name)[0] is None:
            return f"{selector} {name}"
    cursor = Cursor(list(words))
    try:
        name = names.read_name(cursor)
    except NotUnderstoodError:
        return None
    name = name and (names.read_side_selector(cursor, name) or name)
    if name is None or name == names.IT or cursor.rest or fits(_NOT_PARTS, (names.head(name),)):
        return None
    return None if _singular(names.head(name)) not in (None, names.head(name)) else name


def _selections(words: Words) -> Iterator[tuple[str, Words]]:
    """Ways to choose one of a kind that a command has no need of, each with the words of the kind."""
    if fits("top|bottom|upper|lower|middle|highest|lowest|longest|longer", words[:1]):
        yield words[0], words[1:]
    if fits("in the (middle|centre)", words[-3:]):
        yield "middle", words[:-3]
    if words[:1] and words[0] in ORDINALS and fits("from the (left|right|top|bottom)", words[-3:]):
        yield f"{words[0]} {words[-1]}{'most' * (words[-1] in ('left', 'right'))}", words[1:-3]


def _part(words: Words) -> str | None:
    if known := meaning(_SHAPE_PARTS, words):
        return known
    is_plain = all(word in _PART_WORDS or names.is_name_word(word) for word in words)
    if not (is_plain and 0 < len(words) <= MAX_PART_WORDS) or any(fits(_NOT_PARTS, (w,)) for w in words):
        return None
    # "The mug's left" and "the left of the mug" are places beside it.
    return None if words[-1] in ("left", "right") or words == ("side",) else " ".join(words)


def _singular(noun: str) -> str | None:
    """None for a word that is no plural."""
    if noun in _IRREGULAR:
        return _IRREGULAR[noun]
    if not names.is_plural(noun):
        return None
    if noun.endswith(("ches", "shes", "xes", "sses")):
        stem = noun[:-2]
    else:
        stem = noun[:-3] + "y" if noun.endswith("ies") and len(noun) > 4 else noun[:-1]
    return noun if noun in lexicon.PAIRED and stem not in lexicon.NOUNS else stem


@lru_cache(KEPT)
def read_kind(words: Words) -> Named | None:
    """A plural with no article, such as "red cups" or "cans of soup"."""
    words = words[2:] if words[:2] == ("pairs", "of") else words
    at = words.index("of") - 1 if "of" in words else len(words) - 1
    noun = _singular(words[at]) if at >= 0 else None
    return read_sort((*words[:at], noun, *words[at + 1 :])) if noun else None


@lru_cache(KEPT)
def read_sort(words: Words) -> Named | None:
    """A singular with no article, such as "red cup"."""
    if fits(f"[different|distinct|separate|other] ({'|'.join(ANY_NAMES)}|one)", words):
        return ANYTHING
    name = _name(("the", *words))
    is_plain = name and split_selector(name)[0] is None and not fits(_ABSTRACT, (names.head(name),))
    return Named(name) if name and is_plain else None


@lru_cache(KEPT)
def read_several(words: Words) -> tuple[Named, ...] | None:
    """Two or more with "and", "or" or commas between them."""
    for at in range(1, len(words) - 1):
        if words[at] in (",", "and", "or") and (first := read_one(words[:at])):
            rest = words[at + 1 + (words[at + 1] in ("and", "or")) :]
            last = read_one(rest) if rest else None
            if others := (last,) if last else read_several(rest):
                return (first, *others)
    return None


@lru_cache(KEPT)
def read_pair(words: Words) -> tuple[Named, Named] | None:
    """Also "the two cups", and "the handles of the mug and the pan"."""
    for at in range(2, len(words) - 1):
        part = _part(words[1:at]) if words[0] == "the" and words[at] == "of" else None
        if part and (part in _SHAPE_PARTS or names.is_plural(part)):
            owners, part = read_pair(words[at + 1 :]), _singular(part) or part
            if owners and not (owners[0].part or owners[1].part):
                return replace(owners[0], part=part), replace(owners[1], part=part)
    for at in (2, 1):
        if fits("(the|these|those) [two|2]|both", words[:at]) and (kind := read_kind(words[at:])):
            return kind, kind
    if fits("the left and [the] right", words[: (at := words.index("right") + 1 if "right" in words else 0)]):
        kind = read_kind(words[at:]) or read_sort(words[at:])
        return (Named(f"leftmost {kind.name}"), Named(f"rightmost {kind.name}")) if kind else None
    both = read_several(words) if "and" in words else None
    return (both[0], both[1]) if both and len(both) == 2 else None
