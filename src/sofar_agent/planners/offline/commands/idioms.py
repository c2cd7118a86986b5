"""Goals that everyday speech leaves partly unsaid: "take the apple out of the bowl", "cover the pot with it".

Each rule spells the clause out in the grammar's own wording, so the grammar still judges every word.
"""

from dataclasses import replace
from functools import partial

from sofar_agent.language import lexicon
from sofar_agent.language.furniture import HOUSINGS, SHELVING
from sofar_agent.language.names import MAX_NAME_CHARS, kind_of, one_object
from sofar_agent.language.patterns import Cursor, Words, after, fits, meaning, read_whole
from sofar_agent.language.plurals import singular
from sofar_agent.language.referent import IT, Referent
from sofar_agent.language.templates import Rule, Slots, first_reading
from sofar_agent.language.tokens import as_typed, tokenise
from sofar_agent.planners.offline.commands.grammar.goals import read_goals
from sofar_agent.planners.offline.commands.grammar.objects import located_object
from sofar_agent.planners.offline.commands.grammar.places import read_place
from sofar_agent.planners.offline.commands.groups import read_group
from sofar_agent.planners.offline.commands.steps import GOAL, Step

VERBS = "take|remove|carry|add|cover|fill|cut|slice|empty"

_TAKE = "(take|get|remove|lift|pull|pick|move|fish)"
_CARRY = "(move|take|carry|bring|transfer|return|add|shift|relocate)"
_PUT = "(put|place|move|set|drop|transfer)"
_PART = "(left|right|front|back|middle|top|upper|bottom|lower) (compartment|section|shelf)"
_SOURCES = {
    "in": "out of|out from|from inside",
    "on": "[down] off [of]|down from|from on top of|(off|from) the top of",
    "": "from",
}
_LIDDED = ("pot", "pan", "saucepan", "teapot", "bowl", "dish", "box")
_ON_TABLE = [{"relation": "on"}]
_STORES = {
    "basket",
    "bin",
    "crate",
    "drawer",
    "sink",
    "trash",
    "toolbox",
    "caddy",
    "organiser",
    "organizer",
    *HOUSINGS,
}
_BOXES = lexicon.HOLDERS - lexicon.SURFACES | _STORES


def read_idiom(words: Words) -> Step | None:
    """The step that one clause asks for, if it is one of these."""
    step = first_reading(_RULES, _SLOTS, words)
    return step and replace(step, text=as_typed(words))


def _spelt_out(wording: str, **parts: Words) -> Step | None:
    """The one step of a wording such as "put {x} on {y}", with those words filled in."""
    words = tokenise(wording.format(**{name: " ".join(part) for name, part in parts.items()}))
    if group := read_group(words):
        return group
    goal, *others = read_goals(words)
    return None if others else Step.of(goal)


def _holding_relation(holder: Referent) -> str | None:
    """Whether things go "in" or "on" it. None for what holds nothing."""
    return "in" if holder.head in _BOXES else "on" if holder.head in lexicon.SURFACES | SHELVING else None


def _carried(x: Words, b: Referent, y: Words = ()) -> Step | None:
    """To take a thing "to" a plate is to put it on the plate, and "to" a lamp, to put it by the lamp."""
    relation = _holding_relation(b)
    if relation is None and b.head not in lexicon.NOUNS:
        return None  # It may hold things, or be no object at all.
    is_bulky = singular(x[-1]) in lexicon.HOLDERS | lexicon.STANDING_THINGS
    if relation == "in" and b.head not in _STORES and is_bulky:
        return None  # A plate that goes "to the mug" goes beside it.
    source = " from {y}" if y else ""
    return _spelt_out(f"move {{x}}{source} {relation or 'next to'} the {b}", x=x, y=y)


def _held_by(thing: Referent, b: Referent, source: str) -> Referent | None:
    """The thing, narrowed to the one that is in or on `b` now."""
    relation = source or _holding_relation(b)
    if thing == IT or thing.id is not None or b == IT or relation is None:
        return thing if relation else None
    held = replace(thing, relation=relation, references=(b,))
    return held if len(str(held)) <= MAX_NAME_CHARS and thing.head not in lexicon.POURED else None


def _taken_out(a: Referent, source: str, b: Referent) -> Step | None:
    is_loose_lid = a.head == "lid" and b.head in _LIDDED
    if a.head in lexicon.PARTS and not is_loose_lid and source != "in":
        return None  # A bottle's cap does not just lift off.
    held = _held_by(a, b, source)
    return Step("", GOAL, {"object": {"name": str(held)}, "position": _ON_TABLE}) if held else None


def _handed_out(a: Referent, source: str, b: Referent) -> Step | None:
    taken = _taken_out(a, source, b)
    return taken and Step("", "hold_out", {"object": taken.arguments["object"]})


def _cleared(b: Referent, source: str = "", kind: Referent | None = None) -> Step | None:
    held = _held_by(kind or Referent("thing", "thing"), b, source)
    if held is None or held.relation is None or (not source and b.head in ("trash", "bin")):
        return None
    arguments = {"pattern": "list", "kinds": [str(held)], "leave_out": [{"name": str(b)}]}
    return Step("", "arrange", arguments, each={"object": {"name": IT.name}, "position": _ON_TABLE})


def _located(located: Referent, place: Words) -> Step | None:
    """In "the apple on the plate into the bowl", only the second place can be where it goes."""
    step = None if "it" in place else _spelt_out("put it {place}", place=place)
    return step and step.renamed(IT.name, str(located))


def _names_things(words: Words) -> Words | None:
    """The words, if they can be the object of "put": one thing or several, with no place among them."""
    is_plural = fits("[all [of]] (the|my)", words[:-1]) and words[-1].endswith("s")
    return words if is_plural or one_object(words) else None


def _is_known(name: Words) -> bool:
    """Whether every word is known as part of a name, as the "sing" of "sing to the can" is not."""
    return set(map(singular, after("the|my", name))) <= lexicon.NOUNS | lexicon.ADJECTIVES


def _every_kind(words: Words) -> Referent | None:
    """The kind in "all the fruit" and "the cans"."""
    rest = after("(all|both) [of] [the]|every|the", words)
    return kind_of(rest) if rest and rest != words and not one_object(words) else None


def _picked_by_distance(words: Words) -> Referent | None:
    """As "the mug nearest the box", which cannot be where anything goes."""
    located = located_object(words)
    return located if located and located.relation in ("nearest", "farthest") else None


def _place_words(words: Words) -> Words | None:
    return words if read_whole(read_place, words) else None


_SLOTS: Slots = {
    "a": one_object,
    "b": one_object,
    "x": _names_things,
    "y": lambda words: words if one_object(words) else None,
    "kind": _every_kind,
    "ranked": _picked_by_distance,
    "side": lambda words: (
        words if fits("(on|at) (the|my) (left|right|front|back) [hand] [side]", words) else None
    ),
    "source": partial(meaning, _SOURCES),
    "place": _place_words,
    "motion": lambda words: _place_words(words) if Cursor(words).sees("(in|on) to|into|onto") else None,
    "located": lambda words: None if one_object(words) else located_object(words),
}
_RULES: list[Rule[Step]] = [
    (f"{_TAKE} <a> <source> <b>; {_TAKE} <a> <source> the {_PART} of <b>", _taken_out),
    (f"({_TAKE}|clear|dump|empty) (everything|all [of] the (things|objects|items)) <source> <b>", _cleared),
    ("(give|hand|pass|bring|fetch|get) (me|us) <a> <source> <b>", _handed_out),
    (f"{_TAKE} <kind> <source> <b>", _cleared),
    (f"{_TAKE} out <y>; {_TAKE} <y> out", partial(_spelt_out, "put {y} on the table")),
    (f"(empty|clear|unload) [out|off] <b> [out|off] [(on|onto) {lexicon.TABLE}]", _cleared),
    (f"{_CARRY} <x> [back|over] to <b>; {_CARRY} <x> from <y> [back|over] to <b>", _carried),
    ("<x> to <b>", lambda x, b: _carried(x, b) if _is_known(x) else None),
    # With no other place after it, the side cannot be saying which object is meant.
    (f"({_PUT}|i (want|would like)) <a> <side>", lambda a, side: _located(a, side)),
    (f"{_PUT} <ranked> <place>", lambda ranked, place: _located(ranked, place)),
    (
        "(pick up|grab|lift) <located>",
        lambda located: Step("", GOAL, {"object": {"name": str(located)}, "hold": True}),
    ),
    (f"{_PUT} <located> <motion>", lambda located, motion: _located(located, motion)),
    ("<located> ((should|must|needs to|has to) (go|be)|goes|belongs) <place>", _located),
    ("put away <x> <place>; put <x> away <place>", partial(_spelt_out, "put {x} {place}")),
    (
        f"{_PUT} <x> <place> [and|but] not <motion>; {_PUT} <x> <place> [and|but] not (in|on) <b>",
        lambda x, place, **_: _spelt_out("put {x} {place}", x=x, place=place),
    ),
    (f"{_PUT} it <place> instead", partial(_spelt_out, "put it {place}")),
    ("cover <y> with <x>", partial(_spelt_out, "put {x} on {y}")),
    (
        "fill [up] <y> [up] with <x>",
        lambda x, y: None if one_object(x) else _spelt_out("put {x} in {y}", x=x, y=y),
    ),
    ("unstack <x>", partial(_spelt_out, "put {x} on the table")),
    ("straighten up <y>; straighten <y> up", partial(_spelt_out, "stand {y} up")),
    (
        """(tip|transfer) the contents of <y> [out] (into|in) <x>; tip <y> out (into|in) <x>;
        tip out <y> (into|in) <x>""",
        partial(_spelt_out, "pour {y} into {x}"),
    ),
    ("(cut|slice) <y>", partial(_spelt_out, "cut {y} with the knife")),
    ("(pick up|grab|lift) <y> again; (pick|lift) <y> (up again|back up)", partial(_spelt_out, "pick up {y}")),
]
