"""Constrained paths of a held object, which pour from it or draw its edge across something.

A stroke is first laid out as changes of the object, and then followed by the arm. It starts and ends where
the object has just been lifted to, so that the rest of the job is an ordinary pick and place.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, product
from typing import Protocol

import numpy as np
from scipy.spatial import cKDTree

from sofar_agent.motion.grasping.grasps import Grasp
from sofar_agent.motion.manipulation.pairing import ARM_CLEARANCE_M, Pair, PairSearch
from sofar_agent.motion.paths.collision import PlanningState
from sofar_agent.motion.paths.joint_paths import find_path
from sofar_agent.motion.robots.hands import clearance
from sofar_agent.spatial.clouds import at_most
from sofar_agent.spatial.poses import UP, Array, glide, invert, make_pose, shifted, spin, transform, unit
from sofar_agent.spatial.rotation import align
from sofar_agent.spatial.scene_graph import Body

POUR_TILTS_RAD = np.radians([155, 140, 125])
"""Pieces that do not roll start to slide once the wall is about 40 degrees past level."""
POUR_STEPS = 22
POUR_GAPS_M = (0.012, 0.035)
LIP_SHARE = 0.3
"""Pieces leave with some speed, so the lip stays this much of the target's radius short of its middle."""
CUT_PITCHES_RAD = np.radians([25, 38])
"""The tip dips, which lifts the hand clear of the table."""
CUT_SHARE = 0.7
CUT_STEPS = 12
CUT_HOVER_M = 0.04
EDGE_REACH_M = 0.002
MAX_LAYOUTS = 50


@dataclass(frozen=True, eq=False)
class Stroke:
    poise: Array
    """Joint waypoints from the top of the lift to the start of the work."""
    work: Array
    changes: Array
    """The object's change at each waypoint of `work`."""


class Action(Protocol):
    @property
    def target(self) -> int: ...

    @property
    def stays_level(self) -> bool:
        """Whether the object must not tilt on its way there."""
        ...

    def suits(self, grasp: Grasp) -> bool: ...

    def layouts(self, grasp: Grasp) -> Iterator[Array]:
        """Ways to do it, as (N, 4, 4) changes of the object, best first."""
        ...


@dataclass(frozen=True, eq=False)
class Pour:
    source: Body
    receiver: Body
    target: int
    stays_level: bool = True

    def suits(self, grasp: Grasp) -> bool:
        """From the side: a hand over the opening would end up under it."""
        return bool(grasp.approach[2] > -0.75 and abs(grasp.tcp_to_world[2, 1]) < 0.35)

    def layouts(self, grasp: Grasp) -> Iterator[Array]:
        ahead, mouth, goal = unit(grasp.approach * (1, 1, 0)), self.source.mouth(), self.receiver.mouth()
        beneath = at_most(self.receiver.points, 600)
        yaws, sides = np.radians([0, 45, -45, 90, -90]), np.radians([90, -90, 0])
        for gap_m, tilt, yaw, side in product(POUR_GAPS_M, POUR_TILTS_RAD, yaws, sides):
            way = spin(UP, side) @ ahead
            lip = mouth.center + way * mouth.extent(way)
            over = goal.center - spin(UP, yaw) @ way * LIP_SHARE * goal.radius
            changes = []
            for angle in np.linspace(0, tilt, POUR_STEPS):
                rotation = spin(UP, yaw) @ spin(np.cross(UP, way), angle)
                change = make_pose(rotation, over - rotation @ lip)
                lowest = self.source.shape.moved(change).bottom
                changes.append(shifted(change, UP * (beneath[:, 2].max() + gap_m - lowest)))
            yield np.array(changes)


@dataclass(frozen=True, eq=False)
class Cut:
    tool: Body
    tip: Array
    edge: Array
    loaf: Body
    target: int
    stays_level: bool = False

    def suits(self, grasp: Grasp) -> bool:
        """By the half away from the tip, and leaning no nearer to the work than upright."""
        behind = (grasp.tcp_to_world[:3, 3] - self.tool.shape.center) @ self.tip < -0.01
        return bool(behind and grasp.approach @ self.tip > -0.1)

    def layouts(self, grasp: Grasp) -> Iterator[Array]:
        """Across the target's length. The first change hovers, and the others follow its outline."""
        shape, points = self.loaf.shape, self.tool.points
        length = unit(max(shape.box[0][:2], key=lambda axis: np.linalg.norm(axis[:2]) > 0.7) * (1, 1, 0))
        reach = points @ self.tip
        point = points[reach > reach.max() - 0.01].mean(axis=0)
        for pitch, sign, share in product(CUT_PITCHES_RAD, (1, -1), (0, 0.35, -0.35)):
            across = sign * np.cross(UP, length)
            dip = spin(np.cross(UP, across), pitch)
            rotation = align([self.tip, self.edge], np.array([dip @ across, dip @ -UP])).rotation
            middle = shape.center + share * shape.extent(length) * length
            steps = np.linspace(shape.extent(across), -shape.extent(-across), CUT_STEPS) * CUT_SHARE
            changes = [make_pose(rotation, middle + step * across - rotation @ point) for step in steps]
            gaps = np.array([edge_gap_m(transform(change, points), self.loaf.points) for change in changes])
            if np.isfinite(gaps).all():
                line = [shifted(change, -UP * gap) for change, gap in zip(changes, gaps, strict=True)]
                yield np.array([shifted(line[0], UP * CUT_HOVER_M), *line])


def edge_gap_m(tool: Array, surface: Array) -> float:
    """How far a tool's points must come down to touch a surface; infinite if they are not over it."""
    pairs = cKDTree(tool[:, :2]).sparse_distance_matrix(
        cKDTree(surface[:, :2]), EDGE_REACH_M, output_type="ndarray"
    )
    return float((tool[pairs["i"], 2] - surface[pairs["j"], 2]).min(initial=np.inf))


def plan_stroke(search: PairSearch, pair: Pair, action: Action) -> Stroke | None:
    kinematics, world, grasp, lifted = search.kinematics, search.world, pair.grasp, pair.pick.out[-1]
    loaded = PlanningState(grasp.ready, invert(grasp.tcp_to_world), held=True)
    # The target's hull is too coarse this near to it, so the hand is checked against its points.
    working = PlanningState(grasp.ready, loaded.object_pose, held=True, ignore=(action.target,))
    boxes = kinematics.robot.hand.boxes(grasp.ready)
    level_z_m = search.graph.level_under(action.target).z_m
    near = at_most(search.graph.bodies[action.target].surface, 1500)

    def has_room(poses: Array) -> bool:
        below = np.column_stack([near[:, :2], np.minimum(near[:, 2], level_z_m)])
        return all(clearance(boxes, pose, np.vstack([near, below])) > 2 * ARM_CLEARANCE_M for pose in poses)

    roomy = (changes for changes in action.layouts(grasp) if has_room(changes[::-4] @ grasp.tcp_to_world))
    for changes in islice(roomy, MAX_LAYOUTS):
        poses = changes @ grasp.tcp_to_world
        if action.stays_level:
            way = kinematics.track(lifted, _level_way(kinematics.tcp_to_world(lifted), poses[0]))
            starts = [] if way is None or world.path_clearance(way, loaded) <= 0 else [way[-1]]
        else:
            way, starts = None, list(kinematics.solutions(poses[0], lifted))
        for start in starts:
            work = kinematics.track(start, poses[1:])
            if work is None or world.path_clearance(work, working) < ARM_CLEARANCE_M:
                continue
            poise = find_path(world, kinematics.limits, lifted, start, loaded) if way is None else way
            if poise is not None:
                return Stroke(poise, work, changes)
    return None


def _level_way(start: Array, end: Array) -> Array:
    """Up, across and down."""
    height = max(start[2, 3], end[2, 3])
    corners = [start, *(shifted(pose, UP * (height - pose[2, 3])) for pose in (start, end)), end]
    return np.concatenate([glide(corners[n], corners[n + 1]) for n in range(3)])
