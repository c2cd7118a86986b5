"""Whether a goal holds, measured on a fresh look."""

import numpy as np

from sofar_agent.scene.orientation import OrientationEstimator
from sofar_agent.scene.scene import Scene
from sofar_agent.skills.place import uses
from sofar_agent.skills.place.goal import Job
from sofar_agent.skills.place.holding import check_hold
from sofar_agent.spatial.goals import Check
from sofar_agent.spatial.poses import UP
from sofar_agent.spatial.relations import (
    check_position,
    describe_direction,
    direction_error_rad,
    target_vector,
)

DIRECTION_LIMIT_DEG = 18.0
"""Two degrees short of the 20 that count as right, for the error of seeing."""
BUMP_LIMIT_M = 0.02
REST_S = 0.6


def verify(job: Job, sight: Scene, bearings: OrientationEstimator) -> list[Check]:
    key = job.goal.object_id
    if job.goal.held:
        sight.robot.clock.sleep(REST_S)
        sight.look()
        return [*check_hold(sight, key), _nothing_bumped(job)]
    # A later goal may have left something else in the hand, and then the arm stays where it is.
    holds_another = sight.driver.load is not None and sight.driver.load.key != key
    sight.look()
    if key in sight.tracker.lost and job.goal.is_insertion:
        _look_into(sight, [other for other in job.goal.references if other in sight.tracker.tracks])
    if missing := _missing(job, sight):
        return missing
    moves, was_presumed = sight.track(key).moves, sight.track(key).presumed
    used = [] if job.usage is None else uses.check(job.usage, sight)
    if job.goal.directions or job.stood_upright or job.goal.is_insertion:
        sight.inspect(key)
    if key in sight.tracker.tracks and sight.track(key).presumed:
        sight.view(key, None)
    if not holds_another:
        sight.go_home()
    # A closer look may find it a little way from where it was presumed.
    moves = sight.recollect(key).moves if was_presumed else moves
    sight.robot.clock.sleep(REST_S)
    sight.look()
    if missing := _missing(job, sight):
        return missing
    return [
        *used,
        *measure(job, sight, bearings),
        *([Check("seen at its place", not sight.recollect(key).presumed)] if was_presumed else []),
        Check("at rest", sight.track(key).moves == moves),
        Check("out of the gripper", holds_another or not sight.driver.effector.state().holding),
        _nothing_bumped(job),
    ]


def _look_into(sight: Scene, containers: list[int]) -> None:
    """What was let fall into a deep container lands out of sight, and not quite where it was let go."""
    for container in containers[:1]:
        sight.view(container, None)
        sight.go_home()


def measure(job: Job, sight: Scene, bearings: OrientationEstimator) -> list[Check]:
    """The goal's own parts, on the scene as last seen."""
    goal = job.goal
    directions = bearings.seek(goal.object_id, [part.phrase for part in goal.directions])
    if missing := _missing(job, sight):
        return missing
    graph = sight.graph_for(goal)
    checks, center = check_position(goal, graph, job.start.center), graph.bodies[goal.object_id].shape.center
    for part in goal.directions:
        words, direction = describe_direction(part, graph), directions[part.phrase]
        if direction.sure:
            error = direction_error_rad(direction.options, target_vector(part, graph, center))
            words += f" ({part.phrase})" * (part.words is not None)
            checks.append(
                Check.at_most(f"{words}, off by", float(np.degrees(error)), DIRECTION_LIMIT_DEG, "deg")
            )
        else:
            checks.append(Check(f"{words} (cannot tell)", False))
    if job.stood_upright and not goal.directions:
        checks.append(still_upright(job, sight, bearings))
    return checks


def still_upright(job: Job, sight: Scene, bearings: OrientationEstimator) -> Check:
    top = bearings.guess(job.goal.object_id, ["top"])["top"]
    if top.sure:
        tilt = float(np.degrees(direction_error_rad(top.options, UP)))
        return Check.at_most("still upright, off by", tilt, DIRECTION_LIMIT_DEG, "deg")
    shape = sight.track(job.goal.object_id).body.shape
    change = abs(shape.top - shape.bottom - (job.start.top - job.start.bottom))
    return Check.at_most("still upright, its height changed by", change, 0.012, "m")


def _missing(job: Job, sight: Scene) -> list[Check]:
    lost = [
        sight.tracker.lost[key]
        for key in (job.goal.object_id, *job.goal.references)
        if key in sight.tracker.lost
    ]
    return [Check(f"the {track.label} is in view", False) for track in lost]


def _nothing_bumped(job: Job) -> Check:
    label, distance = max(job.bumped.items(), key=lambda pair: pair[1], default=("", 0.0))
    if distance <= BUMP_LIMIT_M:
        return Check("nothing else was moved", True)
    return Check(
        f"the {label} was bumped by", False, round(distance, 3), "m", f"at most {BUMP_LIMIT_M} m", final=True
    )
