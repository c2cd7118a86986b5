"""The slots of a question: conditions such as "left of the mug", and ranks such as "second tallest"."""

from dataclasses import dataclass, replace
from functools import lru_cache, partial

from sofar_agent.language.lexicon import NEAR, RANKS, RELATIONS
from sofar_agent.language.patterns import Words, meaning
from sofar_agent.language.templates import Rule, Slots, first_reading
from sofar_agent.planners.offline.questions import subjects
from sofar_agent.planners.offline.questions.subjects import KEPT, VIEWER, Named

PUT = "[located|positioned|situated|placed|sitting|standing|lying|resting|set]"
POINTING = "(pointing|pointed|facing|aimed|aiming|oriented|turned|directed|looking|headed|heading)"
POINTS = "(point|points|face|faces|aim|aims|look|looks)"
AT = "[directly|straight|right|most directly|most nearly] [at|to|towards]"
FAR = "(farthest|most distant|most far|at the (greatest|longest|largest) distance)"
NEAREST = "(closest|nearest|at the (shortest|smallest|least) distance)"

_SIDES = {"left": "left", "right": "right"}
_PREPOSITIONS = {
    "front": "[directly] (in [the]|at the) front of",
    "behind": "[directly] (behind|in back of|at the back of|beyond)",
    "above": f"[directly] ({RELATIONS['up']})",
    "below": f"[directly] ({RELATIONS['down']})",
    "on": f"{RELATIONS['on']}|atop",
    "in": f"{RELATIONS['in']}|within",
    "near": f"[right] ({NEAR})",
    "parallel": "parallel (to|with)",
    "perpendicular": "perpendicular to|at (right angles|a right angle) to",
    "same_way": f"{POINTING} [in] the same (way|direction) as",
    "opposite_way": f"{POINTING} [in] the opposite (way|direction) (to|from|of|as)",
    "facing_away": f"{POINTING} away from",
    "facing": f"[directly] {POINTING} {AT}",
}
_STATES = {
    "upright": "[standing|placed|sitting] (upright|[the] right (way|side) up)|standing [up]",
    "upside_down": "[standing|placed|sitting|turned] upside down|inverted",
    "lying": "lying [down|flat]|[lying] on (its|their) (side|sides)|(tipped|knocked|fallen) over",
    "pointing_left": f"{POINTING} [to|towards] [the|my|your] left",
    "pointing_right": f"{POINTING} [to|towards] [the|my|your] right",
    "pointing_up": f"{POINTING} [straight] (up|upward)",
    "pointing_down": f"{POINTING} [straight] (down|downward)",
    "facing_away": f"{POINTING} (away|backward|[to|towards] the back)",
    "facing": f"{POINTING} [to|towards] the front",
}
_WAYS = {
    "left": "[to|on] [the] left [hand] [side] [of]",
    "right": "[to|on] [the] right [hand] [side] [of]",
    "in front": "in front [of]",
    "behind": "behind",
    "above": RELATIONS["up"],
    "below": RELATIONS["down"],
    "up": "up|upward",
    "down": "down|downward",
    "towards me": "(towards|at) (me|us|you|the (camera|viewer))",
    "away from me": "away [from (me|us|you|it|the (camera|viewer))]",
    "upright": _STATES["upright"],
    "upside down": _STATES["upside_down"],
    "lying on its side": _STATES["lying"],
}
AIMED: tuple[str, ...] = ("facing", "facing_each_other", "facing_away", "same_way", "opposite_way")
AIMED += tuple(state for state in _STATES if "pointing" in state)


@dataclass(frozen=True)
class Condition:
    name: str
    references: tuple[Named, ...] = ()
    own_side: bool = False


@dataclass(frozen=True)
class Rank:
    by: str
    place: int
    """An index into the order, least first."""
    references: tuple[Named, ...] = ()


_ORDINALS = dict(enumerate(RANKS.values(), 1))
_MOST = {
    Rank("height", -1): "tallest|greatest in height",
    Rank("height", 0): "shortest",
    Rank("length", -1): "longest",
    Rank("width", -1): "widest|broadest",
    Rank("width", 0): "narrowest",
    Rank("thickness", -1): "thickest",
    Rank("thickness", 0): "thinnest",
    Rank("volume", -1): "largest|biggest",
    Rank("volume", 0): "smallest|tiniest",
    Rank("elevation", -1): "highest [up]|topmost|uppermost|at the top",
    Rank("elevation", 0): "lowest [down]|at the bottom",
    Rank("left_to_right", 0): "left most|(farthest|most) [to|on] [the] left|(on|at|to) the far left",
    Rank("left_to_right", -1): "right most|(farthest|most) [to|on] [the] right|(on|at|to) the far right",
    Rank("distance", 0): f"{NEAREST}|frontmost",
    Rank("distance", -1): f"{FAR} [away|back]|rearmost",
}
_MORE = {
    Rank("height", -1): "taller",
    Rank("height", 0): "shorter",
    Rank("length", -1): "longer",
    Rank("width", -1): "wider|broader",
    Rank("width", 0): "narrower",
    Rank("thickness", -1): "thicker",
    Rank("thickness", 0): "thinner",
    Rank("volume", -1): "larger|bigger",
    Rank("volume", 0): "smaller",
    Rank("elevation", -1): "higher [up]",
    Rank("elevation", 0): "lower [down]",
    Rank("left_to_right", 0): "(farther|more) [to] [the] left",
    Rank("left_to_right", -1): "(farther|more) [to] [the] right",
    Rank("distance", 0): "closer|nearer",
    Rank("distance", -1): "farther [away|back]|more distant",
}
_FROM = {
    Rank("left_to_right", 0): "from the left|from left to right",
    Rank("left_to_right", -1): "from the right|from right to left",
    Rank("elevation", -1): "from the top",
    Rank("elevation", 0): "from the bottom",
}


def measured_from(rank: Rank, b: Named) -> Rank | None:
    return replace(rank, references=() if b == VIEWER else (b,)) if rank.by == "distance" else None


def _nth(nth: int, rank: Rank) -> Rank:
    return replace(rank, place=nth - 1 if rank.place == 0 else -nth)


def _related(preposition: str, b: Named) -> Condition | None:
    if preposition in ("same_way", "opposite_way"):
        return Condition(preposition, (b.aimed(),))
    if preposition in ("on", "in") and b.part:  # "In front of" and "on top of" name no part.
        return Condition("on", (Named(b.name),)) if (preposition, b.part) == ("on", "top") else None
    return Condition(preposition, (b,))


_CONDITIONS: list[Rule[Condition]] = [
    ("<state>", lambda state: Condition(state)),
    (
        f"{PUT} [directly] [to|on|at] [the|my] <side> [hand] [side] (of|from) <b>",
        lambda side, b: Condition(side, (b,)),
    ),
    (
        f"{PUT} (to|on|at) <b> 's [own] <side> [hand] [side]",
        lambda b, side: Condition(side, (b,), own_side=not b.is_fixture),
    ),
    (f"{PUT} (to|on|at) (the|my|your) <side> [hand] [side]", lambda side: Condition(side)),
    (f"{PUT} [in] between <pair>", lambda pair: Condition("between", pair)),
    (f"{PUT} <preposition> <b>", _related),
]
_RANKS: list[Rule[Rank]] = [
    ("[the] <most>; [the] <more>", lambda most=None, more=None: most or more),
    ("[the] <most> (to|from) <b> [centre to centre]", lambda most, b: measured_from(most, b)),
    ("[the] <most> <b>", lambda most, b: measured_from(most, b) if most.place == 0 else None),
    ("[the] <more> (to|from) <b> [centre to centre]", lambda more, b: measured_from(more, b)),
    ("[the] <nth> <most>", lambda nth, most: _nth(nth, most)),
    ("[the] <nth> <most> (to|from) <b>", lambda nth, most, b: measured_from(_nth(nth, most), b)),
    ("[the] <nth> [one|object|item|thing] [counting] <end>", lambda nth, end: _nth(nth, end)),
]


@lru_cache(KEPT)
def _read_condition(words: Words) -> Condition | None:
    return first_reading(_CONDITIONS, SLOTS, words)


@lru_cache(KEPT)
def _read_rank(words: Words) -> Rank | None:
    return first_reading(_RANKS, SLOTS, words)


@lru_cache(KEPT)
def _read_ways(words: Words) -> tuple[str, ...] | None:
    """The alternatives in "left or right", "upright, upside down or on its side"."""
    for at in range(1, len(words) - 1):
        if words[at] in (",", "or") and (first := meaning(_WAYS, words[:at])):
            rest = words[at + 1 + (words[at + 1] == "or") :]
            last = meaning(_WAYS, rest)
            if others := (last,) if last else _read_ways(rest):
                return (first, *others)
    return None


SLOTS: Slots = {
    **dict.fromkeys("abc", subjects.read_one),
    "kind": subjects.read_kind,
    "sort": subjects.read_sort,
    "several": subjects.read_several,
    "pair": subjects.read_pair,
    "condition": _read_condition,
    "rank": _read_rank,
    "ways": _read_ways,
    **dict.fromkeys(("way", "other_way"), partial(meaning, _WAYS)),
    "side": partial(meaning, _SIDES),
    "preposition": partial(meaning, _PREPOSITIONS),
    "state": partial(meaning, _STATES),
    "most": partial(meaning, _MOST),
    "more": partial(meaning, _MORE),
    "nth": partial(meaning, _ORDINALS),
    "end": partial(meaning, _FROM),
}
