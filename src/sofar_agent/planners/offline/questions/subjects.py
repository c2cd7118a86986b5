"""What a question speaks of: an object, a part of one, a kind, or several."""

from dataclasses import dataclass, replace
from functools import lru_cache

from sofar_agent.language import lexicon
from sofar_agent.language.names import is_name_word, kind_of, read_referent, read_side_selector
from sofar_agent.language.patterns import (
    Cursor,
    Words,
    after,
    fits,
    meaning,
    read_whole,
    splits,
)
from sofar_agent.language.phrases import parse_referent
from sofar_agent.language.plurals import looks_plural, singular
from sofar_agent.language.referent import IT, Referent
from sofar_agent.scene.measuring.things import ANY_NAMES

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
_SAME_IN_PLURAL = ("sheep", "fruit", "fish")


@dataclass(frozen=True)
class Named:
    name: str
    part: str | None = None

    @property
    def is_fixture(self) -> bool:
        return self.name in ("viewer", "floor")

    def aimed(self) -> "Named":
        """With the part that "it points" means for its kind."""
        usual = lexicon.POINTING_PART.get(parse_referent(self.name).head, "front")
        return self if self.part or self.is_fixture else replace(self, part=usual)

    def spec(self) -> dict[str, str]:
        return {"name": self.name} | ({"part": self.part} if self.part else {})


VIEWER, FLOOR, ANYTHING = Named("viewer"), Named("floor"), Named("object")


@lru_cache(KEPT)
def read_one(words: Words) -> Named | None:
    """Read an object, a part of one, or a fixture such as the viewer or the floor."""
    if fixture := meaning(_FIXTURES, words):
        return Named(fixture)
    trailing_owner = _referent(words[:-1]) if words[-1] in _TRAILING_PARTS else None
    if trailing_owner and trailing_owner.head in lexicon.THINGS | {"drawer", "door"}:
        return Named(str(trailing_owner), words[-1])  # "The mug handle".
    if whole := _referent(words):
        return Named(str(whole))
    for before, rest in splits(words):
        owner = part = None
        if fits("of (the|this|that|my|object)", rest[:2]):
            owner, part = _referent(rest[1:]), _part(after("the", before))
        elif rest[0] == "'s":
            owner, part = _referent(before), _part(rest[1:])
        if owner and part:
            return Named(str(owner), part)
    return Named(str(trailing_owner), words[-1]) if trailing_owner else None


def _referent(words: Words) -> Referent | None:
    """The one object that the words name. "It" is none, and nor is a quality such as "the height"."""
    referent = read_whole(_read_placed, words)
    if referent is None or referent == IT or fits(_NOT_PARTS, [referent.head]):
        return None
    return referent if singular(referent.head, is_counted=True) == referent.head else None


def _read_placed(cursor: Cursor) -> Referent | None:
    """Read a name and any "on the left", which in a question cannot be where something goes."""
    referent = read_referent(cursor, tables=True)
    if referent and not referent.selector and cursor.take("in the (middle|centre)"):
        return replace(referent, selector="middle")
    return referent and (read_side_selector(cursor, referent) or referent)


def _part(words: Words) -> str | None:
    if known := meaning(_SHAPE_PARTS, words):
        return known
    is_plain = all(word in _PART_WORDS or is_name_word(word) for word in words)
    if not (is_plain and 0 < len(words) <= MAX_PART_WORDS) or any(fits(_NOT_PARTS, (w,)) for w in words):
        return None
    # "The mug's left" and "the left of the mug" are places beside it.
    return None if words[-1] in ("left", "right") or words == ("side",) else " ".join(words)


@lru_cache(KEPT)
def read_kind(words: Words) -> Named | None:
    """Read a plural with no article, such as "red cups" or "cans of soup"."""
    words = after("pairs of", words)
    if not words:
        return None
    noun = words[words.index("of") - 1] if "of" in words[1:] else words[-1]
    return _sort(words) if looks_plural(noun) or noun in _SAME_IN_PLURAL else None


@lru_cache(KEPT)
def read_sort(words: Words) -> Named | None:
    """Read a singular with no article, such as "red cup"."""
    is_singular = singular(words[-1], is_counted=True) == words[-1] or "of" in words
    return _sort(words) if is_singular else None


def _sort(words: Words) -> Named | None:
    if fits(
        f"[different|distinct|separate|other] ({'|'.join(ANY_NAMES)}|one)", (*words[:-1], singular(words[-1]))
    ):
        return ANYTHING
    kind = kind_of(words)
    is_plain = kind and not kind.selector and not fits(f"{_ABSTRACT}|{_NOT_PARTS}", [kind.head])
    return Named(str(kind)) if is_plain else None


@lru_cache(KEPT)
def read_several(words: Words) -> tuple[Named, ...] | None:
    """Read two or more objects, with "and", "or" or commas between them."""
    for at in range(1, len(words) - 1):
        if words[at] in (",", "and", "or") and (first := read_one(words[:at])):
            rest = words[at + 1 + (words[at + 1] in ("and", "or")) :]
            last = read_one(rest) if rest else None
            if others := (last,) if last else read_several(rest):
                return (first, *others)
    return None


@lru_cache(KEPT)
def read_pair(words: Words) -> tuple[Named, Named] | None:
    """Read two objects, also as "the two cups" or as "the handles of the mug and the pan"."""
    for at in range(2, len(words) - 1):
        part = _part(words[1:at]) if words[0] == "the" and words[at] == "of" else None
        if part and (part in _SHAPE_PARTS or looks_plural(part)):
            owners, part = read_pair(words[at + 1 :]), singular(part)
            if owners and not (owners[0].part or owners[1].part):
                return replace(owners[0], part=part), replace(owners[1], part=part)
    for at in (2, 1):
        if fits("(the|these|those) [two|2]|both", words[:at]) and (kind := read_kind(words[at:])):
            return kind, kind
    if fits("the left and [the] right", words[: (at := words.index("right") + 1 if "right" in words else 0)]):
        kind = _sort(words[at:]) if words[at:] else None
        return (Named(f"leftmost {kind.name}"), Named(f"rightmost {kind.name}")) if kind else None
    both = read_several(words) if "and" in words else None
    return (both[0], both[1]) if both and len(both) == 2 else None
