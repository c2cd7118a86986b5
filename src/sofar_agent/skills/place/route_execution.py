"""Carrying out one push, swing or tip, and looking at where it has left the object."""

from dataclasses import replace

import numpy as np

from sofar_agent.control.arm import COLLISION_N, LIFTING_N, ArmController, AttachedObject
from sofar_agent.control.guard import GRAVITY_M_S2
from sofar_agent.control.strokes import GuardedStroke
from sofar_agent.errors import CollisionError, ExecutionError
from sofar_agent.motion.manipulation.pick_place import LOWERING_SPEED_M_S
from sofar_agent.motion.manipulation.placement import Placement
from sofar_agent.motion.manipulation.pushes import Push
from sofar_agent.motion.manipulation.swings import Swing
from sofar_agent.motion.manipulation.tips import Tip
from sofar_agent.motion.paths.timing import Trajectory, time_curve, time_line
from sofar_agent.perception.tabletop.footprints import slide_between
from sofar_agent.skills.place.blockers import LIGHT_KG
from sofar_agent.skills.place.execution import note_bumps, reach
from sofar_agent.skills.place.goal import PlaceGoal
from sofar_agent.skills.place.route_planning import STROKE_SPEED_M_S, ManeuverPlan
from sofar_agent.skills.place.verification import SAME_HEIGHT_M
from sofar_agent.skills.recovery import TOUCHDOWN_N, recover
from sofar_agent.skills.workcell import Workcell
from sofar_agent.spatial.clouds import distances
from sofar_agent.spatial.poses import UP, Array, invert, make_pose, shifted, spin, transform
from sofar_agent.spatial.scene_graph import SceneGraph

STUCK_N = 30.0
"""A push or a tip ends at this force, which slides about 3 kg."""
STUCK_WITHIN_M = 0.035
"""A hand that is stopped this soon has not moved the object at all."""
FALL_S, WAYPOINT_S = 0.5, 0.1
NUDGE_SPEED_M_S, RAISING_SPEED_M_S = 0.015, 0.12
WEDGED_N, EASES_M = 16.0, np.arange(0, 0.02, 0.002)
NEAR_M, OTHERS_M, MIN_POINTS = 0.05, 0.008, 200


def carry_out(cell: Workcell, goal: PlaceGoal, plan: ManeuverPlan) -> None:
    """Make a plan's maneuver, and end at home with a fresh look.

    Raises ExecutionError if the hand was stopped or lost its grip. Other objects that moved meanwhile go into
    the goal's notes.
    """
    arm, maneuver, key = cell.arm, plan.maneuver, goal.subject
    reach(cell, key, maneuver.hand, plan.reach)
    before = cell.scene.graph()
    move_counts = {other: track.moves for other, track in cell.scene.objects.items()}
    goal.means.maneuvers += 1
    cell.log.note(f"Moving the {before.bodies[key].label} {plan.means}")
    change, failure, stroke = maneuver.change, None, GuardedStroke(arm, _force_limit_n(goal))
    try:
        if isinstance(maneuver, Swing):
            _swing(cell, goal, plan, maneuver)
        else:
            _press(cell, goal, plan, stroke)
    except ExecutionError as error:
        failure, change = error, _change_so_far(arm, plan, stroke)
    if failure and isinstance(maneuver, Swing):
        goal.means.failed_grasps.append(maneuver.grasp)
        recover(cell)
    else:
        rested = before.with_body(key, before.bodies[key].moved(change))
        arm.go_home(replace(rested, obstacles=cell.scene.proposer.obstacles))
        arm.set_hand(arm.model.hand.rest)
        if isinstance(maneuver, Push) and goal.wanted.directions:
            change = _seen_slide(cell, before, key, change)
        cell.look_after_moving({key: change})
    note_bumps(cell, goal, before, move_counts, Placement(change, 0.0))
    if failure is not None:
        raise failure
    if not isinstance(maneuver, Push) and _lies_as_before(cell, before, key, change):
        goal.means.failed_grasps += [maneuver.grasp] if isinstance(maneuver, Swing) else []
        raise ExecutionError(f"The {before.bodies[key].label} did not go over.")


def _lies_as_before(cell: Workcell, before: SceneGraph, key: int, change: Array) -> bool:
    """Whether its height, or the hollow in its top, shows that it is still on its old side."""
    if key not in cell.scene.objects:
        return False
    bodies = (cell.scene.track(key).body, before.bodies[key], before.bodies[key].moved(change))
    now, old, planned = (np.array([body.shape.top, max(body.cavity_depth(), 0)]) for body in bodies)
    return bool(np.abs(now - old).max() < SAME_HEIGHT_M < np.abs(now - planned).max())


def _force_limit_n(goal: PlaceGoal) -> float:
    """What nobody asked to move is pressed only lightly."""
    return LIGHT_KG * GRAVITY_M_S2 if goal.unasked else STUCK_N


def _press(cell: Workcell, goal: PlaceGoal, plan: ManeuverPlan, stroke: GuardedStroke) -> None:
    """Push or tip with the open fingers, and draw back."""
    arm, maneuver, label = cell.arm, plan.maneuver, cell.scene.track(goal.subject).label
    if not arm.approach(plan.approach):
        stroke.back_out(plan.approach)
        raise ExecutionError(f"The hand met something on its way to the {label}.")
    stroke.begin()
    if _tip(arm, maneuver, stroke) if isinstance(maneuver, Tip) else stroke.follow(plan.stroke):
        arm.follow(_from_here(arm, maneuver.path.retreat), pressing_n=COLLISION_N)
        arm.clock.sleep(FALL_S * isinstance(maneuver, Tip))
        return
    stroke.back_out(plan.stroke)
    if stroke.travel_m > STUCK_WITHIN_M:
        raise ExecutionError(f"The {label} stuck on its way.")
    goal.notes.is_stuck = True
    cell.memory.heavy.add(goal.subject)
    raise ExecutionError(f"The {label} did not give way to the hand, so it is fixed or heavy.")


def _change_so_far(arm: ArmController, plan: ManeuverPlan, stroke: GuardedStroke) -> Array:
    """Where a stroke that was cut short has probably left the object. What was being tipped falls back."""
    if not isinstance(plan.maneuver, Push) or stroke.travel_m < STUCK_WITHIN_M:
        return np.eye(4)
    change = stroke.reached @ invert(arm.kinematics.tcp_to_world(plan.maneuver.path.stroke[1]))
    return make_pose(spin(UP, np.arctan2(change[1, 0], change[0, 0])), change[:3, 3] * (1, 1, 0))


def _tip(arm: ArmController, tip: Tip, stroke: GuardedStroke) -> bool:
    """Nudge the object, raise it, and take it past its balance. Returns whether the hand got to the end.

    The object may wedge between the fingers and its foot. The hand then eases off, and goes on.
    """
    kinematics, waypoints = arm.kinematics, tip.path.stroke
    # A quick nudge would send it sliding on, and a slow rise would let the fingers creep up its side.
    if not stroke.follow(time_line(kinematics, waypoints[:2], NUDGE_SPEED_M_S)):
        return False
    if tip.raised > 1:
        stroke.follow(time_line(kinematics, waypoints[1 : tip.raised + 1], RAISING_SPEED_M_S))
    poses = np.array([kinematics.tcp_to_world(joints) for joints in waypoints])
    for ease_m in EASES_M[1:] if arm.force() is None else EASES_M:
        nearest = int(np.linalg.norm((poses - arm.tcp_to_world())[:, :3, 3], axis=1).argmin())
        eased = [shifted(pose, ease_m * way) for pose, way in zip(poses, tip.outward, strict=True)]
        onward = kinematics.track(arm.joints(), np.array(eased[nearest + 1 :]))
        if onward is None:
            return False
        if len(onward) == 1 or stroke.follow(time_line(kinematics, onward, STROKE_SPEED_M_S), WEDGED_N):
            return True
    return False


def _swing(cell: Workcell, goal: PlaceGoal, plan: ManeuverPlan, swing: Swing) -> None:
    """Grip, swing the object over, set its foot down, let go and draw back."""
    arm, key, grasp = cell.arm, goal.subject, swing.grasp
    track, bound_for = cell.scene.track(key), arm.kinematics.tcp_to_world(swing.lower[-1])
    outline = track.body.shape.vertices
    attached = AttachedObject(
        key, grasp.tcp_to_world, bound_for, grasp.close, swing.release, np.eye(4), track.label, outline
    )
    arm.note_attached("approaching", attached)
    if not arm.approach(plan.approach):
        raise ExecutionError(f"The hand met something on its way to the {track.label}.")
    if len(swing.scoop) > 1:
        _scoop(arm, swing, track.label)
    arm.grip(key, grasp.close)
    held = replace(attached, picked_at=invert(swing.scooped) @ arm.tcp_to_world(), change=None)
    arm.note_attached("gripped", held)
    # The hand may have stopped a little short, and must not first press on to where it was meant to be.
    turn = time_curve(arm.model, np.vstack([arm.joints(), swing.path.stroke[1:]]), plan.stroke.duration_s)
    try:
        arm.carry(turn, pressing_n=LIFTING_N)
    except CollisionError:
        _swing_back(arm, swing)
        raise
    if arm.force() is None:
        arm.move_line(-UP * swing.hover_m, LOWERING_SPEED_M_S)
    else:
        arm.follow_until_contact(time_line(arm.kinematics, swing.lower, LOWERING_SPEED_M_S), TOUCHDOWN_N)
    arm.release(swing.change)
    arm.follow(_from_here(arm, swing.path.retreat), pressing_n=COLLISION_N * swing.falls)
    arm.clock.sleep(FALL_S * swing.falls)


def _swing_back(arm: ArmController, swing: Swing) -> None:
    """After a collision: go back the way that the object came, and leave it as it lay."""
    waypoints = swing.path.stroke
    reached = int(np.abs(waypoints - arm.joints()).max(axis=1).argmin())
    back = np.vstack([arm.joints(), waypoints[: max(reached, 1)][::-1]])
    arm.follow_until_contact(time_curve(arm.model, back, WAYPOINT_S * len(back)), LIFTING_N)
    arm.release(np.eye(4))


def _scoop(arm: ArmController, swing: Swing, label: str) -> None:
    """Press the lower finger against a rim, and raise that."""
    stroke = GuardedStroke(arm, STUCK_N)
    stroke.begin()
    for part, speed_m_s in ((swing.scoop[:2], NUDGE_SPEED_M_S), (swing.scoop[1:], STROKE_SPEED_M_S)):
        if not stroke.follow(time_line(arm.kinematics, part, speed_m_s)):
            raise ExecutionError(f"The rim of the {label} would not rise.")


def _from_here(arm: ArmController, planned: Array) -> Trajectory:
    """A planned way out, begun from where the hand has really ended."""
    kinematics = arm.kinematics
    poses = np.array([kinematics.tcp_to_world(joints) for joints in planned])
    poses[:, :3, 3] += arm.tcp_to_world()[:3, 3] - poses[0, :3, 3]
    path = kinematics.track(arm.joints(), poses[1:])
    path = np.vstack([arm.joints(), planned[1:]]) if path is None else path
    return time_curve(arm.model, path, WAYPOINT_S * len(path))


def _seen_slide(cell: Workcell, before: SceneGraph, key: int, expected: Array) -> Array:
    """How a pushed object has really moved, by its footprint. A broad top would hide a slip in heading."""
    body, cloud = before.bodies[key], cell.arm_observer.raised_points()
    points = cloud.points[body.shape.moved(expected).covers(cloud.points) > -NEAR_M]
    for other in before.others(key).values():
        points = points[distances(points, other.surface, OTHERS_M) > 1] if len(points) else points
    if len(points) < MIN_POINTS:
        return expected
    return slide_between(transform(expected, body.points), points) @ expected
