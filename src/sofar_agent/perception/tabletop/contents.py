"""Loose pieces in a container, from a view into it."""

import numpy as np
from scipy.ndimage import grey_opening, maximum_filter

from sofar_agent.spatial.camera import Frame
from sofar_agent.spatial.scene_graph import Body

CELL_M = 0.002
BUMP_M = 0.004
MAX_PIECE_M = 0.03


def loose_area_m2(container: Body, frame: Frame) -> float:
    """The area of small bumps in its height map. A step in the wall goes all round, and is no bump."""
    points, rim_z = frame.unproject(*np.nonzero(frame.depth > 0)), container.rim_z()
    points = points[(points[:, 2] > container.shape.bottom + CELL_M / 2) & (points[:, 2] < rim_z - BUMP_M)]
    points = points[container.mouth().covers(points) > BUMP_M]
    if len(points) == 0:
        return 0.0
    reach = round(MAX_PIECE_M / 2 / CELL_M)
    cells = ((points[:, :2] - points[:, :2].min(axis=0)) / CELL_M).astype(int) + 2 * reach
    heights = np.full(cells.max(axis=0) + 2 * reach + 1, rim_z)
    np.minimum.at(heights, tuple(cells.T), points[:, 2])
    disc = np.hypot(*np.mgrid[-reach : reach + 1, -reach : reach + 1]) <= reach
    # A steep wall rises by a bump's height within one cell, so the map is read one cell uphill.
    ground = maximum_filter(grey_opening(heights, footprint=disc), size=3)
    noise_m = frame.sensor.noise_at(np.median(frame.project(points)[1]))
    return float(np.sum((heights < rim_z) & (heights > ground + BUMP_M + 3 * noise_m))) * CELL_M**2
