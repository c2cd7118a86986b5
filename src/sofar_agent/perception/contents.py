"""Loose pieces in a container, from a view into it."""

import numpy as np

from sofar_agent.spatial.camera import Frame
from sofar_agent.spatial.clouds import voxel_downsample
from sofar_agent.spatial.poses import Array, transform
from sofar_agent.spatial.scene_graph import Body
from sofar_agent.spatial.shapes import convex_hull

WALL_M = 0.007
"""Points this near to the rim's outline are the wall."""
BUMP_M = 0.004
CELL_M = 0.002


def loose_area_m2(container: Body, frame: Frame) -> float:
    """The inside of an empty container curves only upwards. Whatever stands proud of that is loose."""
    rows, columns = np.nonzero(frame.depth > 0)
    rays = frame.intrinsics.rays(columns, rows) * frame.depth[rows, columns, None]
    points, rim_z = transform(frame.camera_to_world, rays), container.rim_z()
    points = points[(points[:, 2] > container.shape.bottom) & (points[:, 2] < rim_z - BUMP_M)]
    points = voxel_downsample(points, CELL_M / 2)
    inside = points[container.mouth().covers(points) > WALL_M]
    if len(inside) < 20:
        return 0.0
    return _footprint_m2(inside[_above_envelope(inside) > BUMP_M + 3 * frame.noise_m])


def _above_envelope(points: Array) -> Array:
    planes = convex_hull(points).equations
    under = planes[planes[:, 2] < -0.02]
    return -(points @ under[:, :3].T + under[:, 3]).max(axis=1, initial=-np.inf)


def _footprint_m2(points: Array) -> float:
    return len(voxel_downsample(points * (1, 1, 0), CELL_M)) * CELL_M**2
