"""Parting things by shape alone: a stack at a level face, and neighbours at the waist between them."""

import numpy as np
from scipy import ndimage

from sofar_agent.perception.tabletop.foreground import Cloud
from sofar_agent.perception.tabletop.proposals import MIN_POINTS, groups
from sofar_agent.spatial.clouds import local_axes
from sofar_agent.spatial.poses import Array
from sofar_agent.spatial.shapes import polygon_depth

LEVEL_COS, BAND_M = 0.95, 0.002
FOOT_M = 0.012
"""A thing's outline up to this height is taken for its foot."""
MIN_RISE_M, BESIDE_M = 0.015, 0.03
CELL_M, WAIST_SHARE = 0.003, 0.65


def unstacked(cloud: Cloud) -> list[Cloud]:
    """The base and then what stands on it; else its pieces that do not touch; else the cloud alone."""
    heights = cloud.points[:, 2]
    is_level = np.abs(local_axes(cloud.points, cloud.points, 12)[:, 2, 0]) > LEVEL_COS
    bands, counts = np.unique(np.round(heights[is_level] / BAND_M), return_counts=True)
    for level_z in bands[counts >= MIN_POINTS / 2][::-1] * BAND_M:
        face = cloud.points[is_level & (np.abs(heights - level_z) <= BAND_M)]
        above = groups(cloud[heights > level_z + 2 * BAND_M])
        loads = [load for load in above if _stands_on(load.points, face, level_z)]
        if loads:
            owners = np.zeros(len(cloud), int)
            for number, load in enumerate(loads, 1):
                over = polygon_depth(load.points[:, :2], cloud.points[:, :2]) > -BAND_M
                owners[over & (heights > level_z + 1.5 * BAND_M)] = number
            return [cloud[owners == owner] for owner in np.unique(owners)]
    pieces = [piece for piece in groups(cloud) if len(piece) > len(cloud) / 10]
    return pieces if len(pieces) > 1 else [cloud]


def parted_at_waists(cloud: Cloud) -> list[Cloud]:
    """Its pieces, where its outline from above is broad, narrows and is broad again. Else the cloud alone."""
    cells = ((cloud.points[:, :2] - cloud.points[:, :2].min(axis=0)) / CELL_M).astype(int) + 2
    footprint = np.zeros(cells.max(axis=0) + 3, bool)
    footprint[tuple(cells.T)] = True
    radii = ndimage.distance_transform_edt(ndimage.binary_fill_holes(ndimage.binary_closing(footprint)))
    cores, count = ndimage.label(radii > WAIST_SHARE * radii.max())
    if count < 2:
        return [cloud]
    nearest = ndimage.distance_transform_edt(cores == 0, return_distances=False, return_indices=True)
    owners = cores[tuple(nearest)][tuple(cells.T)]
    return [cloud[owners == owner] for owner in np.unique(owners)]


def _stands_on(load: Array, face: Array, level_z: float) -> bool:
    """The face must reach out past its foot. A bowl's own floor does not."""
    if len(load) < 4 * MIN_POINTS or load[:, 2].max() < level_z + MIN_RISE_M:
        return False
    foot = load[load[:, 2] < load[:, 2].min() + FOOT_M, :2]
    depths = polygon_depth(foot, face[:, :2])
    return bool(np.sum((depths < -BAND_M) & (depths > -BESIDE_M)) >= MIN_POINTS)
