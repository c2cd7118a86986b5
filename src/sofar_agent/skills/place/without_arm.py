"""A target pose and grasps from one RGB-D picture. There is no arm, so reach is not checked."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sofar_agent.errors import GoalError, NoGraspError
from sofar_agent.motion.grasping.grasps import Grasp
from sofar_agent.motion.manipulation.pairing import NEIGHBOUR_CLEARANCE_M, OWN_CLEARANCE_M, TABLE_CLEARANCE_M
from sofar_agent.motion.manipulation.placement import Placement
from sofar_agent.motion.robots.hands import box_corners, clearance
from sofar_agent.motion.robots.panda import JAW
from sofar_agent.perception.photo import drawing
from sofar_agent.scene.picture.grounder import PhotoFinder
from sofar_agent.scene.picture.obstacles import support_for
from sofar_agent.scene.picture.proposer import PhotoSight
from sofar_agent.skills.place import planning
from sofar_agent.skills.place.goal import Job
from sofar_agent.skills.workcell import Workcell
from sofar_agent.spatial.clouds import distances, voxel_downsample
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
class PhotoPlan:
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


def plan_from_photo(cell: Workcell, job: Job) -> PhotoPlan:
    sight, key = cell.sight, job.goal.object_id
    assert isinstance(sight, PhotoSight)
    if job.goal.use is not None:
        raise GoalError(f"A picture gives no plan to {job.goal.use.kind}. Ask for a position or a direction.")
    graph, track = sight.graph_for(job.goal), sight.track(key)
    placements = [Placement(np.eye(4), 0.0)] if job.held_at_start else _supported(cell, sight, job)
    with cell.log.stage("planning"):
        picks = _Picks(graph, key, _on_part(cell, job, cell.grasper.propose(track.body, JAW)))
        tried = ((one, picks.serving(one.change)) for one in placements[:MAX_PLACEMENTS])
        placement, grasps = next((pair for pair in tried if pair[1]), (placements[0], []))
    change, out = placement.change, sight.level_to_output
    job.target = change
    picture = drawing.moved(sight.layout.frame, sight.regions[key], track.body, track.cloud.colors, change)
    cell.log.picture(f"The {track.label}, drawn at its goal", picture)
    moved = out @ change @ invert(out)
    return PhotoPlan(
        frame=sight.output_frame,
        object_id=key,
        start_center=_plain(transform(out, track.body.shape.center)),
        target_pose=Pose(_plain(transform(out @ change, track.body.shape.center)), _plain(quat_xyzw(moved))),
        transform=[_plain(row) for row in moved],
        grasps=[
            PlannedGrasp(
                _pose(out @ grasp.tcp_to_world),
                _pose(out @ change @ grasp.tcp_to_world),
                round(sum(grasp.ready.joints), DIGITS),
                round(float(grasp.score), 2),
            )
            for grasp in grasps
        ],
        note=None if grasps else picks.why_none(track.label),
    )


def _supported(cell: Workcell, sight: PhotoSight, job: Job) -> list[Placement]:
    """The workspace is a rectangle along the frame's axes, and the support may be round or turned."""
    outline = support_for(job.goal, sight.graph(), sight.layout).outline
    center = sight.track(job.goal.object_id).body.shape.center
    placements = [
        placement
        for placement in planning.place(cell, job).placements
        if placement.support is not None or outline.covers(transform(placement.change, center)) > 0
    ]
    if not placements:
        raise GoalError("That place is past the edge of the surface that the picture shows. Choose another.")
    return placements


def _on_part(cell: Workcell, job: Job, grasps: Sequence[Grasp]) -> list[Grasp]:
    if job.part is None or not grasps:
        return list(grasps)
    assert isinstance(cell.finder, PhotoFinder)
    part = cell.finder.part(job.goal.object_id, job.part).one(cell.sight.listing())
    gaps = distances(
        np.array([grasp.tcp_to_world[:3, 3] for grasp in grasps]), cell.sight.track(part).cloud.points
    )
    near = [
        g for g, gap in zip(grasps, gaps, strict=True) if gap < planning.ON_PART_M + g.ready.joints[0] / 2
    ]
    if not near:
        raise NoGraspError(f"The gripper cannot hold it by its {job.part}. Leave the part out.")
    return near


class _Picks:
    """The grasps for which the hand has room where the object is now."""

    def __init__(self, graph: SceneGraph, key: int, grasps: Sequence[Grasp]) -> None:
        self._table_z_m = graph.workspace.table_z_m
        others = [voxel_downsample(body.surface, 0.006) for body in graph.others(key).values()]
        self._others, self._proposed = np.concatenate([np.zeros((0, 3)), *others]), len(grasps)
        own = voxel_downsample(graph.bodies[key].surface, 0.005)
        self._grasps = [
            grasp
            for grasp in map(self._raised, grasps)
            if self._has_room(grasp, grasp.tcp_to_world)
            and clearance(JAW.boxes(grasp.ready), grasp.tcp_to_world, own) > OWN_CLEARANCE_M
        ]

    def serving(self, change: Array) -> list[Grasp]:
        """The best few that also have room at a placement, and differ from one another."""

        def worth(grasp: Grasp) -> float:
            tilts = 2 + grasp.approach[2] + (change[:3, :3] @ grasp.approach)[2]
            return float(grasp.score * np.exp(-TILT_COST * tilts))

        chosen: list[Grasp] = []
        for grasp in sorted(self._grasps, key=worth, reverse=True):
            is_new = len(chosen) < MAX_GRASPS and not any(_alike(grasp, other) for other in chosen)
            if is_new and self._has_room(grasp, change @ grasp.tcp_to_world):
                chosen.append(grasp)
        return chosen

    def why_none(self, label: str) -> str:
        if self._grasps:
            return f"No one grasp has room at both ends, so the {label} must be set down and taken again."
        if self._proposed:
            return f"The hand has no room to take the {label} where it is."
        return f"The {label} offers no hold for jaws that open {JAW.max_width_m * 100:g} cm."

    def _height_m(self, grasp: Grasp, pose: Array) -> float:
        return float(transform(pose, box_corners(JAW.boxes(grasp.ready)))[:, 2].min() - self._table_z_m)

    def _raised(self, grasp: Grasp) -> Grasp:
        lack = 2 * TABLE_CLEARANCE_M - self._height_m(grasp, grasp.tcp_to_world)
        if not 0 < lack < MAX_RISE_M or grasp.approach[2] > -0.9:
            return grasp
        return Grasp(shifted(grasp.tcp_to_world, UP * lack), grasp.score, grasp.ready, grasp.close)

    def _has_room(self, grasp: Grasp, pose: Array) -> bool:
        if pose[2, 2] > FROM_BELOW or self._height_m(grasp, pose) < TABLE_CLEARANCE_M:
            return False
        near = self._others[np.abs(self._others - pose[:3, 3]).max(axis=1) < HAND_REACH_M]
        return clearance(JAW.boxes(grasp.ready), pose, near) > NEIGHBOUR_CLEARANCE_M


def _alike(first: Grasp, second: Grasp) -> bool:
    """Jaws turned half round are the same grasp."""
    between = invert(first.tcp_to_world) @ second.tcp_to_world
    turn = min(rotation_angle(between), rotation_angle(between * (-1, -1, 1, 1)))
    return bool(np.linalg.norm(between[:3, 3]) < APART_M and turn < APART_RAD)


def _pose(pose: Array) -> Pose:
    return Pose(_plain(pose[:3, 3]), _plain(quat_xyzw(pose)))


def _plain(values: Array) -> list[float]:
    return (values.astype(float).round(DIGITS) + 0.0).tolist()
