"""Which object stands in a goal's way, and the goal that takes it out of the way."""

from dataclasses import replace

import numpy as np

from sofar_agent.errors import GoalError, NoGraspError
from sofar_agent.motion.manipulation.pick_place import choices
from sofar_agent.motion.manipulation.placement import Placement, find_placements
from sofar_agent.skills.place.goal import Job
from sofar_agent.skills.workcell import Workcell
from sofar_agent.spatial.goals import Goal, PositionGoal
from sofar_agent.spatial.relations import wanted_support
from sofar_agent.spatial.scene_graph import SceneGraph
from sofar_agent.spatial.shapes import Shape

FINGER_ROOM_M = 0.04
LID_M = 0.02
"""A thing whose underside is this near to a container's rim, over its middle, closes it."""


def cover_of(graph: SceneGraph, goal: Goal) -> int | None:
    """The topmost thing that lies on or over the object, or closes the container that it leaves or enters."""
    key, bodies = goal.object_id, graph.bodies
    covers = [] if goal.use else [other for other in graph.others(key) if graph.support_of(other) == key]
    covers += [other for other in graph.others(key) if graph.is_under(key, other)]
    holders = [other for other in graph.others(key) if graph.is_inside(key, other)]
    for holder in [*holders, *(p.references[0] for p in goal.position if p.relation == "in")]:
        rim_z, mouth = bodies[holder].rim_z(), bodies[holder].mouth()
        covers += [
            other
            for other, body in graph.others(key, holder).items()
            if abs(body.points[:, 2].min() - rim_z) < LID_M + _thickness(body.shape)
            and body.shape.covers(mouth.center) > 0
            and body.shape.size[0] > mouth.size[1]
        ]
    if not covers:
        return None
    top = max(covers, key=lambda other: bodies[other].shape.top)
    return cover_of(replace(graph, bodies=graph.others(key)), Goal(top)) or top


def first_blocker(cell: Workcell, job: Job) -> Goal | None:
    """None unless the job could be done with some objects gone. What an earlier goal placed is left alone."""
    graph, goal = cell.sight.graph(), job.goal
    if cell.robot.arm is None:
        return None
    covers, open_graph = [], graph
    while (cover := cover_of(open_graph, goal)) is not None and cover not in goal.references:
        covers.append(cover)
        open_graph = replace(open_graph, bodies=open_graph.others(cover))
    support = wanted_support(goal, open_graph)
    placed = {old.subject for old in (*cell.standing, *cell.jobs) if old.met and old.binds}
    fixed = {goal.object_id, *goal.references, *placed}
    fixed |= {base for key in fixed & set(graph.bodies) if (base := graph.support_of(key)) is not None}
    loose = [key for key in open_graph.bodies if key not in fixed and key != support]
    placement = _feasible(
        cell, job, replace(open_graph, bodies=open_graph.others(*loose)), grasped=not covers
    )
    if placement is None:
        return None
    start = graph.bodies[goal.object_id].shape
    target = start.moved(placement.change)
    if covers:
        return _aside(covers[0], start, target)
    gaps = [
        (float(shape.gap(graph.bodies[key].shape)), key, shape) for key in loose for shape in (target, start)
    ]
    gap_m, key, crowded = min(gaps, key=lambda entry: entry[0], default=(np.inf, 0, start))
    return _aside(key, crowded, target) if gap_m < FINGER_ROOM_M else None


def _feasible(cell: Workcell, job: Job, graph: SceneGraph, *, grasped: bool) -> Placement | None:
    """What is covered has not been seen well enough to judge its grasps."""
    directions = cell.bearings.guess(job.subject, [part.phrase for part in job.goal.directions])
    try:
        with cell.log.stage("planning"):
            placements = find_placements(job.goal, graph, directions, job.start.center)
            if grasped:
                next(choices(cell.driver.kinematics, cell.grasper, graph, job.subject, placements))
    except (GoalError, NoGraspError):
        return None
    return placements[0]


def _aside(key: int, *spaces: Shape) -> Goal:
    def free(shape: Shape) -> PositionGoal:
        reach_m = shape.level_radius + FINGER_ROOM_M
        return PositionGoal("aside", distance_m=round(reach_m, 3), xyz=tuple(shape.center.tolist()))

    return Goal(key, tuple(free(shape) for shape in spaces))


def _thickness(shape: Shape) -> float:
    """Only a lid's upper side may have been seen."""
    return float(min(shape.size[2], shape.top - shape.bottom))
