"""Requests to walk somewhere: "go to the front of the microwave", "stand behind the chair"."""

from functools import partial
from typing import Any

from sofar_agent.errors import NotUnderstoodError
from sofar_agent.language.amounts import read_length_m
from sofar_agent.language.lexicon import NEAR
from sofar_agent.language.names import one_object
from sofar_agent.language.patterns import Cursor, Words, fits, meaning, replaced, splits
from sofar_agent.language.referent import IT, Referent
from sofar_agent.language.templates import Rule, Slots, first_reading
from sofar_agent.language.tokens import as_typed
from sofar_agent.planners.offline.commands.grammar.joints import bare, clause_starts
from sofar_agent.planners.offline.commands.steps import Step
from sofar_agent.skills.navigate.skill import FARTHEST_M, NEAREST_M

MAX_STEPS = 20
MAX_CLAUSE_WORDS = 40

_GO = """
    (go|walk|move|head|navigate|drive|run|trot|come|get|step|travel|proceed|return|make your way
    |(move|take|get|bring) yourself) [straight] [on] [back] [over|up|round|around|across] [straight]
"""
_STAND = "(stand|wait|stop|park|stay|(position|place|put|park|station) yourself)"
_START = f"({_GO} [and|to] {_STAND}|{_GO}|{_STAND})"
_TO = "(to|towards|at|facing)"
_AT = f"({_TO}|on|by|in front of)"
"""Before a side. One stands on a chair's left, and not on a chair."""
_THEN = "[,] [and] [then]"
_FIND = f"([go [and]] (find|look for|search for|locate)|{_GO} to) <a> {_THEN} {_START} [right|directly]"
_FACING_IT = f"{_THEN} ([turn to|stop|stand] (face|facing|look at|looking at) it|(stop|wait) [there]) $"
_PREPOSITIONS = {
    "front": "[to|at] in front of|[to] before",
    "back": "[to] (behind|in back of)",
    "any": f"{NEAR}|closer to",
}
_FACE = "[hand] [side|face|end]"
_SIDES = {
    "front": f"front {_FACE}",
    "back": f"(back|rear|backside) {_FACE}",
    "left": f"left {_FACE}",
    "right": f"right {_FACE}",
    "any": f"side {_FACE}",
}
_PARTS = "door|doors|handle|handles|drawer|drawers|opening|screen|backrest"


def read_walk(words: Words) -> list[Step]:
    """The steps of a request to a robot that walks. Raises NotUnderstoodError unless every word is read."""
    if steps := _steps(bare(words), MAX_STEPS):
        return steps
    raise NotUnderstoodError(
        'I have no arm, and only walk to a side of a named object. Try wording like "Go to the front of the '
        'microwave". With a VLM, connected by --model, I take any wording.'
    )


def _steps(words: Words, most: int) -> list[Step]:
    """Read the longest clause first, since one may hold an "and" of its own."""
    if step := _step(words):
        return [step]
    for start in reversed(clause_starts(words)) if most > 1 else ():
        if step := _step(words[:start]):
            rest = bare(words[start:])
            lacks_verb = Cursor(rest).sees("[back] to|behind|in front of")
            later = _steps(("go", *rest) if lacks_verb else rest, most - 1)
            return [step, *later] if later else []
    return []


def _step(words: Words) -> Step | None:
    if len(words) > MAX_CLAUSE_WORDS:
        return None
    rest, distance = _without_distance(replaced(words, _FACING_IT, ""))
    arguments = first_reading(_RULES, _SLOTS, replaced(rest, _FACING_IT, ""))
    if arguments is None:
        return None
    if not NEAREST_M <= distance.get("distance_m", NEAREST_M) <= FARTHEST_M:
        raise NotUnderstoodError(
            f"The robot's middle stops {NEAREST_M:g} to {FARTHEST_M:g} m from an object. "
            "Give a distance in that range."
        )
    return Step(as_typed(words), "navigate_to", arguments | distance)


def _without_distance(words: Words) -> tuple[Words, dict[str, float]]:
    """Take out how far from the object to stop. "Stand 2 m from the sofa" is then "stand at the sofa"."""
    for before, rest in splits(words):
        cursor = Cursor(rest)
        cursor.take("[,] [and] [stop|stopping|stay|keep|keeping] [at|to [within]] [a distance of]")
        if (distance_m := read_length_m(cursor)) is None:
            continue
        if cursor.sees("to|towards|close|closer|nearer"):
            break  # "Go 1 m towards the sofa" says how far to walk, and not where to end.
        tail = cursor.take("[away|out|back|off] [from [it]]")
        joint = ("at",) if tail.endswith("from") else ()
        return (*before, *joint, *cursor.rest), {"distance_m": round(distance_m, 3)}
    return words, {}


def _side(words: Words) -> str | None:
    """A side, or a part that marks one: "the left side", "the door", "the pillow side"."""
    is_part = fits(_PARTS, words) or (words[1:] == ("side",) and words[0].isalpha() and words[0] != "the")
    return meaning(_SIDES, words) or (words[0] if is_part else None)


def _approach(a: Referent = IT, side: str | None = None, preposition: str | None = None) -> dict[str, Any]:
    said = side or preposition
    return {"object": {"name": str(a)}} | ({"side": said} if said else {})


_SLOTS: Slots = {
    "a": partial(one_object, tables=True),
    "side": _side,
    "preposition": partial(meaning, _PREPOSITIONS),
}
_RULES: list[Rule[dict[str, Any]]] = [
    (
        f"""{_FIND} <preposition> it; {_FIND} {_AT} (its|the) <side> [of it]; {_FIND} to it;
        {_START} [right|directly] <preposition> <a>;
        ({_START} [{_AT}]|approach|face) [the] <side> of <a>;
        ({_START} {_AT}|approach|face) <a> 's <side>; ({_START} {_AT}|approach|face) its <side>;
        ({_START} {_TO}|approach|face|reach) <a> (from|at) (its|the) <side>""",
        _approach,
    ),
    (f"({_START} {_TO}|approach|face|reach) <a> from behind", partial(_approach, side="back")),
    (f"({_START} {_TO}|approach|face) the <a> door", partial(_approach, side="door")),
    (f"({_START} {_TO}|approach|face) the <a> front", partial(_approach, side="front")),
    (f"({_START} {_TO}|approach|visit|reach|face|{_GO} [and] (face|find|look at)) <a>", _approach),
]
