"""The large planes in a depth picture, and which way is up."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from sofar_agent.spatial.camera import Intrinsics
from sofar_agent.spatial.poses import Array, unit

SAMPLE_PX = 160
NORMAL_REACH = 2
MAX_PLANES, TRIALS = 10, 120
MIN_SHARE = 0.02
SEARCH_SLOPE = 0.008
"""A point counts for a trial plane within this share of its depth."""
SAME_FACING = 0.85
MIN_TOLERANCE_M, TOLERANCE_SIGMAS = 0.002, 3.5
PARALLEL, SQUARE = float(np.cos(np.radians(8))), float(np.sin(np.radians(12)))
MAX_ROLL = 0.6
OVERHEAD_RANGE_M = 1.6
"""A lone plane that faces the camera is a table seen from above if it is this near, and else a wall."""
CAMERA_UP = np.array([0.0, -1.0, 0.0])


@dataclass(frozen=True, eq=False)
class Plane:
    """In the camera frame."""

    normal: Array
    """Towards the camera's side."""
    distance_m: float
    """From the camera."""
    noise: float
    """Of inverse depth, in which a stereo camera errs alike at every range."""
    share: float
    """Of the measured pixels."""

    def heights(self, points: Array) -> Array:
        return points @ self.normal + self.distance_m

    def tolerance_m(self, points: Array) -> Array:
        return np.maximum(MIN_TOLERANCE_M, TOLERANCE_SIGMAS * self.noise * self.distance_m * points[..., 2])


def point_map(depth: Array, lens: Intrinsics) -> Array:
    """(H, W, 3) in the camera frame, with zeros at holes."""
    pixels: Array = np.indices(depth.shape, dtype=np.float32)
    return lens.rays(pixels[1], pixels[0]) * depth[..., None]


def find_planes(points: Array) -> list[Plane]:
    """Largest first, from a `point_map`."""
    stride = max(1, round(max(points.shape[:2]) / SAMPLE_PX))
    points, normals = _with_normals(points[::stride, ::stride].astype(float))
    rng, total = np.random.default_rng(0), len(points)
    planes: list[Plane] = []
    while len(planes) < MAX_PLANES and len(points) > max(MIN_SHARE * total, 50):
        trials = rng.choice(len(points), TRIALS)
        distances = -np.einsum("ij,ij->i", points[trials], normals[trials])
        near = np.abs(normals[trials] @ points.T + distances[:, None]) < SEARCH_SLOPE * points[:, 2]
        votes = near & (normals[trials] @ normals.T > SAME_FACING)
        members = votes[votes.sum(axis=1).argmax()]
        if members.sum() < max(MIN_SHARE * total / 2, 20):
            break
        for _ in range(4):
            plane = _fit(points[members], total)
            taken = np.abs(plane.heights(points)) < plane.tolerance_m(points)
            limited = np.abs(plane.heights(points)) < 3 * SEARCH_SLOPE * points[:, 2]
            if (refined := taken & limited & (normals @ plane.normal > SAME_FACING)).sum() >= 20:
                members = refined
        planes.append(_fit(points[members], total))
        points, normals = points[~(taken | members)], normals[~(taken | members)]
    return sorted((plane for plane in planes if plane.share >= MIN_SHARE), key=lambda plane: -plane.share)


def estimate_up(planes: list[Plane]) -> Array:
    """In the camera frame: from a floor or table, else from walls, else the picture's own up."""
    floors = [
        plane
        for plane in planes
        if abs(plane.normal[0]) < MAX_ROLL
        and (plane.normal[1] < -0.4 or (plane.normal[1] < 0.25 and plane.distance_m < OVERHEAD_RANGE_M))
    ]
    if floors:
        best = max(floors, key=lambda one: sum(o.share for o in floors if o.normal @ one.normal > PARALLEL))
        # Of a wall and the floor at its foot, the floor faces more nearly up the picture.
        square = [
            plane
            for plane in floors
            if abs(plane.normal @ best.normal) < SQUARE and plane.share > best.share / 6
        ]
        return min([best, *square], key=lambda plane: plane.normal[1]).normal
    walls = [plane.normal for plane in planes if abs(plane.normal[1]) < 0.7]
    corner = next((np.cross(walls[0], wall) for wall in walls[1:] if abs(wall @ walls[0]) < 0.5), None)
    if corner is not None and abs(corner[1]) > 0.6:
        return unit(corner * np.sign(corner @ CAMERA_UP))
    return unit(CAMERA_UP - (CAMERA_UP @ walls[0]) * walls[0]) if walls else CAMERA_UP


def _with_normals(points: Array) -> tuple[Array, Array]:
    """The points whose neighbours are measured too, and their normals."""
    reach = NORMAL_REACH
    across, down = (np.roll(points, -reach, axis) - np.roll(points, reach, axis) for axis in (1, 0))
    normals = np.cross(down, across)
    plus = np.zeros((2 * reach + 1,) * 2, bool)
    plus[reach, ::reach] = plus[::reach, reach] = True
    whole = ndimage.binary_erosion(points[..., 2] > 0, plus) & (np.linalg.norm(normals, axis=-1) > 1e-11)
    return points[whole], unit(normals[whole])


def _fit(points: Array, total: int) -> Plane:
    """A plane is linear in inverse depth."""
    rays, inverse = points / points[:, 2:], 1 / points[:, 2]
    slopes = np.linalg.lstsq(rays, inverse, rcond=None)[0]
    noise = 1.48 * float(np.median(np.abs(rays @ slopes - inverse)))
    return Plane(-unit(slopes), 1 / float(np.linalg.norm(slopes)), noise, len(points) / total)
