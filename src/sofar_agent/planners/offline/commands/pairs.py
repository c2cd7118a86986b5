"""Two objects, moved with regard to each other: "bring the two mugs closer together"."""

from functools import partial
from typing import Any

from sofar_agent.language.names import kind_of, one_object
from sofar_agent.language.patterns import Words, after, meaning, splits
from sofar_agent.language.templates import Rule, Slots, first_reading
from sofar_agent.language.tokens import as_typed
from sofar_agent.planners.offline.commands.steps import GOAL, Step

_MOVE = "(put|place|set|move|bring|push|pull|slide|nudge|spread|space|scoot)"
_EACH_OTHER = "(each other|one another)"
_RELATIONS = {
    "towards": f"[a (bit|little)] ((closer|nearer) (together|to {_EACH_OTHER})|towards {_EACH_OTHER})",
    "near": f"[right|close] (together|side by side|(next to|beside|close to|near) {_EACH_OTHER})",
    "away_from": f"[a (bit|little)] [farther] (apart|away from {_EACH_OTHER})",
}


def read_pair(words: Words) -> Step | None:
    """The step that one clause asks for, if it is about such a pair. The first of the two is moved."""
    goal = first_reading(_RULES, _SLOTS, words)
    return Step(as_typed(words), GOAL, goal) if goal else None


def _two_names(words: Words) -> tuple[str, str] | None:
    plural = after("(the|those|these) (two|2)|both [of] [the]", words)
    if plural and plural != words and (kind := kind_of(plural)):
        return f"leftmost {kind}", f"rightmost {kind}"
    for first, rest in splits(words):
        if rest[0] in ("and", "from") and (one := one_object(first)) and (other := one_object(rest[1:])):
            return None if one == other else (str(one), str(other))
    return None


def _goal(pair: tuple[str, str], relation: str = "away_from") -> dict[str, Any]:
    position = {"relation": relation, "references": [{"name": pair[1]}]}
    return {"object": {"name": pair[0]}, "position": [position]}


_SLOTS: Slots = {"pair": _two_names, "relation": partial(meaning, _RELATIONS)}
_RULES: list[Rule[dict[str, Any]]] = [(f"{_MOVE} <pair> <relation>; separate <pair>", _goal)]
