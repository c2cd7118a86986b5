"""From a job to its means. Each step reuses what is still valid for the scene as last seen."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from sofar_agent.control.gate import Motion
from sofar_agent.errors import LimitError, NoGraspError
from sofar_agent.motion.grasping.grasps import Grasp, Grasper
from sofar_agent.motion.manipulation.pick_place import (
    Choice,
    PickPlacePlan,
    choices,
    naive_choices,
    plan_pick_place,
    stroke_choices,
)
from sofar_agent.motion.manipulation.placement import find_placements
from sofar_agent.motion.paths.limits import tool_path
from sofar_agent.motion.paths.timing import Trajectory
from sofar_agent.motion.robots.hands import Hand, ParallelJaw
from sofar_agent.skills.place import uses
from sofar_agent.skills.place.goal import Job, Plan
from sofar_agent.skills.place.verification import measure, still_upright
from sofar_agent.skills.workcell import Workcell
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
LIMIT_TRIALS = 4


def new_job(cell: Workcell, goal: Goal) -> Job:
    key, bearings = goal.object_id, cell.bearings
    for part in goal.directions:
        # Either end of a can is its top, yet whoever asks for it upside down wants it turned over.
        if (part.phrase, part.target) in (("top", "down"), ("bottom", "up")):
            bearings.pin_upper_end(key, part.phrase, 1 if part.phrase == "top" else -1)
    usage = uses.prepare(goal.use, key, cell.sight) if goal.use else None
    stood_upright, graph, name = _must_stay_upright(cell, goal), cell.sight.graph_for(goal), cell.new_id("g")
    job = Job(
        id=name,
        text=describe_goal(goal, graph),
        subject=key,
        retry=("execute_motion", {"goal": name}),
        goal=goal,
        start=graph.bodies[key].shape,
        stood_upright=stood_upright,
    )
    job.max_attempts = 1 if cell.naive else job.max_attempts
    job.usage, job.held_at_start = usage, usage is None and clearly_holds(cell, job)
    return job


def _must_stay_upright(cell: Workcell, goal: Goal) -> bool:
    shape = cell.sight.track(goal.object_id).body.shape
    height = shape.top - shape.bottom
    is_rod = shape.size[0] > ROD_RATIO * max(shape.size[1], height)
    if goal.directions or goal.held or (goal.is_insertion and is_rod):
        return False
    top = cell.bearings.guess(goal.object_id, ["top"])["top"]
    is_tall = height > TALL_RATIO * shape.size[2]
    return bool(direction_error_rad(top.options, UP) < UPRIGHT_RAD if top.sure else is_tall)


def clearly_holds(cell: Workcell, job: Job) -> bool:
    """With room to spare, so that the error of seeing cannot make doing nothing wrong."""
    if job.goal.held:
        return False  # The hand is emptied before a goal is stated or tried.
    graph, checks = cell.sight.graph_for(job.goal), measure(job, cell.sight, cell.bearings)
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
            sight.look_down_on(part.references[0])
    if job.stood_upright and not still_upright(job, sight, cell.bearings).ok:
        goal = replace(goal, directions=(DirectionGoal("top", "up"),))
    directions = cell.bearings.require(goal.object_id, [part.phrase for part in goal.directions])
    with cell.log.stage("planning"):
        placements = find_placements(goal, sight.graph_for(goal), directions, job.start.center)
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


def plan_paths(cell: Workcell, job: Job) -> PickPlacePlan:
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
            plan.transfer, plan.from_joints = _within_limits(cell, options, joints), joints
        plan.choices = chain([plan.transfer.choice], options)
    return plan.transfer


def _within_limits(cell: Workcell, options: Iterator[Choice], joints: Array) -> PickPlacePlan:
    """So that a job which would pass a limit halfway is never begun."""
    for tries_left in reversed(range(LIMIT_TRIALS)):
        transfer = plan_pick_place(options, joints)
        try:
            for move in moves_of(transfer):
                cell.driver.limits.enforce(move, cell.driver.kinematics)
        except LimitError:
            if not tries_left or (following := next(options, None)) is None:
                raise
            options = chain([following], options)
        else:
            break
    return transfer


def moves_of(transfer: PickPlacePlan) -> tuple[Trajectory, ...]:
    return transfer.reach, transfer.approach, transfer.lift, transfer.carry, transfer.lower


def motion_of(cell: Workcell, job: Job, transfer: PickPlacePlan) -> Motion:
    """A transfer as it is shown for approval."""
    driver, placement = cell.driver, transfer.choice.pair.placement
    moves = [driver.limits.enforce(move, driver.kinematics) for move in moves_of(transfer)]
    return Motion(
        job.text + (" (first to a rest, for a new grip)" if transfer.choice.then else ""),
        path=np.concatenate([tool_path(move, driver.kinematics)[1] for move in moves]),
        ghost=cell.sight.track(job.subject).body.shape.moved(placement.change).vertices,
        duration_s=round(sum(move.duration_s for move in moves), 1),
        postures=np.concatenate([move.joints for move in moves]),
    )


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
        reach = ON_PART_M + np.array(
            [max(g.ready.joints) / 2 if isinstance(hand, ParallelJaw) else ON_PART_M for g in grasps]
        )
        if not np.any(gaps < reach):
            raise NoGraspError(
                f"The gripper cannot hold the {body.label} by its {self.part}. Leave the part out."
            )
        return [grasp for grasp, near in zip(grasps, gaps < reach, strict=True) if near]
