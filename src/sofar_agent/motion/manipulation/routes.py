"""The way to a goal that no pick and place can reach: pushes, swings, tips, and perhaps a last grasp.

The search is over the poses in which the object rests between two maneuvers, fewest maneuvers first.
"""

from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, islice

import numpy as np

from sofar_agent.errors import GoalError
from sofar_agent.motion.grasping.grasps import Grasp, Grasper
from sofar_agent.motion.manipulation.maneuvers import Maneuver, Surroundings
from sofar_agent.motion.manipulation.pairing import PairSearch
from sofar_agent.motion.manipulation.pick_place import REGRASP_TRIALS, Choice
from sofar_agent.motion.manipulation.placement import Placement, find_placements, place_rests
from sofar_agent.motion.manipulation.pushes import plan_pushes
from sofar_agent.motion.manipulation.rolling import next_sides
from sofar_agent.motion.manipulation.stable_poses import AIM_WITHIN_RAD, SAME_REST_RAD, spins
from sofar_agent.motion.manipulation.swings import plan_swings
from sofar_agent.motion.manipulation.tips import plan_tips
from sofar_agent.motion.robots.kinematics import Kinematics
from sofar_agent.spatial.directions import Direction
from sofar_agent.spatial.goals import Goal, PositionGoal
from sofar_agent.spatial.poses import UP, Array, angle_between, transform
from sofar_agent.spatial.relations import check_position, direction_error_rad, position_limits, target_vector
from sofar_agent.spatial.scene_graph import SceneGraph

MAX_TURNS, MAX_RESTS, MAX_WANTED_SIDES = 3, 10, 4
LEAST_SLACK = 0.4
"""A goal counts as reached this far inside its limits, in planning margins."""
IN_THE_OPEN_M, OPEN_SPOTS = 0.05, 2
"""A push that only makes way for the next step moves the object at least this far."""


@dataclass(frozen=True, eq=False)
class Job:
    """A goal for one object, and the means that may be used."""

    kinematics: Kinematics
    grasper: Grasper
    goal: Goal
    start: Array
    """The object's centre when the goal was set."""
    may_turn: bool = True
    """Whether it may be brought onto another side."""
    may_lift: bool = True
    """Whether a pick and place may end the job."""
    failed: Sequence[Grasp] = ()


@dataclass(frozen=True, eq=False)
class Route:
    maneuvers: tuple[Maneuver, ...]
    then: Choice | None = None
    """The pick and place that ends the job, if one is needed."""


def find_route(job: Job, graph: SceneGraph, directions: Mapping[str, Direction]) -> Route | None:
    """A route with no maneuver means that the goal holds already. None if there is no route."""
    if graph.support_of(job.goal.object_id) is not None:
        return None  # Whatever it rests on might be dragged along.
    first = _Rest(job, graph, directions)
    return first.finish() or next(filter(None, map(_Rest.finish, _rests_after(first))), None)


def is_reached(goal: Goal, graph: SceneGraph, directions: Mapping[str, Direction], start: Array) -> bool:
    """Whether the object meets the goal where it lies in the graph, with a little to spare."""
    shape = graph.bodies[goal.object_id].shape
    limits = position_limits(goal, graph, shape, start, shape.center[None, :2])
    errors_rad = [
        direction_error_rad(directions[part.phrase].options, target_vector(part, graph, shape.center))
        for part in goal.directions
    ]
    return (
        not goal.held
        and all(limit.slack()[0] > LEAST_SLACK for limit in limits)
        and all(error_rad < AIM_WITHIN_RAD for error_rad in errors_rad)
        and all(check.ok for check in check_position(goal, graph, start))
    )


def _rests_after(first: "_Rest") -> Iterator["_Rest"]:
    """The rests that maneuvers lead to. A push into the open is tried only once turning has failed."""
    yield from islice(_turned(first), MAX_RESTS)
    for rest in islice(first.in_the_open(), OPEN_SPOTS):
        yield rest
        yield from islice(_turned(rest), MAX_RESTS // OPEN_SPOTS)


def _turned(first: "_Rest") -> Iterator["_Rest"]:
    """Each new side is followed at once by a try for a wanted one."""
    waiting, seen = deque([first] if first.job.may_turn else []), [first.down]
    while waiting:
        rest = waiting.popleft()
        if rest is first:
            yield from rest.on_wanted_sides()
        for side in next_sides(rest.around.body) if rest.turns < MAX_TURNS - 1 else ():
            down = rest.turn.T @ side
            if all(angle_between(down, other) > SAME_REST_RAD for other in seen):
                seen.append(down)
                for onward in rest.turned_onto(side, rest.around.body.shape.center):
                    waiting.append(onward)
                    yield onward
                    yield from onward.on_wanted_sides()


@dataclass(frozen=True, eq=False)
class _Rest:
    """The object as it lies after some maneuvers."""

    job: Job
    graph: SceneGraph
    directions: Mapping[str, Direction]
    maneuvers: tuple[Maneuver, ...] = ()
    turn: Array = field(default_factory=lambda: np.eye(3))
    """Its rotation since the start."""
    turns: int = 0

    @property
    def down(self) -> Array:
        """The side that it lies on, as that faced at the start."""
        return self.turn.T @ -UP

    @cached_property
    def around(self) -> Surroundings:
        return Surroundings(self.job.kinematics, self.graph, self.job.goal.object_id)

    @cached_property
    def placements(self) -> list[Placement]:
        try:
            return find_placements(self.job.goal, self.graph, self.directions, self.job.start)
        except GoalError:
            return []

    @cached_property
    def grasps(self) -> list[Grasp]:
        return list(self.job.grasper.propose(self.around.body, self.job.kinematics.robot.hand))

    def finish(self) -> Route | None:
        """The route that ends from here with nothing more, with a pick and place, or with pushes."""
        job = self.job
        if is_reached(job.goal, self.graph, self.directions, job.start):
            return Route(self.maneuvers)
        if self.maneuvers and job.may_lift:
            search = PairSearch(job.kinematics, self.graph, job.goal.object_id, self.grasps)
            if (pair := next(search.pairs(self.placements, REGRASP_TRIALS), None)) is not None:
                return Route(self.maneuvers, Choice(pair, search))
        pushes = None if job.goal.held else plan_pushes(self.around, self.placements)
        return None if pushes is None else Route((*self.maneuvers, *pushes))

    def on_wanted_sides(self) -> Iterator["_Rest"]:
        """The object on each side that a placement has down, as near to that placement as may be."""
        sides = [-UP]
        for placement in self.placements:
            side = placement.change[:3, :3].T @ -UP
            if len(sides) <= MAX_WANTED_SIDES and all(angle_between(side, s) > SAME_REST_RAD for s in sides):
                sides.append(side)
                yield from self.turned_onto(side, transform(placement.change, self.around.body.shape.center))

    def turned_onto(self, side: Array, aim: Array) -> Iterator["_Rest"]:
        """The object on another side, if one maneuver can do that. A grasp is surer than fingertips."""
        swings = plan_swings(self.around, self.grasps, side, aim, self.job.failed)
        for maneuver in islice(chain(swings, plan_tips(self.around, side)), 1):
            yield replace(self._after([maneuver]), turns=self.turns + 1)

    def in_the_open(self) -> Iterator["_Rest"]:
        """The object pushed to where it has room all round, near the middle of the workspace."""
        graph, center = self.graph, self.around.body.shape.center
        anywhere = Goal(self.job.goal.object_id, (PositionGoal("on"),))
        spots = place_rests(anywhere, graph, {}, graph.workspace.center, spins(-UP, 0.0))
        taken = [center]
        while spots := [
            spot
            for spot in spots
            if np.linalg.norm(transform(spot.change, center) - taken, axis=1).min() > IN_THE_OPEN_M
        ]:
            if (pushes := plan_pushes(self.around, spots)) is None:
                return
            rest = self._after(pushes)
            taken.append(rest.around.body.shape.center)
            yield rest

    def _after(self, maneuvers: Sequence[Maneuver]) -> "_Rest":
        change, key = np.eye(4), self.job.goal.object_id
        for maneuver in maneuvers:
            change = maneuver.change @ change
        return replace(
            self,
            graph=self.graph.with_body(key, self.around.body.moved(change)),
            directions={phrase: old.rotated(change[:3, :3]) for phrase, old in self.directions.items()},
            maneuvers=(*self.maneuvers, *maneuvers),
            turn=change[:3, :3] @ self.turn,
        )
