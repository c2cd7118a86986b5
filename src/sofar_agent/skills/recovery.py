"""Bringing the arm home from wherever a stop, a fault or a kill left it, and setting down what it holds."""

from dataclasses import replace

import numpy as np

from sofar_agent.control.arm import ArmController, AttachedObject
from sofar_agent.control.gate import Motion
from sofar_agent.errors import TrackingError
from sofar_agent.motion.manipulation.pairing import OVERSHOOT_M, STANDOFFS_M
from sofar_agent.motion.manipulation.pick_place import LOWERING_SPEED_M_S, time_line
from sofar_agent.motion.paths.collision import CollisionWorld, PlanningState
from sofar_agent.motion.paths.joint_paths import find_path
from sofar_agent.motion.paths.limits import tool_path
from sofar_agent.motion.paths.timing import Trajectory, time_corners
from sofar_agent.scene.scene import Scene
from sofar_agent.skills.articulate.leaving import leave_handle
from sofar_agent.skills.place.execution import TOUCHDOWN_N, let_go, withdraw
from sofar_agent.spatial.poses import UP, Array, invert, rotation_angle, shifted
from sofar_agent.spatial.scene_graph import Body, SceneGraph

OVER_M, OVER_RAD = 0.008, 0.08
"""A tool this near to straight above a place has only to come down."""
HOVERS_M = (0.06, 0.12, 0.2)
NEAR_M = 0.12
"""A hand this near to an object's hull may have its fingers around it."""


def recover(sight: Scene) -> None:
    if not sight.may_move or sight.robot.arm is None:
        return
    driver, load = sight.driver, sight.driver.load
    if load is None:
        if not driver.is_home:
            leave_handle(sight)
            withdraw(sight, sight.graph(), {})
        return
    body = sight.recollect(load.key).body
    sight.look(None if load.change is None else {load.key: load.change})
    if load.change is not None and load.key in sight.tracker.tracks:
        # It has been found where the hand left it.
        body, change = sight.track(load.key).body, np.eye(4)
        driver.handle("found", replace(load, change=change))
    else:
        change = driver.tcp_to_world() @ invert(load.picked_at) if load.change is None else load.change
    graph, label = sight.graph().with_body(load.key, body), sight.recollect(load.key).label
    holds = load.change is None and driver.effector.state().holding
    moves = _way_down(driver, graph, load, label) if holds else []
    paths = [tool_path(move, driver.kinematics)[1] for move in moves]
    motion = Motion(
        f"{'Put down' if holds else 'Let go of'} the {label}, and go home",
        path=np.concatenate([driver.tcp_to_world()[None, :3, 3], *paths]),
    )
    driver.gate.ask(motion)
    with driver.gate.passing(motion):
        if holds:
            driver.log.note(f"Putting down the {label}, which the gripper still held")
            driver.shape_hand(load.grip)
            for move in moves[:-1]:
                driver.follow(move)
            driver.feel(moves[-1], TOUCHDOWN_N)
            change = driver.tcp_to_world() @ invert(load.picked_at)
        let_go(sight, graph, change, STANDOFFS_M[-1] * _is_at(driver, body.moved(change)))


def _is_at(driver: ArmController, body: Body) -> bool:
    return bool(body.shape.outside(driver.tcp_to_world()[None, :3, 3])[0] < NEAR_M)


def _way_down(driver: ArmController, graph: SceneGraph, load: AttachedObject, label: str) -> list[Trajectory]:
    """To the nearer of the two places where the object is known to rest: where it was, and its goal."""
    now, world = driver.tcp_to_world(), CollisionWorld(driver.arm.model, graph, load.key)
    for end in sorted((load.picked_at, load.bound_for), key=lambda pose: _level_gap(now, pose)):
        body = graph.bodies[load.key].moved(end @ invert(load.picked_at))
        support = graph.with_body(load.key, body).support_of(load.key)
        near = (
            [] if support is None else [support, *(k for k in graph.bodies if graph.support_of(k) == support)]
        )
        loaded = PlanningState(load.release, invert(load.picked_at), held=True, ignore=near)
        is_over = _level_gap(now, end) < OVER_M and rotation_angle(invert(now) @ end) < OVER_RAD
        for hover_m in (None,) if is_over else HOVERS_M:
            moves = [] if hover_m is None else _carry(driver, world, shifted(end, UP * hover_m), loaded)
            if moves is None:
                continue
            start = moves[-1].joints[-1] if moves else driver.joints()
            drop_m = max(driver.kinematics.tcp_to_world(start)[2, 3] - end[2, 3], 0.001)
            overshoot_m = 0 if driver.arm.force() is None or drop_m < OVERSHOOT_M else OVERSHOOT_M
            down = driver.kinematics.line(start, -UP * (drop_m + overshoot_m))
            if down is not None and (is_over or world.path_clearance(down, loaded, grazing=True) > 0):
                return [*moves, time_line(driver.kinematics, down, LOWERING_SPEED_M_S)]
    raise TrackingError(
        f"The gripper still holds the {label}, and has no free place for it. Take it by hand."
    )


def _carry(
    driver: ArmController, world: CollisionWorld, hover: Array, loaded: PlanningState
) -> list[Trajectory] | None:
    kinematics, start = driver.kinematics, driver.joints()
    goal = kinematics.solve(hover, start)
    carried = PlanningState(loaded.hand, loaded.object_pose, held=True)
    path = None if goal is None else find_path(world, kinematics.limits, start, goal, carried)
    return None if path is None else [time_corners(kinematics.robot, path)]


def _level_gap(one: Array, two: Array) -> float:
    return float(np.linalg.norm(one[:2, 3] - two[:2, 3]))
