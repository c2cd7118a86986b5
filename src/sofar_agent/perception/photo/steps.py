"""Dividing a mask where its depth steps, and gathering the pieces that stand on a support."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components

from sofar_agent.perception.photo.regions import Region
from sofar_agent.spatial.camera import Frame
from sofar_agent.spatial.clouds import at_most
from sofar_agent.spatial.poses import Array
from sofar_agent.spatial.shapes import Shape
from sofar_agent.spatial.supports import OVERHANG_M, STANDING_M, Support

MAX_STEP_PIXELS = 8
"""Neighbours are one surface if their depths differ by less than this many pixel widths, as at 83 degrees."""
MAX_PIECES, MIN_PIXELS = 100, 8
MIN_THING_SHARE = 0.0002
"""Of the picture. A fragment may be a quarter of this."""
FRAGMENT_GAP_M = 0.012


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


def standing_on(support: Support, loose: Sequence[tuple[Region, Array]], noise_m: float) -> list[Region]:
    """Of pieces with their points, those that stand on a support.

    Each is joined with the fragments that gaps in depth cut off, such as a cup's floor.
    """
    things: list[tuple[Array, Shape]] = []
    for piece, points in loose:
        shape = Shape.of(at_most(points, 1500))
        if shape.bottom < support.z_m - STANDING_M / 4 or support.covers(shape.center) < -OVERHANG_M:
            continue
        whole = next((i for i, (_, other) in enumerate(things) if _is_fragment(shape, other, support)), None)
        if whole is not None:
            mask, other = things[whole]
            things[whole] = mask | piece.mask, Shape.of(np.concatenate([shape.vertices, other.vertices]))
        elif piece.area > MIN_THING_SHARE * piece.mask.size and shape.top > support.z_m + 5 * noise_m:
            things.append((piece.mask, shape))
    # What stands behind another thing shows no foot, but it is no higher above the support than it is tall.
    return [
        Region(mask)
        for mask, shape in things
        if shape.bottom - support.z_m < max(STANDING_M, shape.top - shape.bottom)
    ]


def _is_fragment(piece: Shape, whole: Shape, support: Support) -> bool:
    if piece.bottom > whole.top + STANDING_M:
        return False
    floats = max(piece.bottom, whole.bottom) > support.z_m + STANDING_M / 2
    return bool(whole.covers(piece.center) > 0 or (floats and piece.gap(whole) < FRAGMENT_GAP_M))
