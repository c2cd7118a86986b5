"""The tool that turns a request about several objects into steps about one each."""

from itertools import pairwise
from math import ceil, dist, sqrt
from typing import Any, Literal

from pydantic import BaseModel, Field
from pydantic.json_schema import SkipJsonSchema

from sofar_agent.errors import GoalError, NotFoundError
from sofar_agent.memory.history import MOVED_M
from sofar_agent.scene.arguments import Arguments, ObjectRef, Phrase
from sofar_agent.scene.reports import rounded
from sofar_agent.skills.place.goal_spec import GoalSpec, PositionSpec
from sofar_agent.skills.workcell import Workcell
from sofar_agent.spatial.layouts import GAP_M, grid_places, moving_order
from sofar_agent.spatial.scene_graph import MIN_CAVITY_M, SceneGraph
from sofar_agent.spatial.shapes import convex_hull
from sofar_agent.spatial.words import Relation
from sofar_agent.tools.base import Tool, Toolbox

EVERYTHING = "everything"
Pattern = Literal["list", "row", "grid", "stack", "swap", "restore"]
Order = Literal["any", "given", "smallest_first", "largest_first", "shortest_first", "tallest_first"]


class ArrangeArguments(Arguments):
    pattern: Pattern = Field(
        description="list: only their ids, in a good order for packing. stack: from the bottom up. "
        "swap: two change places. restore: back to where they started."
    )
    objects: list[ObjectRef] = Field(default_factory=list, max_length=30)
    kinds: list[Phrase] = Field(
        default_factory=list,
        max_length=8,
        description=f"Adds every object of a kind, such as 'can', or '{EVERYTHING}'.",
    )
    leave_out: list[ObjectRef] = Field(default_factory=list, max_length=30)
    order: Order = Field(default="any", description="From the left, the front or the bottom.")
    along: Literal["left_to_right", "front_to_back"] = "left_to_right"
    columns: int | None = Field(default=None, ge=1, description="For grid.")


class Arrangement(BaseModel):
    ids: list[int]
    steps: list[str]
    """To pass on to plan_subtasks."""
    goals: SkipJsonSchema[list[GoalSpec]] = Field(default_factory=list, exclude=True)
    """The same steps as goals, for a planner that reads no English of ours."""


Step = tuple[str, GoalSpec]


def _arrange(box: Toolbox, arguments: ArrangeArguments) -> Arrangement:
    cell, pattern = box.cell, arguments.pattern
    keys = _members(box, arguments)
    graph = cell.scene.graph()
    if pattern == "swap" and len(keys) != 2:
        raise GoalError(f"A swap takes two different objects, and this has {len(keys)}. Say which two.")
    if pattern in ("row", "grid", "stack") and len(keys) < 2:
        raise GoalError(f"A {pattern} takes at least two objects, and I see only one. Name the others.")
    keys = _sorted(keys, arguments.order, graph, widest_first=pattern in ("list", "stack"))
    if pattern in ("row", "grid"):
        columns = len(keys) if pattern == "row" else arguments.columns or ceil(sqrt(len(keys)))
        along = graph.viewer.axis("right" if arguments.along == "left_to_right" else "back")
        places = grid_places(graph, keys, columns, along, ordered=arguments.order != "any")
        height = graph.main_support.z_m
        steps = [_to_place(key, [*rounded(places[key][:2]), height]) for key in moving_order(graph, places)]
    elif pattern == "restore":
        steps = [
            _step(f"Put object {key} back where it started", key, "back", since="start")
            for key in _displaced(cell, keys)
        ]
    else:
        steps = {"list": lambda *_: [], "stack": _stack, "swap": _swap}[pattern](keys, graph)
    return Arrangement(ids=keys, steps=[text for text, _ in steps], goals=[goal for _, goal in steps])


def _step(text: str, key: int, relation: Relation, *references: int, **details: Any) -> Step:
    """One object's move, in words and as a goal."""
    moved, *others = (ObjectRef(name=f"object {number}", id=number) for number in (key, *references))
    position = PositionSpec(relation=relation, references=others, **details)
    return text, GoalSpec(object=moved, position=[position])


def _to_place(key: int, xyz: list[float]) -> Step:
    return _step("Put object {} at ({:.3f}, {:.3f}, {:g})".format(key, *xyz), key, "xyz", xyz=xyz)


def _members(box: Toolbox, arguments: ArrangeArguments) -> list[int]:
    cell, named = box.cell, len(arguments.objects)
    keys = cell.perceiver.resolve([*arguments.objects, *arguments.leave_out])
    keys, left_out = keys[:named], keys[named:]
    if EVERYTHING in arguments.kinds:
        keys += cell.scene.graph().bodies
    for match in cell.perceiver.grounder.find(
        [kind for kind in arguments.kinds if kind != EVERYTHING], plural=True
    ):
        if not set(match.ids) - set(left_out):
            raise NotFoundError(f"I see no {match.phrase}. {cell.scene.listing()}")
        keys += match.ids
    keys = [key for key in dict.fromkeys(keys) if key not in left_out and key in cell.scene.objects]
    if not keys:
        raise GoalError("That leaves no object to arrange. Give `objects` or `kinds`.")
    return keys


def _sorted(keys: list[int], order: Order, graph: SceneGraph, *, widest_first: bool) -> list[int]:
    def measure(key: int) -> float:
        shape = graph.bodies[key].shape
        if order == "any":
            return -shape.footprint_m2
        size = (
            shape.top - shape.bottom if order[:4] in ("shor", "tall") else convex_hull(shape.vertices).volume
        )
        return -size if order in ("largest_first", "tallest_first") else size

    return keys if order == "given" or (order == "any" and not widest_first) else sorted(keys, key=measure)


def _stack(keys: list[int], graph: SceneGraph) -> list[Step]:
    """Each goes on the one before it, or in it if it fits."""
    steps = []
    for lower, upper in pairwise(keys):
        base = graph.bodies[lower]
        is_hollow = base.cavity_depth() > 2 * MIN_CAVITY_M
        nests = is_hollow and graph.bodies[upper].shape.footprint_m2 < base.mouth().footprint_m2
        relation: Relation = "in" if nests else "on"
        steps.append(_step(f"Put object {upper} {relation} object {lower}", upper, relation, lower))
    return steps


def _swap(keys: list[int], graph: SceneGraph) -> list[Step]:
    """The smaller one waits, because it is the easier to find room for."""
    first, second = sorted(keys, key=lambda key: graph.bodies[key].shape.radius)
    room_cm = round(100 * (graph.bodies[second].shape.radius + GAP_M))
    return [
        _step(
            f"Move object {first} aside to leave {room_cm} cm free", first, "aside", distance_m=room_cm / 100
        ),
        _step(f"Put object {second} where object {first} was", second, "back", first),
        _step(f"Put object {first} where object {second} was", first, "back", second),
    ]


def _displaced(cell: Workcell, keys: list[int]) -> list[int]:
    """Latest moved first, so that each finds its place as it left it."""
    cell.remember_places()
    memory = cell.memory
    moved = dict.fromkeys(move.key for move in reversed(memory.moves) if move.key in keys)
    turned = {key for key in moved if memory.first[key].quat_xyzw != memory.latest[key].quat_xyzw}
    away = {key for key in moved if dist(memory.first[key].center, memory.latest[key].center) > MOVED_M}
    if not away | turned:
        raise GoalError("I have not seen any of them anywhere but where they are.")
    return [key for key in moved if key in away | turned]


ARRANGE = Tool(
    "arrange",
    "Work out the steps for a row, a grid, a stack or a swap, or for putting things back. Moves nothing: "
    "pass its steps to plan_subtasks. An object in a step is given by its id.",
    ArrangeArguments,
    Arrangement,
    _arrange,
    ports=("arm",),
    plans=True,
    cues=(
        *("row", "line", "grid", "stack", "pile", "swap", "switch", "exchange", "restore", "arrange", "sort"),
        *("order", "tidy", "organi", "pack", "all", "every"),
    ),
)
