"""First requests that suit what the robot sees, in words that need no connected model."""

from collections import Counter
from collections.abc import Mapping

from sofar_agent.perception.naming.vocabulary import head
from sofar_agent.spatial.shapes import Shape

MOST = 4
HOLDERS = {"bowl": "in", "basket": "in", "bin": "in", "plate": "on", "tray": "on"}
STANDING = ("bottle", "carton", "thermos", "vase")
HANDLED = ("mug", "teacup", "jug", "teapot", "pan", "saucepan", "hammer", "screwdriver", "knife")
SMALL_M = 0.12
"""Anything shorter probably fits in the hand, and in a bowl."""


def suggest(shapes: Mapping[int, Shape], names: Mapping[int, str], *, moves: bool, walks: bool) -> list[str]:
    """`names` has the objects whose kind is known. `moves` says whether their moves can be planned."""
    counts = Counter(names.values())
    single = {name: shapes[key] for key, name in names.items() if counts[name] == 1}
    called = [f"the {name}" for name in single]
    called += [f"object {key}" for key in shapes if names.get(key) not in single]
    commands = _moves(single) if moves else []
    if moves and called and not commands:
        commands = [f"Move {called[0]} 10 cm to the left"]
    if walks:
        commands += [f"Go to the front of the {name}" for name in list(single)[:2]]
    questions = [f"How far is {called[0]} from {called[1]}?"] if len(called) > 1 else []
    return ["What do you see?", *commands, *questions][:MOST]


def _moves(objects: Mapping[str, Shape]) -> list[str]:
    lying = [name for name, shape in objects.items() if head(name) in STANDING and _lies(shape)]
    handled = [name for name in objects if head(name) in HANDLED]
    holders = [name for name in objects if head(name) in HOLDERS]
    small = [name for name in objects if name not in holders + handled and objects[name].size[0] < SMALL_M]
    return [
        *(
            f"Put the {name} {HOLDERS[head(holder)]} the {holder}"
            for name, holder in zip(small[:1], holders, strict=False)
        ),
        *(f"Stand the {name} upright" for name in lying[:1]),
        *(f"Turn the {name} so its handle points right" for name in handled[:1]),
    ]


def _lies(shape: Shape) -> bool:
    return bool(shape.top - shape.bottom < 0.7 * shape.size[0])
