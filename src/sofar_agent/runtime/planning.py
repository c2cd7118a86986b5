"""From a job to its means. Each step reuses what is still valid for the scene as last seen."""

from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from sofar_agent.errors import NoGraspError
from sofar_agent.motion.grasps import Grasp, Grasper
from sofar_agent.motion.hands import Hand
from sofar_agent.motion.jobs import Choice, Transfer, choices, naive_choices, plan_transfer, stroke_choices
from sofar_agent.motion.placement import find_placements
from sofar_agent.runtime import uses
from sofar_agent.runtime.job import Job, Plan
from sofar_agent.runtime.verification import measure, still_upright
from sofar_agent.runtime.workcell import Workcell
from sofar_agent.spatial.clouds import distances
from sofar_agent.spatial.goals import DirectionGoal, Goal
from sofar_agent.spatial.poses import UP, Array
from sofar_agent.spatial.relations import describe_goal, direction_error_rad, position_limits
from sofar_agent.spatial.scene_graph import Body

UPRIGHT_RAD = np.radians(15)
TALL_RATIO = 1.5
"""Whatever its top is, a thing this much higher than it is thick could fall over."""
ROD_RATIO = 2.5
"""A spoon this slender may be stood on end in a holder, though it lay the right way up."""
CLEARLY_AIMED_DEG = 10.0
PART_SHARE = 0.4
"""A part is taken to be this much of the object's reach in the part's direction."""
ON_PART_M = 0.012


def new_job(cell: Workcell, goal: Goal) -> Job:
    key, bearings = goal.object_id, cell.bearings
    for part in goal.directions:
        # Either end of a can is its top, yet whoever asks for it upside down wants it turned over.
        if (part.phrase, part.target) in (("top", "down"), ("bottom", "up")):
            bearings.pin_upper_end(key, part.phrase, 1 if part.phrase == "top" else -1)
    usage = uses.prepare(goal.use, key, cell.sight) if goal.use else None
    stood_upright, shape = False, cell.sight.track(key).body.shape
    is_lying_rod = shape.size[0] > ROD_RATIO * max(shape.size[1], shape.top - shape.bottom)
    if not goal.directions and not (goal.is_insertion and is_lying_rod):
        top = bearings.guess(key, ["top"])["top"]
        is_tall = shape.top - shape.bottom > TALL_RATIO * shape.size[2]
        stood_upright = bool(direction_error_rad(top.options, UP) < UPRIGHT_RAD if top.sure else is_tall)
    graph = cell.sight.graph()
    job = Job(cell.new_id("g"), goal, describe_goal(goal, graph), graph.bodies[key].shape, stood_upright)
    job.max_attempts = 1 if cell.naive else job.max_attempts
    job.usage, job.held_at_start = usage, usage is None and clearly_holds(cell, job)
    return job


def clearly_holds(cell: Workcell, job: Job) -> bool:
    """With room to spare, so that the error of seeing cannot make doing nothing wrong."""
    graph, checks = cell.sight.graph(), measure(job, cell.sight, cell.bearings)
    shape = graph.bodies[job.goal.object_id].shape
    limits = position_limits(job.goal, graph, shape, job.start.center, shape.center[None, :2])
    aims = checks[len(checks) - len(job.goal.directions) :]
    return (
        all(check.ok for check in checks)
        and all(limit.slack()[0] > 0.7 for limit in limits)
        and all((check.measured or 0) < CLEARLY_AIMED_DEG for check in aims)
        and (job.attempts > 0 or not any(part.relation == "offset" for part in job.goal.position))
    )


def is_current(cell: Workcell, plan: Plan | None) -> bool:
    return plan is not None and plan.revision == cell.sight.tracker.revision


def place(cell: Workcell, job: Job) -> Plan:
    if job.plan is not None and is_current(cell, job.plan):
        return job.plan
    goal, sight = job.goal, cell.sight
    for key in goal.references:
        sight.track(key)
    sight.inspect(goal.object_id)
    for part in goal.position:
        if part.relation in ("on", "in") and part.references:
            sight.inspect(part.references[0])
    if job.stood_upright and not still_upright(job, sight, cell.bearings).ok:
        goal = replace(goal, directions=(DirectionGoal("top", "up"),))
    directions = cell.bearings.require(goal.object_id, [part.phrase for part in goal.directions])
    with cell.log.stage("planning"):
        placements = find_placements(goal, sight.graph(), directions, job.start.center)
    job.plan = Plan(cell.new_id("p"), sight.tracker.revision, placements)
    job.target = placements[0].change
    return job.plan


def choose_grasp(cell: Workcell, job: Job) -> Choice:
    plan, key, grasper = place(cell, job), job.goal.object_id, cell.grasper
    if job.part is not None:
        grasper = _OnPart(grasper, part_points(cell, key, job.part), job.part)
    with cell.log.stage("planning"):
        problem = (cell.driver.kinematics, grasper, cell.sight.graph(), key, plan.placements)
        if plan.choices is not None:
            options, plan.choices = plan.choices, None
        elif job.usage is not None and not job.usage.done:
            action = uses.action_of(job.usage, cell.sight.graph(), cell.bearings)
            options = stroke_choices(*problem, job.failed_grasps, action)
        else:
            options = naive_choices(*problem) if cell.naive else choices(*problem, job.failed_grasps)
        best = next(options)
    plan.choices = chain([best], options)
    return best


def plan_paths(cell: Workcell, job: Job) -> Transfer:
    choose_grasp(cell, job)
    plan, joints = place(cell, job), cell.driver.joints()
    if (
        plan.transfer is None
        or plan.from_joints is None
        or not np.allclose(plan.from_joints, joints, atol=0.01)
    ):
        options, plan.choices = plan.choices, None
        assert options is not None
        with cell.log.stage("planning"):
            plan.transfer, plan.from_joints = plan_transfer(options, joints), joints
        plan.choices = chain([plan.transfer.choice], options)
    return plan.transfer


def part_points(cell: Workcell, key: int, part: str) -> Array:
    """The end of an object at which a part lies."""
    direction, body = cell.bearings.require(key, [part])[part], cell.sight.track(key).body
    ends = [
        (body.points - body.shape.center) @ v > (1 - PART_SHARE) * body.shape.extent(v)
        for v in direction.options
    ]
    return body.points[np.any(ends, axis=0)]


@dataclass(frozen=True)
class _OnPart:
    """Keeps the first grasp of a job on a named part. A regrasp may hold it anywhere."""

    grasper: Grasper
    points: Array
    part: str

    def propose(self, body: Body, hand: Hand) -> list[Grasp]:
        grasps = list(self.grasper.propose(body, hand))
        if not grasps or distances(self.points, body.points).max() > 1e-9:
            return grasps
        gaps = distances(np.array([grasp.tcp_to_world[:3, 3] for grasp in grasps]), self.points)
        reach = ON_PART_M + np.array([max(grasp.ready.joints, default=0) / 2 for grasp in grasps])
        if not np.any(gaps < reach):
            raise NoGraspError(
                f"The gripper cannot hold the {body.label} by its {self.part}. Leave the part out."
            )
        return [grasp for grasp, near in zip(grasps, gaps < reach, strict=True) if near]
