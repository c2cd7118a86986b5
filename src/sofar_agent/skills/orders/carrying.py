"""Moving the hand through the air, with or without a load. The moves are straight, so nothing tilts."""

from abc import abstractmethod
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain, islice, product
from typing import Literal

import numpy as np
from pydantic import Field, model_validator

from sofar_agent.errors import GoalError, NoGraspError, NoPathError, TaskError
from sofar_agent.motion.paths.plan import Plan
from sofar_agent.motion.robots.hands import EffectorCommand, box_corners
from sofar_agent.scene.arguments import Arguments, ObjectRef
from sofar_agent.skills.goals import SkillGoal
from sofar_agent.skills.orders.order import NO_OBJECT, A, G, Order, OrderGoal
from sofar_agent.skills.place import planning
from sofar_agent.skills.place.goal import PlaceGoal
from sofar_agent.skills.place.skill import Place
from sofar_agent.skills.recovery import recover
from sofar_agent.skills.skill import Unfinished
from sofar_agent.skills.workcell import Workcell
from sofar_agent.spatial.goals import Check, Goal, Xyz
from sofar_agent.spatial.poses import UP, Array, shifted, transform
from sofar_agent.spatial.scene_graph import SceneGraph

MAX_SHIFT_M = 0.5
MAX_GRASPS = 12
CLEARANCE_M = 0.01
"""Over the table. Only setting a thing down, which goes by feel, comes closer."""
JUST_ABOVE_M = 0.03
ARRIVED_M = 0.01
NEIGHBOUR_GAP_M = 0.03
"""Room for the fingers, where a load is to be set down."""
OFFER_HEIGHTS_M, OFFER_REACHES_M = (0.2, 0.14, 0.08), (0.25, 0.2, 0.15, 0.1, 0.05, 0.0)
"""Where a thing is held out, best first: its underside over the table, and from the middle to the viewer."""
OFFER_SIDES_M = (0.0, 0.1, -0.1)
_WAYS = {"left": "to the left", "right": "to the right", "front": "towards you", "back": "away from you"}


class _CarryingOrder(Order[A, G]):
    """An order whose subject, if it has one, is picked up first and stays in the hand."""

    def subject_of(self, cell: Workcell, reference: ObjectRef | None) -> int:
        """The named object, or else the load. Any other load is set down."""
        key = cell.find(reference) if reference else cell.arm.carried or NO_OBJECT
        if cell.arm.attached is not None and not (key == cell.arm.carried and cell.arm.is_holding):
            recover(cell)
        cell.memory.focus = key or cell.memory.focus
        return key

    @abstractmethod
    def routes(self, cell: Workcell, goal: G) -> Iterator[list[Array]]:
        """Ways to the goal from where the subject is now, best first. Each is a list of straight offsets."""

    def plan(self, cell: Workcell, goal: G) -> Plan:
        """If the subject is not in the hand, `make_way` answers the refusal by picking it up."""
        if goal.subject not in (NO_OBJECT, cell.arm.carried):
            raise GoalError(f"I could not get hold of the {cell.scene.last_known(goal.subject).label}.")
        for route in self.routes(cell, goal):
            if not _can_follow(cell, cell.arm.joints(), route):
                continue
            planner = cell.arm.planner(cell.scene.graph_with_load())
            if cell.arm.carried is not None:
                planner.grip(cell.arm.carried)
                planner.steps.clear()  # It has been gripped already.
            with suppress(NoPathError):
                for offset in route:
                    planner.move_line("carry", offset)
                return planner.build()
        raise _no_way(goal)

    def make_way(self, cell: Workcell, goal: G, refusal: TaskError) -> tuple[Place, PlaceGoal] | None:
        """Pick the subject up, with a grasp that allows the move too. With none, it is not picked up."""
        if goal.subject in (NO_OBJECT, cell.arm.carried):
            return None
        picking = Place().goal_for(cell, Goal(goal.subject, held=True))
        planning.choose_grasp(cell, picking, None)
        choices, routes = picking.means.choices, list(self.routes(cell, goal))
        assert choices is not None
        with suppress(NoGraspError):
            for choice in islice(choices, MAX_GRASPS):
                if any(_can_follow(cell, choice.pair.pick.joints, route) for route in routes):
                    picking.means.choices = chain([choice], choices)
                    return Place(), picking
        raise _no_way(goal)

    def execute(self, cell: Workcell, goal: G, plan: Plan) -> Unfinished:
        super().execute(cell, goal, plan)
        _choose_place_below(cell)
        return None

    def check_hold(self, cell: Workcell, goal: G) -> list[Check]:
        is_held = cell.arm.carried == goal.subject and cell.arm.is_holding
        return [] if goal.subject == NO_OBJECT else [Check("in the gripper", is_held)]

    def supersedes(self, goal: G, older: SkillGoal) -> bool:
        return older.gives_way_to(goal.subject)


class MoveHandArguments(Arguments):
    direction: Literal["up", "down", "left", "right", "front", "back"]
    distance_m: float | None = Field(
        default=None, gt=0, le=MAX_SHIFT_M, description="Left out for down: to just above the table."
    )
    object: ObjectRef | None = None

    @model_validator(mode="after")
    def _says_how_far(self) -> "MoveHandArguments":
        if self.distance_m is None and self.direction != "down":
            raise ValueError(f"'{self.direction}' needs distance_m")
        return self


class ShiftGoal(OrderGoal, frozen=True):
    target: Xyz
    """Where the subject's centre is to be, or the tool if there is no subject."""


class MoveHand(_CarryingOrder[MoveHandArguments, ShiftGoal]):
    name = "move_hand"
    description = "Move the hand and its load straight, and stay in the air. An `object` is picked up first."
    arguments = MoveHandArguments
    cues = ("raise", "lift", "lower", "higher", "it up", "it down", "move up", "move down", "your")
    goal = ShiftGoal

    def bind(self, cell: Workcell, arguments: MoveHandArguments) -> ShiftGoal:
        key, graph = self.subject_of(cell, arguments.object), cell.scene.graph()
        distance_m = arguments.distance_m or max(_room_below_m(cell, key) - JUST_ABOVE_M, ARRIVED_M)
        offset = graph.viewer.axis(arguments.direction) * distance_m
        target = _position(cell, key) + offset
        what = "my hand" if key == NO_OBJECT else f"the {cell.scene.last_known(key).label}"
        _refuse_table(cell, key, offset, what)
        if not graph.workspace.contains(target) and arguments.direction not in ("up", "down"):
            raise GoalError(f"That would take {what} past the edge of my workspace. Try a shorter move.")
        shift = f"{round(100 * distance_m, 1):g} cm {_WAYS.get(arguments.direction, arguments.direction)}"
        reply = f"I moved {what} {shift}{'' if key == NO_OBJECT else ', and am holding it there'}."
        return ShiftGoal(subject=key, text=f"move {what} {shift}", reply=reply, target=tuple(target.tolist()))

    def routes(self, cell: Workcell, goal: ShiftGoal) -> Iterator[list[Array]]:
        yield [goal.target - _position(cell, goal.subject)]

    def verify(self, cell: Workcell, goal: ShiftGoal) -> list[Check]:
        miss_m = float(np.linalg.norm(goal.target - _position(cell, goal.subject)))
        return [*self.check_hold(cell, goal), Check.at_most("off its place by", miss_m, ARRIVED_M, "m")]


class HoldOutArguments(Arguments):
    object: ObjectRef | None = None


class HoldOut(_CarryingOrder[HoldOutArguments, OrderGoal]):
    name = "hold_out"
    description = "Hold an object, or the load, out to the user. It stays in the hand."
    arguments = HoldOutArguments
    cues = ("hold", "hand", "give", "pass", "bring", "fetch", "offer")
    goal = OrderGoal

    def bind(self, cell: Workcell, arguments: HoldOutArguments) -> OrderGoal:
        key = self.subject_of(cell, arguments.object)
        if key == NO_OBJECT:
            raise GoalError("I am not holding anything. Tell me what to give you.")
        label = cell.scene.last_known(key).label
        reply = f'I am holding the {label} out to you. Say "let go", and I will set it down.'
        return OrderGoal(subject=key, text=f"hold the {label} out", reply=reply)

    def routes(self, cell: Workcell, goal: OrderGoal) -> Iterator[list[Array]]:
        graph = cell.scene.graph_with_load()
        shape = graph.bodies[goal.subject].shape
        places = [
            graph.workspace.center + graph.viewer.front * reach_m + graph.viewer.right * side_m
            for reach_m, side_m in product(OFFER_REACHES_M, OFFER_SIDES_M)
        ]
        places = [place for place in places if graph.workspace.contains(place, shape.level_radius)]
        # Over free table, "let go" leaves it within the user's reach.
        places.sort(key=lambda place: not _has_room(graph, goal.subject, place))
        for target, height_m in product(places, OFFER_HEIGHTS_M):
            rise_m = graph.main_support.z_m + height_m - shape.bottom
            across = (target - shape.center) * (1, 1, 0)
            # It crosses the table at the greater of the two heights.
            legs = [UP * rise_m, across] if rise_m > 0 else [across, UP * rise_m]
            yield [leg for leg in legs if np.linalg.norm(leg) > ARRIVED_M / 2]

    def verify(self, cell: Workcell, goal: OrderGoal) -> list[Check]:
        graph = cell.scene.graph_with_load()
        shape = graph.bodies.get(goal.subject, cell.scene.last_known(goal.subject).body).shape
        reach_m = float((shape.center - graph.workspace.center) @ graph.viewer.front)
        height_m = shape.bottom - graph.main_support.z_m
        return [
            *self.check_hold(cell, goal),
            Check.at_least("over the table by", height_m, OFFER_HEIGHTS_M[-1] - ARRIVED_M, "m"),
            Check.at_least("on the viewer's side of the middle by", reach_m, -ARRIVED_M, "m"),
        ]


def _position(cell: Workcell, key: int) -> Array:
    """Where an object's centre is, in the hand or not; or the tool, for no object."""
    if key == NO_OBJECT:
        return cell.arm.tcp_to_world()[:3, 3]
    return cell.scene.graph_with_load().bodies.get(key, cell.scene.last_known(key).body).shape.center


def _can_follow(cell: Workcell, joints: Array, route: list[Array]) -> bool:
    """Whether the arm reaches along a route from a posture, whatever is in the way."""
    for offset in route:
        if (path := cell.arm.kinematics.line(joints, offset)) is None:
            return False
        joints = path[-1]
    return True


def _no_way(goal: OrderGoal) -> NoPathError:
    return NoPathError(f"I cannot {goal.text}: the way is blocked or out of reach. Try another place for it.")


def _room_below_m(cell: Workcell, key: int) -> float:
    """How far the hand and the object are above the table."""
    arm, graph = cell.arm, cell.scene.graph_with_load()
    hand = box_corners(arm.model.hand.boxes(EffectorCommand(arm.effector.state().joints)))
    lowest_m = float(transform(arm.tcp_to_world(), hand)[:, 2].min())
    if key != NO_OBJECT:
        lowest_m = min(lowest_m, graph.bodies[key].shape.bottom)
    return max(lowest_m - graph.main_support.z_m, 0.0)


def _refuse_table(cell: Workcell, key: int, offset: Array, what: str) -> None:
    """Raise GoalError if the hand or the object would end on the table, or under it."""
    room_m = _room_below_m(cell, key)
    if key not in (NO_OBJECT, cell.arm.carried) and offset[2] < CLEARANCE_M:
        raise GoalError(f"I am not holding {what}. Have me pick it up first.")
    if room_m + offset[2] < CLEARANCE_M:
        advice = "Try a shorter move" + ("" if key == NO_OBJECT else ', or say "let go"')
        raise GoalError(f"There is only {100 * room_m:.0f} cm between {what} and the table. {advice}.")


def _has_room(graph: SceneGraph, key: int, place: Array) -> bool:
    """Whether an object could stand on the table under a point, with room for the fingers."""
    shape = graph.bodies[key].shape
    neighbours = [*(body.shape for body in graph.others(key).values()), *graph.obstacles]
    is_free = all(shape.gap(other, place[:2]) > NEIGHBOUR_GAP_M for other in neighbours)
    return is_free and bool(graph.workspace.contains(place, shape.level_radius))


def _choose_place_below(cell: Workcell) -> None:
    """If the table is free under the load, that is where it will be set down. Else its last place stays."""
    arm, attached, graph = cell.arm, cell.arm.attached, cell.scene.graph_with_load()
    if attached is None or not _has_room(graph, attached.key, _position(cell, attached.key)):
        return
    offset = (arm.tcp_to_world() - attached.picked_at)[:3, 3]
    offset[2] = graph.main_support.z_m - cell.scene.last_known(attached.key).body.shape.bottom
    arm.note_attached("carried", replace(attached, bound_for=shifted(attached.picked_at, offset)))
