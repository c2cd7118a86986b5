"""A target pose and grasps where there is no arm, as for a picture. Reach is not checked."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sofar_agent.errors import GoalError
from sofar_agent.motion.grasping.grasps import Grasp
from sofar_agent.motion.manipulation.pairing import NEIGHBOUR_CLEARANCE_M, OWN_CLEARANCE_M, TABLE_CLEARANCE_M
from sofar_agent.motion.manipulation.placement import Placement
from sofar_agent.motion.robots.hands import box_corners, clearance
from sofar_agent.motion.robots.panda import JAW
from sofar_agent.scene.reports import rounded
from sofar_agent.skills.place import planning
from sofar_agent.skills.place.goal import PlaceGoal
from sofar_agent.skills.workcell import Workcell
from sofar_agent.spatial.clouds import voxel_downsample
from sofar_agent.spatial.poses import UP, Array, invert, quat_xyzw, rotation_angle, shifted, transform
from sofar_agent.spatial.scene_graph import SceneGraph

MAX_GRASPS, MAX_PLACEMENTS = 5, 40
MAX_RISE_M = 0.008
"""How far a grasp of a thin thing may slide up for the fingertips to clear the table."""
FROM_BELOW = 0.15
TILT_COST = 0.5
APART_M, APART_RAD = 0.02, np.radians(25)
HAND_REACH_M = 0.25
DIGITS = 5


@dataclass(frozen=True)
class Pose:
    position: list[float]
    quat_xyzw: list[float]


@dataclass(frozen=True)
class PlannedGrasp:
    """Poses of the point between the fingertips. Its z is the way of approach, and the jaws close along y."""

    pick: Pose
    place: Pose
    width_m: float
    """The opening on approach."""
    score: float


@dataclass(frozen=True)
class ArmlessPlan:
    frame: str
    object_id: int
    start_center: list[float]
    target_pose: Pose
    """Where the object's centre goes, and its rotation from how it is now."""
    transform: list[list[float]]
    """The 4x4 matrix that takes the object's points to the target."""
    grasps: list[PlannedGrasp]
    """Best first. Empty if no one grasp serves at both ends."""
    note: str | None = None


def plan_without_arm(cell: Workcell, goal: PlaceGoal) -> ArmlessPlan:
    """The best placement for which one grasp of a Panda's hand has room at both ends."""
    if goal.wanted.use is not None:
        raise GoalError(
            f"With no arm there is no plan to {goal.wanted.use.kind}. Ask for a position or a direction."
        )
    scene, track = cell.scene, cell.scene.track(goal.subject)
    planning.study(cell, goal)
    placements = [Placement(np.eye(4), 0.0)] if goal.held_at_start else planning.placements(cell, goal)
    grasper = planning.grasper_for(cell, goal)
    with cell.log.stage("planning"):
        picks = _Picks(scene.graph_for(goal.wanted), goal.subject, grasper.propose(track.body, JAW))
        tried = ((one, picks.serving(one)) for one in placements[:MAX_PLACEMENTS])
        placement, grasps = next((pair for pair in tried if pair[1]), (placements[0], []))
    change, out = placement.change, scene.proposer.to_output
    goal.means.target = change
    cell.log.picture(
        f"The {track.label}, drawn at its goal", scene.proposer.drawn_at(scene.overview, track, change)
    )
    moved, center = out @ change @ invert(out), track.body.shape.center
    return ArmlessPlan(
        frame=scene.proposer.output_frame,
        object_id=goal.subject,
        start_center=rounded(transform(out, center), DIGITS),
        target_pose=Pose(rounded(transform(out @ change, center), DIGITS), rounded(quat_xyzw(moved), DIGITS)),
        transform=[rounded(row, DIGITS) for row in moved],
        grasps=[
            PlannedGrasp(
                _pose(out @ grasp.tcp_to_world),
                _pose(out @ change @ grasp.tcp_to_world),
                round(sum(grasp.ready.joints), DIGITS),
                round(float(grasp.score), 2),
            )
            for grasp in grasps
        ],
        note="It is so already." if goal.held_at_start else None if grasps else picks.why_none(track.label),
    )


class _Picks:
    """The grasps for which the hand has room where the object is now."""

    def __init__(self, graph: SceneGraph, key: int, grasps: Sequence[Grasp]) -> None:
        self._graph, self._key = graph, key
        self._level_z_m = graph.level_under(key).z_m
        others = [voxel_downsample(body.surface, 0.006) for body in graph.others(key).values()]
        self._others, self._proposed = np.concatenate([np.zeros((0, 3)), *others]), len(grasps)
        own = voxel_downsample(graph.bodies[key].surface, 0.005)
        self._grasps = [
            grasp
            for grasp in map(self._raised, grasps)
            if self._has_room(grasp, grasp.tcp_to_world, self._level_z_m)
            and clearance(JAW.boxes(grasp.ready), grasp.tcp_to_world, own) > OWN_CLEARANCE_M
        ]

    def serving(self, placement: Placement) -> list[Grasp]:
        """The best few that also have room at a placement, and differ from one another."""
        change, level_z_m = placement.change, placement.level_z_m(self._graph, self._key)

        def worth(grasp: Grasp) -> float:
            tilts = 2 + grasp.approach[2] + (change[:3, :3] @ grasp.approach)[2]
            return float(grasp.score * np.exp(-TILT_COST * tilts))

        chosen: list[Grasp] = []
        for grasp in sorted(self._grasps, key=worth, reverse=True):
            is_new = len(chosen) < MAX_GRASPS and not any(_alike(grasp, other) for other in chosen)
            if is_new and self._has_room(grasp, change @ grasp.tcp_to_world, level_z_m):
                chosen.append(grasp)
        return chosen

    def why_none(self, label: str) -> str:
        if self._grasps:
            return f"No one grasp has room at both ends, so the {label} must be set down and taken again."
        if self._proposed:
            return f"The hand has no room to take the {label} where it is."
        return f"The {label} offers no hold for jaws that open {JAW.max_width_m * 100:g} cm."

    def _raised(self, grasp: Grasp) -> Grasp:
        lack = 2 * TABLE_CLEARANCE_M - (_lowest_m(grasp, grasp.tcp_to_world) - self._level_z_m)
        if not 0 < lack < MAX_RISE_M or grasp.approach[2] > -0.9:
            return grasp
        return Grasp(shifted(grasp.tcp_to_world, UP * lack), grasp.score, grasp.ready, grasp.close)

    def _has_room(self, grasp: Grasp, pose: Array, level_z_m: float) -> bool:
        if pose[2, 2] > FROM_BELOW or _lowest_m(grasp, pose) < level_z_m + TABLE_CLEARANCE_M:
            return False
        near = self._others[np.abs(self._others - pose[:3, 3]).max(axis=1) < HAND_REACH_M]
        return clearance(JAW.boxes(grasp.ready), pose, near) > NEIGHBOUR_CLEARANCE_M


def _lowest_m(grasp: Grasp, pose: Array) -> float:
    """The height of the hand's lowest point."""
    return float(transform(pose, box_corners(JAW.boxes(grasp.ready)))[:, 2].min())


def _alike(first: Grasp, second: Grasp) -> bool:
    """Jaws turned half round are the same grasp."""
    between = invert(first.tcp_to_world) @ second.tcp_to_world
    turn = min(rotation_angle(between), rotation_angle(between * (-1, -1, 1, 1)))
    return bool(np.linalg.norm(between[:3, 3]) < APART_M and turn < APART_RAD)


def _pose(pose: Array) -> Pose:
    return Pose(rounded(pose[:3, 3], DIGITS), rounded(quat_xyzw(pose), DIGITS))
