"""Measuring a bench from its cameras' frames: the table, and the part of it that the arm can work on."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.spatial import ConvexHull

from sofar_agent.hardware.cell_file import Obstacle
from sofar_agent.motion.robots.kinematics import Kinematics
from sofar_agent.spatial.camera import Frame
from sofar_agent.spatial.poses import UP, Array, angle_between, make_pose, spin
from sofar_agent.spatial.rotation import shortest_rotation

BIN_M = 0.02
MIN_TABLE_SHARE = 0.02
"""Of the picture."""
BANDS_M = (0.03, 0.015, 0.008)
MAX_RANGE_M = 2.5
MAX_TILT_RAD = np.radians(12)
"""A surface that leans more is a wall, or the camera's pose is too wrong to tell."""
GRID_CELLS = 40
RADII_M = np.arange(0.04, 1.6, 0.02)
WORKING_HEIGHT_M = 0.05
LEANS_RAD = np.radians([0, 30])
SWEEP_RAD = np.radians(80)
BASE_ROOM_M = 0.08
"""About the base's own radius, within which nothing can stand."""


@dataclass(frozen=True, eq=False)
class SeenTable:
    z_m: float
    """In the middle of what the camera sees of it."""
    tilt_rad: float
    points: Array


def find_table(frame: Frame, expected_z_m: float) -> SeenTable | None:
    """The broad level surface that is nearest to the expected height, however far from it that is."""
    rows, columns = np.nonzero((frame.depth > 0) & (frame.depth < MAX_RANGE_M))
    points, enough = frame.unproject(rows, columns), MIN_TABLE_SHARE * frame.depth.size
    bins, counts = np.unique(np.rint(points[:, 2] / BIN_M), return_counts=True)
    # A tilt spreads a table over several bins, and a box on it has a bin of its own.
    broad = bins[counts > max(enough, counts.max(initial=0) / 4)] * BIN_M
    if not len(broad):
        return None
    plane = np.array([0, 0, broad[np.abs(broad - expected_z_m).argmin()]])
    terms = np.column_stack([points[:, :2], np.ones(len(points))])
    for band_m in BANDS_M:
        is_table = np.abs(terms @ plane - points[:, 2]) < band_m
        plane = np.linalg.lstsq(terms[is_table], points[is_table, 2], rcond=None)[0]
    tilt_rad = angle_between((*-plane[:2], 1), UP)
    if is_table.sum() < enough or tilt_rad > MAX_TILT_RAD:
        return None
    return SeenTable(float(np.median(points[is_table, 2])), tilt_rad, points[is_table])


def propose_workspace(
    tables: Sequence[SeenTable], kinematics: Kinematics, obstacles: Sequence[Obstacle]
) -> dict[str, list[float] | float] | None:
    """The largest rectangle of table in view, in reach and free of obstacles, as a cell file's keys."""
    z_m = float(np.median([table.z_m for table in tables]))
    base, seen = kinematics.base[:2], np.concatenate([table.points[::7, :2] for table in tables])
    ahead = kinematics.tcp_to_world(kinematics.robot.home)[:2, 3] - base
    heading_rad = float(np.arctan2(ahead[1], ahead[0]))
    radii = [radius for radius in RADII_M if _reaches(kinematics, heading_rad, radius, z_m)]
    if not radii:
        return None
    low, high = np.maximum(seen.min(axis=0), base - radii[-1]), np.minimum(seen.max(axis=0), base + radii[-1])
    xs, ys = np.linspace(low, high, GRID_CELLS).T
    grid = np.stack(np.meshgrid(xs, ys, indexing="ij"), axis=-1)
    # Objects and the arm hide parts of the table, so all within the outline of what is seen counts.
    edges = ConvexHull(seen, qhull_options="QJ").equations
    usable = (grid @ edges[:, :2].T + edges[:, 2]).max(axis=-1) <= 0
    offsets = (grid - base) @ (1, 1j) * np.exp(-1j * heading_rad)
    usable &= (np.abs(offsets) >= max(radii[0], BASE_ROOM_M)) & (np.abs(offsets) <= radii[-1])
    usable &= np.abs(np.angle(offsets)) < SWEEP_RAD
    for box in obstacles:
        if box.frame == "world" and box.lower_m[2] < z_m + WORKING_HEIGHT_M and box.upper_m[2] > z_m:
            usable &= ~np.all((grid >= box.lower_m[:2]) & (grid <= box.upper_m[:2]), axis=-1)
    if (corners := _largest_rectangle(usable)) is None:
        return None
    x_m, y_m = (
        [round(float(at), 2) for at in axis[ends]] for axis, ends in zip((xs, ys), corners, strict=True)
    )
    return {"x_m": x_m, "y_m": y_m, "table_z_m": round(z_m, 3) + 0.0}


def _reaches(kinematics: Kinematics, heading_rad: float, radius_m: float, table_z_m: float) -> bool:
    """Whether the tool can point down at the table, or lean outwards a little, this far from the base."""
    home, turn = kinematics.robot.home, spin(UP, heading_rad)
    tool = kinematics.tcp_to_world(home)[:3, :3]
    place = np.append(kinematics.base[:2] + radius_m * turn[:2, 0], table_z_m + WORKING_HEIGHT_M)
    approaches = (turn @ (np.sin(lean), 0, -np.cos(lean)) for lean in LEANS_RAD)
    poses = (make_pose(shortest_rotation(tool[:, 2], approach) @ tool, place) for approach in approaches)
    return any(next(kinematics.solutions(pose, home, 1), None) is not None for pose in poses)


def _largest_rectangle(usable: Array) -> tuple[list[int], list[int]] | None:
    """The first and last row, and the first and last column, of the largest block that is all true."""
    best, best_area = None, 0
    for first, last in combinations(range(len(usable)), 2):
        changes = np.flatnonzero(np.diff(usable[first : last + 1].all(axis=0), prepend=False, append=False))
        for start, end in changes.reshape(-1, 2):
            if (area := (last - first) * (end - 1 - start)) > best_area:
                best, best_area = ([first, last], [start, end - 1]), area
    return best
