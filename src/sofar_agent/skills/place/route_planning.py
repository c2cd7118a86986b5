"""Planning a place goal by pushes, swings and tips. Only the first is carried out before the next look."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from sofar_agent.motion.manipulation.maneuvers import Maneuver
from sofar_agent.motion.manipulation.pick_place import LOWERING_SPEED_M_S, plan_pick_place
from sofar_agent.motion.manipulation.pushes import Push
from sofar_agent.motion.manipulation.routes import Job, Route, find_route, is_reached
from sofar_agent.motion.manipulation.stable_poses import SAME_REST_RAD
from sofar_agent.motion.manipulation.swings import Swing
from sofar_agent.motion.paths.plan import Plan, PlanBuilder
from sofar_agent.motion.paths.timing import Trajectory, time_curve, time_line
from sofar_agent.motion.robots.hands import EffectorCommand
from sofar_agent.motion.robots.kinematics import Kinematics
from sofar_agent.skills.place import planning
from sofar_agent.skills.place.goal import PlaceGoal
from sofar_agent.skills.place.planning import PlacePlan
from sofar_agent.skills.workcell import Workcell
from sofar_agent.spatial.poses import Array
from sofar_agent.spatial.scene_graph import MIN_CAVITY_M, SceneGraph

WEAK_SCORE = 0.12
STROKE_SPEED_M_S, SWING_SPEED_M_S = 0.05, 0.14
"""What is pushed or tipped any faster slides on by itself."""


@dataclass(frozen=True, eq=False, kw_only=True)
class ManeuverPlan(Plan):
    maneuver: Maneuver
    reach: Trajectory
    approach: Trajectory
    stroke: Trajectory
    retreat: Trajectory


def plan_route(cell: Workcell, goal: PlaceGoal, *, slides_only: bool = False) -> Plan | None:
    """A plan for the first maneuver, with the rest of the job as its `then`. None if there is no route."""
    wanted, graph = planning.to_plan_for(cell, goal), cell.scene.graph()
    directions = cell.orientation.require(goal.subject, [d.phrase for d in wanted.directions], seek=False)
    # Unless the goal speaks of directions, the object keeps its side, or ends where its side is no matter.
    is_open = graph.bodies[goal.subject].cavity_depth() > MIN_CAVITY_M
    is_side_free = (wanted.held or wanted.is_insertion) and not (goal.stood_upright or is_open)
    job = Job(
        cell.arm.kinematics,
        planning.grasper_for(cell, goal),
        wanted,
        goal.start.center,
        may_turn=not slides_only and (bool(wanted.directions) or is_side_free),
        may_lift=not slides_only,
        failed=goal.means.failed_grasps,
    )
    route = find_route(job, graph, directions)
    if route is None:
        return None
    goal.means.is_sliding = route.then is None and all(isinstance(one, Push) for one in route.maneuvers)
    return _as_steps(cell, goal, graph, route, cell.arm.joints()) or Plan(())


def surer_swing(cell: Workcell, goal: PlaceGoal, lifting: PlacePlan) -> Plan | None:
    """In place of a turn in the air by a weak grasp: a swing that keeps hold until the object rests."""
    pair = lifting.moves.choice.pair
    if pair.grasp.score > WEAK_SCORE or pair.placement.change[2, 2] > np.cos(SAME_REST_RAD):
        return None
    plan = plan_route(cell, goal)
    swing = plan.maneuver if isinstance(plan, ManeuverPlan) else None
    return plan if isinstance(swing, Swing) and not swing.falls else None


def has_arrived(cell: Workcell, goal: PlaceGoal) -> bool:
    """Whether the goal holds with a little to spare, by what is known without moving."""
    wanted = planning.to_plan_for(cell, goal)
    directions = cell.orientation.guess(goal.subject, [part.phrase for part in wanted.directions])
    return is_reached(wanted, cell.scene.graph(), directions, goal.start.center)


def needs_more(cell: Workcell, goal: PlaceGoal, plan: ManeuverPlan) -> bool:
    """After a maneuver and a look: whether to plan again. What is lost or in doubt is left to the check."""
    if goal.subject not in cell.scene.objects or goal.notes.has_bumped:
        return False
    directions = cell.orientation.guess(goal.subject, [part.phrase for part in goal.wanted.directions])
    if not all(direction.sure for direction in directions.values()):
        return plan.then is not None
    return not has_arrived(cell, goal)


def _as_steps(cell: Workcell, goal: PlaceGoal, graph: SceneGraph, route: Route, start: Array) -> Plan | None:
    """Each maneuver ends with the arm at home, where the cameras see the object best."""
    arm, key = cell.arm, goal.subject
    if not route.maneuvers:
        if route.then is None:
            return None
        moves = plan_pick_place(iter([route.then]), start)
        return planning.as_steps(cell, moves, start, lambda _: (), keeps_it=goal.wanted.held)
    maneuver, path = route.maneuvers[0], route.maneuvers[0].path
    approach, retreat = time_line(arm.kinematics, path.approach), time_line(arm.kinematics, path.retreat)
    stroke = _timed(arm.kinematics, maneuver)
    builder = PlanBuilder(arm.kinematics, graph, start, EffectorCommand(arm.effector.state().joints))
    builder.set_hand("open", maneuver.hand)
    builder.move_to("reach", path.approach[0])
    reach = builder.steps[-1].trajectory
    assert reach is not None
    builder.follow("approach", approach)
    if isinstance(maneuver, Swing):
        if len(maneuver.scoop) > 1:
            builder.follow("scoop", time_line(arm.kinematics, maneuver.scoop, STROKE_SPEED_M_S), pushes=True)
        builder.grip(key, maneuver.grasp.close)
        builder.follow("swing", stroke)
        builder.follow("lower", time_line(arm.kinematics, maneuver.lower, LOWERING_SPEED_M_S))
        builder.set_hand("release", maneuver.release)
    else:
        builder.follow(type(maneuver).__name__.lower(), stroke, pushes=True)
    builder.follow("retreat", retreat)
    rested = graph.with_body(key, graph.bodies[key].moved(maneuver.change))
    homeward = PlanBuilder(arm.kinematics, rested, path.retreat[-1], maneuver.hand)
    homeward.go_home()
    return ManeuverPlan(
        steps=[*builder.steps, *homeward.steps],
        changes={key: maneuver.change},
        ghost=rested.bodies[key].shape.vertices,
        then=_as_steps(cell, goal, rested, replace(route, maneuvers=route.maneuvers[1:]), arm.model.home),
        means=_in_words(route.maneuvers),
        maneuver=maneuver,
        reach=reach,
        approach=approach,
        stroke=stroke,
        retreat=retreat,
    )


def _timed(kinematics: Kinematics, maneuver: Maneuver) -> Trajectory:
    tools = np.array([kinematics.tcp_to_world(joints)[:3, 3] for joints in maneuver.path.stroke])
    length_m = float(np.linalg.norm(np.diff(tools, axis=0), axis=1).sum())
    speed_m_s = SWING_SPEED_M_S if isinstance(maneuver, Swing) else STROKE_SPEED_M_S
    return time_curve(kinematics.robot, maneuver.path.stroke, length_m / speed_m_s)


def _in_words(maneuvers: Sequence[Maneuver]) -> str:
    """For whoever approves the first maneuver."""
    first = maneuvers[0]
    if isinstance(first, Push):
        return "by pushing it"
    if isinstance(first, Swing):
        return "by swinging it over" + (", and letting it fall the last part" if first.falls else "")
    return "by tipping it over"
