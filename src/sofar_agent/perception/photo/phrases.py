"""What a typed phrase asks for: a kind of thing, which of them, and which part."""

import re
from dataclasses import dataclass, replace

from sofar_agent.spatial.descriptions import split_relation
from sofar_agent.spatial.selectors import split_selector

ANY_THING = ("one", "thing", "object", "item")
SIDES = ("top", "bottom")
PARTS = (*SIDES, "handle", "cap", "lid", "blade", "leg", "knob", "spout", "rim", "tip", "seat", "label")
"""After a name these mean a part of it, as in "mug handle"."""
_EVERYWHERE = re.compile(
    r" (on|in) (the|this) (table|desk|floor|ground|room|scene|picture|photo|image|frame)$"
)
_NAMED_AFTER = ("rubik", "chef", "baker", "painter", "carpenter", "kid", "child", "children", "men", "women")
_PAIRS = ("scissors", "glasses", "pliers", "tongs", "headphones", "earphones", "tweezers", "jeans", "pants")
_ENDS_IN_S = (
    "lens",
    "canvas",
    "atlas",
    "thermos",
    "gas",
    "chips",
    "crisps",
    "stairs",
    "binoculars",
    "shorts",
)
_IRREGULAR = {"knives": "knife", "mice": "mouse", "people": "person", "leaves": "leaf", "loaves": "loaf"}


@dataclass(frozen=True)
class Query:
    noun: str
    """In the singular."""
    selector: str | None = None
    plural: bool = False
    owner: "Query | None" = None
    """The thing of which `noun` is a part."""
    relation: str | None = None
    reference: "Query | None" = None

    @property
    def number(self) -> int | None:
        """The id in 'object 3'."""
        word, _, digits = self.noun.partition(" ")
        return int(digits) if word == "object" and digits.isdecimal() else None

    @property
    def names(self) -> list[str]:
        """All that must be looked for in the whole picture."""
        own = [] if self.owner or self.noun in ANY_THING or self.number is not None else [self.noun]
        return own + [name for other in (self.owner, self.reference) if other for name in other.names]


def read_phrase(phrase: str) -> Query:
    text = " ".join(phrase.lower().replace("’", "'").replace("_", " ").split()).strip(" .,!?\"'") or phrase
    text, every = re.subn(r"^(all|every|each|both)( of)? (?=.)", "", _EVERYWHERE.sub("", text))
    text = re.sub(r"^(the|a|an|my|this|that) ", "", text)
    if (owned := re.fullmatch(r"(?P<owner>.+)(?:'s|(?<=s)') (?P<part>.+)", text)) and not owned[
        "owner"
    ].endswith(_NAMED_AFTER):
        return replace(read_phrase(owned["part"]), owner=read_phrase(owned["owner"]))
    selector, noun = split_selector(text)
    related = split_relation(text if noun.startswith(("to ", "from ")) else noun)
    if related and related[1] != "between":
        name, relation, rest = related
        relation = "on" if relation == "in" else relation  # One view does not tell them apart.
        query = replace(read_phrase(name), relation=relation, reference=read_phrase(rest))
        return replace(query, selector=selector or query.selector, plural=query.plural or bool(every))
    if (owned := re.fullmatch(r"(?P<part>.+?) of (?P<owner>(the|a|an|object) .+)", text)) and not (
        selector and owned["part"] not in SIDES and split_selector(owned["part"])[1] == "one"
    ):
        return replace(read_phrase(owned["part"]), owner=read_phrase(owned["owner"]))
    kind, of, contents = noun.partition(" of ")
    *first, last = kind.replace("tabletop", "table top").split() or [noun]
    single = singular(last)
    if first and single in PARTS and not of and first[-1] not in ("baseball", "spinning", "tank", "car"):
        return Query(single, None, single != last, Query(" ".join(first), selector))
    return Query(" ".join([*first, single]) + of + contents, selector, single != last or bool(every))


def singular(word: str) -> str:
    if word in _IRREGULAR:
        return _IRREGULAR[word]
    if word in _PAIRS + _ENDS_IN_S or not re.search(r"..[^sui']s$", word):
        return word
    for ending, single in (
        ("shelves", "shelf"),
        ("ookies", "ookie"),
        ("atoes", "ato"),
        ("ries", "ry"),
        ("dies", "dy"),
    ):
        if word.endswith(ending):
            return word.removesuffix(ending) + single
    return word[:-2] if word.endswith(("xes", "ches", "shes", "sses")) else word[:-1]
