"""Carrying out one pick and place, and leaving the arm clear whatever goes wrong."""

from dataclasses import replace
from functools import partial

import numpy as np

from sofar_agent.control.arm import ArmController, AttachedObject
from sofar_agent.errors import ExecutionError, NoPathError
from sofar_agent.motion.manipulation.pick_place import PickPlacePlan
from sofar_agent.motion.paths.timing import Trajectory
from sofar_agent.motion.robots.hands import clearance
from sofar_agent.scene.scene import Scene
from sofar_agent.skills.place.goal import Job
from sofar_agent.skills.place.in_hand import corrected, seen_change
from sofar_agent.skills.place.uses import Usage, perform
from sofar_agent.spatial.poses import UP, Array, invert
from sofar_agent.spatial.scene_graph import SceneGraph

TOUCHDOWN_N = 3.0
SETTLE_S = 0.25
BRUSH_M = 0.02
"""An object this near to the hand or its load may have been touched by them."""
UNSEEN_BUMP_M = 1.0


def carry_out(transfer: PickPlacePlan, sight: Scene, job: Job) -> None:
    """Ends with a fresh look, at home unless the goal is to hold the object.

    Raises ExecutionError if the object did not get there in the hand. The job gains the distance of each
    other object that the robot moved.
    """
    driver, key, before = sight.driver, transfer.choice.search.key, sight.graph()
    driver.shape_hand(transfer.choice.pair.grasp.ready)
    driver.follow(transfer.reach)
    moves = sight.track(key).moves
    sight.glance()
    if key not in sight.tracker.tracks or sight.track(key).moves != moves:
        withdraw(sight, sight.graph(), {})
        raise ExecutionError(f"The {before.bodies[key].label} moved before it was grasped.")
    before, change, failure = sight.graph(), np.eye(4), None
    counts = {other: track.moves for other, track in sight.tracker.tracks.items()}
    try:
        picked_at = _pick(transfer, sight, before.bodies[key].label)
        if job.goal.held and transfer.choice.then is None:
            sight.look()
            _note_bumps(transfer, before, sight, counts, job.bumped, blame_all=False)
            return
        change = _place(transfer, sight, before.bodies[key].label, picked_at, job.usage)
    except ExecutionError as error:
        failure = error
    ends = [
        driver.kinematics.tcp_to_world(joints)[:3, 3] for joints in transfer.choice.pair.place.back[[0, -1]]
    ]
    let_go(sight, before, change, float(np.linalg.norm(ends[1] - ends[0])))
    _note_bumps(
        transfer, before, sight, counts, job.bumped, blame_all=job.usage is not None or failure is not None
    )
    if failure is not None:
        raise failure


def _dropped(driver: ArmController) -> bool:
    return not driver.effector.state().holding


def _carry(driver: ArmController, move: Trajectory, label: str) -> None:
    if not driver.follow(move, partial(_dropped, driver)):
        raise ExecutionError(f"The {label} slipped out of the gripper.")


def _pick(transfer: PickPlacePlan, sight: Scene, label: str) -> Array:
    """Ends with the object lifted. Returns the tool's pose at the grip."""
    pair, driver = transfer.choice.pair, sight.driver
    driver.log.note(f"Picking up the {label}")
    grasp, key = pair.grasp, transfer.choice.search.key
    bound_for = pair.placement.change @ grasp.tcp_to_world
    load = AttachedObject(key, grasp.tcp_to_world, bound_for, grasp.close, grasp.ready, np.eye(4))
    driver.handle("approaching", load)
    if not driver.reach(transfer.approach):
        raise ExecutionError(f"The hand met something on its way to the {label}.")
    picked_at = driver.tcp_to_world()
    driver.handle("gripping", replace(load, picked_at=picked_at, change=None))
    driver.shape_hand(pair.grasp.close)
    if _dropped(driver):
        raise ExecutionError(f"The gripper closed on nothing: it missed the {label}.")
    _carry(driver, transfer.lift, label)
    return picked_at


def _place(transfer: PickPlacePlan, sight: Scene, label: str, picked_at: Array, usage: Usage | None) -> Array:
    """Returns the object's change, as far as it is known before the hand lets go."""
    driver = sight.driver
    if usage is not None and transfer.choice.stroke is not None:
        perform(usage, transfer.choice, sight)
    _carry(driver, transfer.carry, label)
    driver.log.note(f"Setting down the {label}" + (" to take a new grip" if transfer.choice.then else ""))
    expected = driver.tcp_to_world() @ invert(picked_at)
    seen = None if transfer.choice.naive else seen_change(sight, transfer.choice.search.key, expected)
    change = expected if seen is None else seen
    object_to_tcp = invert(driver.tcp_to_world()) @ change
    if change is not expected and (mended := corrected(transfer, sight, change)) is not None:
        driver.log.note(f"The {label} has shifted in the hand. Allowing for that")
        transfer = mended
        driver.follow(transfer.carry)
    feels = driver.arm.force() is not None
    if not driver.feel(transfer.lower, TOUCHDOWN_N) and feels and transfer.press is not None:
        driver.feel(transfer.press, TOUCHDOWN_N)
    return driver.tcp_to_world() @ object_to_tcp


def let_go(sight: Scene, before: SceneGraph, change: Array, back_m: float) -> None:
    """Open the hand, go home and look. `before` is the scene with the object where it was picked."""
    driver, load = sight.driver, sight.driver.load
    assert load is not None
    driver.handle("releasing", replace(load, change=change))
    driver.shape_hand(load.release)
    driver.clock.sleep(SETTLE_S)
    back = -driver.tcp_to_world()[:3, 2] * back_m
    if back_m and not driver.slide(back):
        driver.slide(back / 2)
    withdraw(sight, before.with_body(load.key, before.bodies[load.key].moved(change)), {load.key: change})
    driver.handle("released", None)


def withdraw(sight: Scene, graph: SceneGraph, expected: dict[int, Array]) -> None:
    try:
        sight.go_home(graph)
    except NoPathError:
        sight.driver.slide(UP * 0.1)
        sight.go_home(graph)
    sight.driver.shape_hand(sight.driver.arm.model.hand.rest)
    sight.look(expected)


def _note_bumps(
    transfer: PickPlacePlan,
    before: SceneGraph,
    sight: Scene,
    counts: dict[int, int],
    bumped: dict[str, float],
    *,
    blame_all: bool,
) -> None:
    """What moved out of the robot's reach was moved by someone else, and is not held against the job.

    `counts` holds how often each object had moved before.
    """
    pair, key, after = transfer.choice.pair, transfer.choice.search.key, sight.graph()
    boxes = transfer.choice.search.kinematics.robot.hand.boxes(pair.grasp.ready)
    hands = (pair.grasp.tcp_to_world, pair.placement.change @ pair.grasp.tcp_to_world)
    planned = before.bodies[key].shape.moved(pair.placement.change)
    strayed = (
        key not in after.bodies or np.linalg.norm(after.bodies[key].shape.center - planned.center) > 0.03
    )
    holder = pair.placement.support or 0
    for other, body in before.others(key).items():
        if other in after.bodies and sight.track(other).moves == counts[other]:
            continue  # Its centre shifts too when more of it comes into view.
        if holder in after.bodies and other in after.others(holder) and after.is_inside(other, holder):
            continue  # Things in one container settle against each other.
        gaps = [clearance(boxes, pose, body.points) for pose in hands]
        gaps += [float(shape.gap(body.shape)) for shape in (before.bodies[key].shape, planned)]
        if blame_all or strayed or min(gaps) < BRUSH_M:
            now = after.bodies.get(other)
            distance = (
                UNSEEN_BUMP_M if now is None else float(np.linalg.norm(now.shape.center - body.shape.center))
            )
            bumped[body.label] = max(bumped.get(body.label, 0.0), distance)
