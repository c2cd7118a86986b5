"""Which regions are likely to be whole objects, before any is named."""

from collections.abc import Sequence

import numpy as np
from scipy import ndimage

from sofar_agent.perception.photo.regions import Region

MAX_MARKS = 24
MIN_FILL = 0.25
"""Of its box. Noisy depth makes sprawling ribbons that fill less."""
SPECK_SHARE, PLAIN_SHARE, WIDE_SHARE = 0.0005, 0.003, 0.3
BACKDROP_SHARE, OUTLINE_SHARE = 0.02, 0.1
MIN_SALIENCE = 0.5
CUT_OFF = 0.8
"""What each edge of the picture that cuts a region leaves of its salience."""


def salience(region: Region) -> float:
    size = min(1.0, (region.area / region.mask.size / PLAIN_SHARE) ** 0.25)
    return region.quality * size * CUT_OFF**region.edges_touched


def worth_naming(regions: Sequence[Region], from_depth: Sequence[Region]) -> list[Region]:
    """Those that may be objects, the most salient first."""
    solid = [r for r in regions if r not in from_depth or r.area > MIN_FILL * np.prod(r.box[2:] - r.box[:2])]
    return sorted(solid, key=salience, reverse=True)


def is_backdrop(region: Region, backdrop: Region | None) -> bool:
    """Floor, wall or ceiling. A picture on a wall lies in the wall's plane too, but no edge cuts it off."""
    share = region.area / region.mask.size
    in_plane = backdrop is None or region.shared(backdrop) > region.area / 2
    return region.edges_touched > 2 or (share > BACKDROP_SHARE and region.edges_touched > 0 and in_plane)


def wholes(regions: Sequence[Region], backdrop: Region | None) -> list[Region]:
    """Those that are no part of another. What a table's mask takes in and surrounds is no part of it."""
    holders = [region for region in regions if not is_backdrop(region, backdrop)]
    return [
        region
        for region in regions
        if not any(
            region.is_within(other) and (not is_wide(other) or _reaches_outline(region, other))
            for other in holders
        )
    ]


def _reaches_outline(region: Region, whole: Region) -> bool:
    ring = ndimage.maximum_filter(region.mask, max(region.mask.shape) // 60 | 1) & ~region.mask
    return bool(np.count_nonzero(ring & ~whole.mask) > OUTLINE_SHARE * np.count_nonzero(ring))


def is_wide(region: Region) -> bool:
    return region.area > WIDE_SHARE * region.mask.size


def outstanding(regions: Sequence[Region], backdrop: Region | None) -> list[Region]:
    """As many of these whole objects as can be marked readably, from left to right."""
    solid = [r for r in regions if not is_backdrop(r, backdrop) and r.area > SPECK_SHARE * r.mask.size]
    best = sorted((r for r in solid if salience(r) > MIN_SALIENCE), key=salience, reverse=True)[:MAX_MARKS]
    return sorted(best, key=lambda region: region.box[0] + region.box[2])
