"""Taking the arm through a list of postures and back, with one approval, as a calibration does."""

from collections.abc import Callable, Iterable

import numpy as np

from sofar_agent.control.arm import ArmController
from sofar_agent.control.gate import Motion
from sofar_agent.errors import LimitError
from sofar_agent.motion.paths.collision import CollisionWorld, PlanningState
from sofar_agent.motion.paths.timing import Trajectory, time_corners
from sofar_agent.motion.robots.hands import EffectorCommand
from sofar_agent.spatial.poses import Array
from sofar_agent.spatial.scene_graph import SceneGraph, Workspace
from sofar_agent.spatial.words import Viewer

SETTLE_S = 0.3
MOVED_RAD = 0.002
SAME_POSTURE_RAD = 0.03
CLEARANCE_M = 0.018
MAX_SWING_RAD = 1.6


def clear_table(workspace: Workspace) -> SceneGraph:
    return SceneGraph({}, workspace, Viewer(np.eye(3)[0]))


def hand_as_it_is(arm: ArmController) -> PlanningState:
    return PlanningState(EffectorCommand(arm.effector.state().joints))


def why_no_view(before: Array, after: Array, taken: Iterable[Array]) -> str | None:
    """Why a picture is of no use, given the joints before and after it and those of the earlier ones."""
    if np.abs(after - before).max() > MOVED_RAD:
        return "The arm was moving. Let go of it first."
    if any(np.abs(before - joints).max() < SAME_POSTURE_RAD for joints in taken):
        return "That pose is taken already."
    return None


def plan_tour(
    arm: ArmController, start: Array, postures: Iterable[Array], world: CollisionWorld, state: PlanningState
) -> list[Trajectory]:
    """A move to each posture that is in reach, and one back. There are none if no posture is.

    The moves are straight, so the arm stays in the space that the person has cleared around its start.
    """

    def move(*waypoints: Array) -> Trajectory | None:
        path = np.array(waypoints)
        if world.path_clearance(path, state) < CLEARANCE_M:
            return None
        try:
            return arm.within_limits(time_corners(arm.model, path))
        except LimitError:
            return None

    moves, here, back = [], start, None
    for goal in postures:
        if np.abs(goal - start).max() > MAX_SWING_RAD:
            continue
        direct = np.abs(goal - here).max() < MAX_SWING_RAD and move(here, goal)
        if (way_back := move(goal, start)) and (there := direct or move(here, start, goal)):
            moves.append(there)
            here, back = goal, way_back
    return [] if back is None else [*moves, back]


def run_tour(arm: ArmController, text: str, moves: list[Trajectory], at_each: Callable[[], object]) -> None:
    """Ask for approval, and then make the moves."""
    if not moves:
        return
    motion = Motion(
        f"{text}, in {len(moves) - 1} poses, and come back",
        path=np.concatenate([arm.tool_path(move) for move in moves]),
        duration_s=sum(move.duration_s + SETTLE_S for move in moves),
        postures=np.array([move.joints[-1] for move in moves]),
    )
    arm.gate.ask(motion)
    with arm.gate.passing(motion):
        for move in moves[:-1]:
            arm.follow(move)
            at_each()
        arm.follow(moves[-1])
