"""A goal as a sentence, to show people the steps of a request."""

from sofar_agent.scene.arguments import ObjectRef
from sofar_agent.skills.place.goal_spec import SHIFTS, DirectionSpec, GoalSpec, PositionSpec
from sofar_agent.spatial.holders import describe_region

_RELATIONS = {
    "left": "to the left of",
    "right": "to the right of",
    "front": "in front of",
    "near": "next to",
    "centre": "in the middle of",
    "away_from": "away from",
}
_WAYS = {"left": "to the left", "right": "to the right", "front": "towards me", "back": "away from me"}
_POSTURES = {"up": "upright", "down": "upside down", "horizontal": "onto its side"}


def sentence(goal: GoalSpec) -> str:
    name = _called(goal.object)
    if goal.hold:
        return f"Pick up {name}"
    if goal.use is not None:
        target = _called(goal.use.target)
        deed = {"pour": "Pour {0} into {1}", "cut": "Cut {1} with {0}", "hang": "Hang {0} on {1}"}[
            goal.use.action
        ]
        return deed.format(name, target)
    if not goal.position:
        return f"Turn {name} {_directions(goal.directions)}"
    verb = "Move" if goal.position[0].relation in ("offset", *SHIFTS) else "Put"
    text = f"{verb} {name} {' and '.join(map(_position, goal.position))}"
    return f"{text}, and turn it {_directions(goal.directions)}" if goal.directions else text


def _called(reference: ObjectRef) -> str:
    is_bare = reference.name == "it" or reference.name.startswith("object ")
    return reference.name if is_bare else f"the {reference.name}"


def _position(place: PositionSpec) -> str:
    if place.xyz is not None:
        return "at ({:g}, {:g}, {:g})".format(*place.xyz)
    if place.region is not None and place.references:
        return describe_region(
            place.relation, place.region, _called(place.references[0]).removeprefix("the ")
        )
    if place.region is not None:
        return f"at the {place.region} of the table"
    distance = "" if place.distance_m is None else f"{place.distance_m * 100:g} cm "
    if place.direction is not None:
        return distance + _WAYS[place.direction]
    names = " and ".join(map(_called, place.references)) or "the table"
    if place.relation in SHIFTS and not place.references:
        names = "the middle of the table"
    return f"{distance}{_RELATIONS.get(place.relation, place.relation)} {names}"


def _directions(directions: list[DirectionSpec]) -> str:
    first, *others = directions
    if first.phrase != "top" or first.target not in _POSTURES:
        return "so that " + " and ".join(f"its {d.phrase} is pointing {_way(d)}" for d in directions)
    details = " and ".join(f"its {d.phrase} pointing {_way(d)}" for d in others)
    return _POSTURES[first.target] + (f", with {details}" if others else "")


def _way(direction: DirectionSpec) -> str:
    if direction.reference is not None:
        return f"{direction.target.replace('_', ' ')} {_called(direction.reference)}"
    return _WAYS.get(direction.target, direction.target)
