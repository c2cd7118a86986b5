"""Dividing a mask where its depth steps."""

import numpy as np
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components

from sofar_agent.perception.photo.regions import Region
from sofar_agent.spatial.camera import Frame
from sofar_agent.spatial.poses import Array

MAX_STEP_PIXELS = 8
"""Neighbours are one surface if their depths differ by less than this many pixel widths, as at 83 degrees."""
MAX_PIECES, MIN_PIXELS = 100, 8


def surface_labels(mask: Array, frame: Frame) -> Array:
    """A number for each of the mask's pixels, which those on one unbroken surface share."""
    depth, index = frame.depth, np.cumsum(mask).reshape(mask.shape) - 1
    starts, ends = [], []
    for here, there in ((np.s_[:-1, :], np.s_[1:, :]), (np.s_[:, :-1], np.s_[:, 1:])):
        step_m = MAX_STEP_PIXELS * depth[here] / frame.intrinsics.fx
        joined = mask[here] & mask[there] & (np.abs(depth[here] - depth[there]) < step_m)
        starts.append(index[here][joined])
        ends.append(index[there][joined])
    pairs = np.concatenate(starts), np.concatenate(ends)
    links = coo_matrix((np.ones(len(pairs[0]), bool), pairs), shape=(int(mask.sum()),) * 2)
    return connected_components(links, directed=False)[1]


def divide_by_depth(mask: Array, frame: Frame, min_share: float) -> list[Region]:
    """Its unbroken surfaces, largest first, down to a share of the picture."""
    if not mask.any():
        return []
    labels = np.full(mask.shape, -1)
    labels[mask] = surface_labels(mask, frame)
    sizes = np.bincount(labels[mask])
    largest = np.argsort(-sizes, kind="stable")[:MAX_PIECES]
    return [
        Region(labels == label) for label in largest if sizes[label] > max(MIN_PIXELS, min_share * mask.size)
    ]
