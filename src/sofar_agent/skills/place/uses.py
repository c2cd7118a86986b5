"""Pouring and cutting: what they need beforehand, doing them, and how they are checked."""

from dataclasses import dataclass, field

import numpy as np

from sofar_agent.control.surface_following import skim
from sofar_agent.errors import ExecutionError, GoalError
from sofar_agent.motion.manipulation.pick_place import LOWERING_SPEED_M_S, Choice, time_line
from sofar_agent.motion.manipulation.strokes import CUT_HOVER_M, Action, Cut, Pour, Stroke
from sofar_agent.motion.paths.timing import time_corners, time_curve
from sofar_agent.perception.tabletop.contents import loose_area_m2
from sofar_agent.scene.orientation import OrientationEstimator
from sofar_agent.scene.scene import Scene
from sofar_agent.skills.place.in_hand import seen_change
from sofar_agent.spatial.clouds import distances
from sofar_agent.spatial.goals import Check, Use
from sofar_agent.spatial.poses import UP, Array, invert, shifted, transform
from sofar_agent.spatial.scene_graph import MIN_CAVITY_M, SceneGraph

CUT_PHRASES = ("tip", "cutting edge")
LEAST_LOOSE_M2 = 4e-5
"""About one piece of a centimetre."""
MAX_LEFT_SHARE, MIN_ARRIVED_SHARE = 0.1, 0.5
CARRY_S, TILT_S, DRAIN_S, DRAW_S = 1.5, 4.0, 1.0, 2.0
SHAKE = [-1, -3, -1, -3, -1]
"""Waypoints of a pour. Rocking frees the pieces that catch on a ridge."""
TOUCH_N = 1.5
FEEL_PAST_M, PRESS_M = 0.008, 0.0015
MAX_EDGE_GAP_M = 0.005
MIN_DRAWN_SHARE = 0.5


@dataclass(eq=False)
class Usage:
    """One use of an object, and what has been seen of it."""

    use: Use
    key: int
    loose_m2: tuple[float, float] = (0.0, 0.0)
    """In the source and in the target, before pouring."""
    known: frozenset[int] = frozenset()
    checks: list[Check] = field(default_factory=list)

    @property
    def done(self) -> bool:
        return bool(self.checks) and all(check.ok for check in self.checks)


def prepare(use: Use, key: int, sight: Scene) -> Usage:
    """Raises GoalError if the two objects cannot be used so."""
    sight.inspect(use.target)
    if use.kind == "cut":
        return Usage(use, key)
    graph = sight.graph()
    for other in (key, use.target):
        if graph.bodies[other].cavity_depth() < MIN_CAVITY_M:
            raise GoalError(f"The {graph.bodies[other].label} has no opening on top. Name an open container.")
    pieces = [other for other in graph.others(key, use.target) if graph.support_of(other) == key]
    sight.tracker.merge(key, pieces)
    loose = (_loose_m2(sight, key), _loose_m2(sight, use.target))
    if loose[0] < LEAST_LOOSE_M2 and sight.may_move:
        raise GoalError(f"I see no loose pieces in the {graph.bodies[key].label}. Only those can be poured.")
    return Usage(use, key, loose, frozenset(sight.tracker.tracks))


def action_of(usage: Usage, graph: SceneGraph, bearings: OrientationEstimator) -> Action:
    body, target = graph.bodies[usage.key], graph.bodies[usage.use.target]
    if usage.use.kind == "pour":
        return Pour(body, target, usage.use.target)
    tip, edge = (direction.vector for direction in bearings.require(usage.key, CUT_PHRASES).values())
    return Cut(body, tip, edge, target, usage.use.target)


def perform(usage: Usage, choice: Choice, sight: Scene) -> None:
    """With the object lifted. Ends where it began."""
    driver, stroke = sight.driver, choice.stroke
    assert stroke is not None
    robot, labels = driver.arm.model, [sight.track(key).label for key in (usage.key, usage.use.target)]
    if usage.use.kind == "pour":
        driver.log.note("Pouring the {} into the {}".format(*labels))
        driver.follow(time_curve(robot, stroke.poise, CARRY_S))
        driver.follow(time_curve(robot, stroke.work, TILT_S))
        driver.follow(time_corners(robot, stroke.work[SHAKE]))
        driver.clock.sleep(DRAIN_S)
        driver.follow(time_curve(robot, stroke.work[::-1]))
        driver.follow(time_curve(robot, stroke.poise[::-1]))
    else:
        driver.log.note("Drawing the {} across the {}".format(*labels))
        driver.follow(time_corners(robot, stroke.poise))
        usage.checks = _draw(usage, stroke, choice.pair.grasp.tcp_to_world, sight)
        driver.slide(UP * max(0.0, driver.kinematics.tcp_to_world(stroke.work[0])[2, 3] - _height(sight)))
        driver.follow(time_corners(robot, np.vstack([driver.joints(), stroke.poise[::-1]])))
    if not driver.effector.state().holding:
        raise ExecutionError(f"The {labels[0]} slipped out of the gripper.")


def check(usage: Usage, sight: Scene) -> list[Check]:
    """A pour leaves something to see. A cut was watched while it was made."""
    if usage.use.kind == "pour":
        usage.checks = _poured(usage, sight)
    return usage.checks or [Check(f"drawn across the {sight.track(usage.use.target).label}", False)]


def _height(sight: Scene) -> float:
    return float(sight.driver.tcp_to_world()[2, 3])


def _draw(usage: Usage, stroke: Stroke, picked_at: Array, sight: Scene) -> list[Check]:
    """Feel for the surface, follow it, and look at the edge at both ends of the line."""
    driver, kinematics = sight.driver, sight.driver.kinematics
    tool, target = (sight.graph().bodies[key] for key in (usage.key, usage.use.target))
    line = stroke.changes[1:] @ picked_at
    free_n = driver.arm.force()
    past_m = 0.0 if free_n is None else FEEL_PAST_M
    if (down := kinematics.line(driver.joints(), -UP * (CUT_HOVER_M + past_m))) is None:
        return []
    driver.feel(time_line(kinematics, down, LOWERING_SPEED_M_S / 2), TOUCH_N)
    error = UP * (_height(sight) - line[0][2, 3] - PRESS_M)
    poses = np.array([shifted(pose, error) for pose in line[1:]])
    if (along := kinematics.track(driver.joints(), poses)) is None:
        return []
    first = seen_change(sight, usage.key, driver.tcp_to_world() @ invert(picked_at))
    if free_n is None:
        driver.follow(time_curve(driver.arm.model, along, DRAW_S))
    else:
        skim(driver, poses[:, :3, 3], free_n)
    last = seen_change(sight, usage.key, driver.tcp_to_world() @ invert(picked_at))
    if first is None or last is None:
        return [Check(f"the {tool.label} was seen on the {target.label}", False)]
    gap = max(distances(transform(end, tool.points), target.points).min() for end in (first, last))
    way = (line[-1] - line[0])[:3, 3] * (1, 1, 0)
    way /= np.linalg.norm(way)
    drawn = float((transform(last, tool.shape.center) - transform(first, tool.shape.center)) @ way)
    width = target.shape.extent(way) + target.shape.extent(-way)
    return [
        Check.at_most(f"edge on the {target.label} at both ends, gap", gap, MAX_EDGE_GAP_M, "m"),
        Check.at_least(f"drawn across the {target.label}", drawn, round(MIN_DRAWN_SHARE * width, 3), "m"),
    ]


def _poured(usage: Usage, sight: Scene) -> list[Check]:
    keys, (before, there) = (usage.key, usage.use.target), usage.loose_m2
    left, now = (_loose_m2(sight, key) for key in keys)
    sight.go_home()
    sight.look()
    graph = sight.graph()
    source, target = (graph.bodies[key] for key in keys)
    newcomers = [body.shape.center for key, body in graph.bodies.items() if key not in usage.known]
    spilled = any(max(target.shape.covers(at), source.shape.covers(at)) < 0 for at in newcomers)
    before = max(before, LEAST_LOOSE_M2)
    # Pieces hide each other, so a target that held some already need only show a gain.
    wanted = 100 * MIN_ARRIVED_SHARE * (1 if there < LEAST_LOOSE_M2 else 0.1)
    return [
        Check.at_most(f"left in the {source.label}", 100 * left / before, 100 * MAX_LEFT_SHARE, "%"),
        Check.at_least(f"seen in the {target.label}", 100 * min(1, (now - there) / before), wanted, "%"),
        Check("nothing was spilled", not spilled, final=True),
    ]


def _loose_m2(sight: Scene, key: int) -> float:
    frame = sight.view(key, None)
    if frame is None and sight.may_move:
        raise GoalError(
            f"No wrist camera can look into the {sight.track(key).label}. Move it nearer to the robot."
        )
    return 0.0 if frame is None else loose_area_m2(sight.track(key).body, frame)
