"""What a tuned VLM is told and how it replies. Its training data and the planner both use these forms.

    <picture> Objects (right, front, height in cm): 1: -12 3 9; 2: 20 -8 5; 3: 4 15 11
    Put the taller mug behind the bowl, handle to the left.
                                                        find every mug, bowl
    mug: 1 left far small short, 3 right near big tall; bowl: 2
                                                        move 3; place behind 2; point handle left

The model reads the request and names what to find. Perception finds it, and the model then states the goal.
In place of either reply it may refuse: `cannot`, `missing NAME` or `which NAME`.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sofar_agent.errors import AmbiguousError, NotFoundError, NotUnderstoodError
from sofar_agent.skills.place.goal_spec import GoalSpec
from sofar_agent.spatial.scene_graph import SceneGraph
from sofar_agent.spatial.selectors import select

CANNOT = "cannot"
MAX_NAMES = 4
MAX_QUOTED_CHARS = 120
COMPARISONS = {
    "left": "leftmost",
    "right": "rightmost",
    "near": "nearest",
    "far": "farthest",
    "big": "largest",
    "small": "smallest",
    "tall": "tallest",
    "short": "shortest",
}
"""The scene graph's words for objects of one kind, and the selector that earns each."""
ABILITY = "It takes one request to move or turn one object, such as 'put the mug left of the bowl'."

Found = Mapping[str, Sequence[int]]
"""Each name, and the objects that perception takes it for."""

_NAME = re.compile(r"(?P<every>every )?(?P<name>\w[\w '’-]{0,79})")
_ID, _CM = r"\d{1,4}", r"(?P<cm>\d{1,3}) cm"
_PLACE = re.compile(rf"place (?P<relation>[a-z]+)(?P<ids>( {_ID})*)( gap {_CM})?")
_SHIFT = re.compile(rf"shift (?P<direction>[a-z]+) {_CM}")
_POINT = re.compile(rf"point (?P<phrase>[a-z][a-z -]*?) ((?P<aim>towards|away) (?P<id>{_ID})|(?P<to>[a-z]+))")
_TURN = re.compile(r"turn (?P<degrees>\d{1,3})( (?P<way>clockwise|anticlockwise))?")


@dataclass(frozen=True)
class Sought:
    name: str
    every: bool = False
    """The request chooses among several of the kind, so all of them are wanted."""

    def __str__(self) -> str:
        return "every " * self.every + self.name


def opening(graph: SceneGraph, instruction: str) -> str:
    """The first message, which goes with the marked picture. Places are from the middle of the table."""
    nodes = []
    for key, body in sorted(graph.bodies.items()):
        shape, viewer = body.shape, graph.viewer
        offset = shape.center - graph.workspace.center
        lengths_m = (offset @ viewer.right, offset @ viewer.front, shape.top - shape.bottom)
        nodes.append(f"{key}: {' '.join(str(round(100 * float(length))) for length in lengths_m)}")
    listed = "; ".join(nodes) or "none"
    return f"Objects (right, front, height in cm): {listed}\n{' '.join(instruction.split())}"


def findings(graph: SceneGraph, found: Found) -> str:
    """The second message: which objects bear each name, and how those of one name differ."""

    def listed(keys: Sequence[int]) -> str:
        words = comparisons(graph, keys)
        return ", ".join(" ".join([str(key), *words[key]]) for key in sorted(keys)) or "none"

    return "; ".join(f"{name}: {listed(keys)}" for name, keys in found.items())


def comparisons(graph: SceneGraph, keys: Sequence[int]) -> dict[int, list[str]]:
    """The words that fit each object alone among these."""
    winners = {word: select(way, keys, graph) for word, way in COMPARISONS.items() if len(keys) > 1}
    return {key: [word for word, winner in winners.items() if winner == [key]] for key in keys}


def search(sought: Sequence[Sought]) -> str:
    return f"find {', '.join(map(str, sought))}"


def read_search(reply: str) -> list[Sought]:
    verb, _, rest = _plain(reply).partition(" ")
    names = [_NAME.fullmatch(name.strip()) for name in rest.split(",")]
    if verb != "find" or not all(names) or len(names) > MAX_NAMES:
        raise _unread(reply)
    return list({n["name"]: Sought(n["name"], bool(n["every"])) for n in names if n}.values())


def read_findings(message: str) -> Found:
    pairs = (part.partition(": ") for part in message.split("; "))
    return {name: [int(key) for key in re.findall(_ID, listed)] for name, _, listed in pairs}


def read_goal(reply: str, found: Found) -> GoalSpec:
    """Raises the reply's own refusal, or NotUnderstoodError if it is no goal for these objects."""
    first, *clauses = (clause.strip() for clause in _plain(reply).split(";"))
    verb, _, name = first.partition(" ")
    if verb == "missing" and name in found and not found[name]:
        raise NotFoundError(f"I see no {name}. Put it in view, or use another name for it.")
    if verb == "which" and len(found.get(name, ())) > 1:
        raise AmbiguousError(
            f"Objects {' and '.join(map(str, found[name]))} could each be the {name}. Ask again and say "
            f"which one, such as 'the leftmost {name}'."
        )
    if verb != "move" or not re.fullmatch(_ID, name):
        raise _unread(reply)
    objects = {str(key): {"name": noun, "id": key} for noun, keys in found.items() for key in keys}
    try:
        fields: dict[str, Any] = {"object": objects[name], "position": [], "directions": []}
        for clause in clauses:
            _add_clause(fields, clause, objects)
        goal = GoalSpec.model_validate(fields)
    except (KeyError, ValueError):
        raise _unread(reply) from None
    # A goal that leaves out an object of the request is only part of what was asked for.
    used = {reference.id for reference in goal.objects}
    if goal.object in goal.objects[1:] or not all(used & set(keys) for keys in found.values()):
        raise _unread(reply)
    return goal


def _add_clause(fields: dict[str, Any], clause: str, objects: Mapping[str, Any]) -> None:
    if place := _PLACE.fullmatch(clause):
        references = [objects[key] for key in place["ids"].split()]
        fields["position"].append({"relation": place["relation"], "references": references} | _gap(place))
    elif shift := _SHIFT.fullmatch(clause):
        fields["position"].append({"relation": "offset", "direction": shift["direction"]} | _gap(shift))
    elif point := _POINT.fullmatch(clause):
        target = point["to"] or {"towards": "towards", "away": "away_from"}[point["aim"]]
        reference = objects[point["id"]] if point["id"] else None
        fields["directions"].append({"phrase": point["phrase"], "target": target, "reference": reference})
    elif (turn := _TURN.fullmatch(clause)) and "turn_deg" not in fields:
        fields["turn_deg"] = int(turn["degrees"]) * (-1 if turn["way"] == "clockwise" else 1)
    else:
        raise ValueError(clause)


def _gap(clause: re.Match[str]) -> dict[str, float]:
    return {"distance_m": int(clause["cm"]) / 100} if clause["cm"] else {}


def _plain(reply: str) -> str:
    return " ".join(reply.lower().split()).removesuffix(".")


def _unread(reply: str) -> NotUnderstoodError:
    if _plain(reply) == CANNOT:
        return NotUnderstoodError(f"The tuned model declined the request. {ABILITY}")
    return NotUnderstoodError(
        f"The tuned model's reply is no goal that I can use: {reply.strip()[:MAX_QUOTED_CHARS]!r}. {ABILITY}"
    )
