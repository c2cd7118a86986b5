"""Regions of a picture, each of which may be one thing, and how they overlap."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sofar_agent.spatial.poses import Array

SAME_IOU = 0.75
WITHIN_SHARE = 0.8


@dataclass(frozen=True, eq=False)
class Region:
    mask: Array
    """(H, W) bool, never empty."""
    quality: float = 1.0
    """From 0 to 1: how cleanly it stands out from what is around it."""
    from_depth: bool = False
    """Whether depth drew its outline, which then takes in nothing that lies behind or before it."""

    @cached_property
    def area(self) -> int:
        return int(np.count_nonzero(self.mask))

    @cached_property
    def box(self) -> Array:
        """Left, top, right and bottom, along the outer edges of its pixels."""
        columns, rows = np.flatnonzero(self.mask.any(axis=0)), np.flatnonzero(self.mask.any(axis=1))
        return np.array([columns[0], rows[0], columns[-1] + 1, rows[-1] + 1])

    @property
    def window(self) -> tuple[slice, slice]:
        return slice(*self.box[1::2]), slice(*self.box[::2])

    @property
    def edges_touched(self) -> int:
        """How many of the picture's four edges cut it."""
        height, width = self.mask.shape
        gaps = np.abs(self.box - (0, 0, width, height))
        return int((gaps <= 0.01 * max(width, height)).sum())

    def shared(self, other: "Region") -> int:
        low, high = np.maximum(self.box[:2], other.box[:2]), np.minimum(self.box[2:], other.box[2:])
        window = slice(low[1], high[1]), slice(low[0], high[0])
        return int(np.count_nonzero(self.mask[window] & other.mask[window]))

    def iou(self, other: "Region") -> float:
        shared = self.shared(other)
        return shared / (self.area + other.area - shared)

    def is_within(self, other: "Region") -> bool:
        return self.area < other.area and self.shared(other) > WITHIN_SHARE * self.area


def distinct(regions: Sequence[Region], known: Sequence[Region] = ()) -> list[Region]:
    """Each that is neither known nor much the same as one before it."""
    kept = list(known)
    for region in regions:
        if all(region.iou(other) < SAME_IOU for other in kept):
            kept.append(region)
    return kept[len(known) :]


def box_iou(first: Array, second: Array) -> float:
    shared = np.prod((np.minimum(first[2:], second[2:]) - np.maximum(first[:2], second[:2])).clip(min=0))
    return float(
        shared / max(np.prod(first[2:] - first[:2]) + np.prod(second[2:] - second[:2]) - shared, 1e-9)
    )
