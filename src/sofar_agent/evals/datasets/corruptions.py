"""What cameras do to a cloud. Rows are xyz, followed by any other columns, which are left as they are."""

from collections.abc import Collection

import numpy as np
from scipy.ndimage import minimum_filter
from scipy.spatial.transform import Rotation

from sofar_agent.spatial.poses import Array, look_at, unit

PAPER_JITTER = 0.01
"""The standard deviation of the paper's noise, as a share of the cloud's radius."""
MAX_TABLE_VIEWS = 5
MIN_KEPT_POINTS = 64
CONDITIONS = {
    "clean": (),
    "rotate": ("rotate",),
    "single view": ("view", "rotate"),
    "jitter": ("jitter", "rotate"),
    "all": ("view", "jitter", "rotate"),
    "table": ("table", "rotate"),
}
"""Every corrupted cloud is also rotated, because stored objects mostly stand upright."""


def radius_of(cloud: Array) -> float:
    offsets = np.array(cloud[:, :3].T, order="C")
    offsets -= offsets.mean(axis=1, keepdims=True)
    return float(np.sqrt((offsets * offsets).sum(axis=0).max()))


def random_rotation(rng: np.random.Generator) -> Array:
    return Rotation.from_quat(rng.standard_normal(4)).as_matrix()


def rotated(cloud: Array, rotation: Array) -> Array:
    return np.hstack([cloud[:, :3] @ rotation.T, cloud[:, 3:]])


def jittered(cloud: Array, sigma: float, rng: np.random.Generator) -> Array:
    return np.hstack([cloud[:, :3] + rng.normal(0, sigma, (len(cloud), 3)), cloud[:, 3:]])


def seen_from(cloud: Array, towards_camera: Array, rng: np.random.Generator) -> Array:
    """Which points of a dense cloud a camera sees, by a depth buffer coarse enough to have no holes."""
    sparse = cloud[:: max(1, len(cloud) // 1000), :3]
    centre, radius = sparse.mean(axis=0), radius_of(sparse)
    distance = radius * rng.uniform(3, 10)
    camera = look_at(centre + unit(towards_camera) * distance, centre)
    x, y, depth = camera[:3, :3].T @ cloud[:, :3].T - (camera[:3, 3] @ camera[:3, :3])[:, None]
    x, y = x / depth * distance, y / depth * distance
    x, y = x - x.min(), y - y.min()
    pixel = radius / 30
    for resize in (True, False):
        columns = int(x.max() / pixel) + 1
        index = (y / pixel).astype(int) * columns + (x / pixel).astype(int)
        if resize:
            pixel *= max(np.sqrt(6 * np.count_nonzero(np.bincount(index)) / len(cloud)), 0.25)
    nearest = np.full((index.max() // columns + 1) * columns, np.inf)
    np.minimum.at(nearest, index, depth)
    # A pixel far behind its neighbours is a gap in the front surface, through which the back shows.
    around = minimum_filter(nearest.reshape(-1, columns), size=3).ravel()
    return (depth < nearest[index] + 1.5 * pixel) & (depth < around[index] + rng.uniform(4, 10) * pixel)


def kept(cloud: Array, mask: Array) -> Array:
    """The masked rows, unless they are too few to be any shape."""
    return cloud[mask] if np.count_nonzero(mask) >= MIN_KEPT_POINTS else cloud


def single_view(cloud: Array, rng: np.random.Generator) -> Array:
    return kept(cloud, seen_from(cloud, rng.standard_normal(3), rng))


def table_cameras(up: Array, count: int, rng: np.random.Generator) -> Array:
    """Directions (count, 3) towards cameras that look down on a table."""
    level = unit(np.cross(up, rng.standard_normal((count, 3))))
    elevations = rng.uniform(np.radians(25), np.radians(88), (count, 1))
    return level * np.cos(elevations) + up * np.sin(elevations)


def resting_up(cloud: Array, rng: np.random.Generator) -> Array:
    """Which way is up once the object is dropped on a table: it rolls until its centre stops sinking."""
    points = cloud[:: max(1, len(cloud) // 600), :3]
    points = points - points.mean(axis=0)
    up = unit(rng.standard_normal(3))
    for step in np.geomspace(0.25, 0.01, 8):
        tries = unit(np.vstack([up, up + step * rng.standard_normal((16, 3))]))
        up = tries[(tries @ points.T).min(axis=1).argmax()]
    return up


def above_table(cloud: Array, up: Array, floor: float, margin: float) -> Array:
    """Which points outlast the removal of the table, whose top is at `floor` along `up`."""
    heights = cloud[:, :3] @ up - floor
    return heights > min(margin, 0.4 * heights.max())


def on_table(cloud: Array, up: Array, views: int, rng: np.random.Generator) -> Array:
    """What a few cameras above a table see of an object on it."""
    seen = np.any([seen_from(cloud, camera, rng) for camera in table_cameras(up, views, rng)], axis=0)
    floor = float((cloud[:, :3] @ up).min())
    return kept(cloud, seen & above_table(cloud, up, floor, rng.uniform(0.015, 0.1) * radius_of(cloud)))


def corrupt(cloud: Array, steps: Collection[str], rng: np.random.Generator) -> tuple[Array, Array]:
    """A cloud after the steps of one of `CONDITIONS`, and the rotation that its labels need."""
    radius, rotation = radius_of(cloud), np.eye(3)
    if "view" in steps:
        cloud = single_view(cloud, rng)
    elif "table" in steps:
        cloud = on_table(cloud, resting_up(cloud, rng), int(rng.integers(1, MAX_TABLE_VIEWS + 1)), rng)
    if "jitter" in steps:
        cloud = jittered(cloud, PAPER_JITTER * radius, rng)
    if "rotate" in steps:
        rotation = random_rotation(rng)
    return rotated(cloud, rotation), rotation
