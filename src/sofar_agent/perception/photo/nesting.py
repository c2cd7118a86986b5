"""Among overlapping regions that answer to a name, the separate things of that kind. Odds are log odds."""

from collections.abc import Container, Mapping
from itertools import combinations

import numpy as np

from sofar_agent.perception.photo.regions import Region

OVERLAP_SHARE = 0.5
WHOLE_ODDS = 2.5
"""A bottle's label may look more like a bottle than the bottle does, but not by this much."""
MEMBER_ODDS, TWIN_ODDS = 0.7, 2.0
"""Where several are expected: how much less likely than a group its members may be, and matching ones."""
MIN_MEMBER_RATIO, TWIN_ASPECT, TWIN_GAP_ODDS = 0.4, 1.4, 1.0
SURE_ODDS, KIN_SHARE, LESSER_KIN_SHARE = 3.5, 0.35, 0.6
"""The share of the best one's odds that another whole thing needs, and that a part of something needs."""
EQUAL_ODDS = 1.0


def separate_things(
    odds: Mapping[int, float],
    regions: Mapping[int, Region],
    lesser: Container[int],
    *,
    several: bool,
    apart: Container[int] = (),
) -> list[int]:
    """Best first, from the odds of the likely ones. With `several`, the phrase expects more than one.

    `lesser` regions are parts of others. Those in `apart` are known to be no part of each other.
    """

    def are_members(first: int, second: int, group: int) -> bool:
        pair = regions[first], regions[second]
        shapes = [np.divide(*(one.box[2:] - one.box[:2])) for one in pair]
        twins = max(shapes) < TWIN_ASPECT * min(shapes) and abs(odds[first] - odds[second]) < TWIN_GAP_ODDS
        slack = (TWIN_ODDS if twins else MEMBER_ODDS) if several else 0.0
        areas = sorted(one.area for one in pair)
        return areas[0] > MIN_MEMBER_RATIO * areas[1] and min(odds[first], odds[second]) > odds[group] - slack

    chosen: list[int] = []
    for key in sorted(odds, key=lambda key: regions[key].area):
        held = [
            other
            for other in chosen
            if regions[key].shared(regions[other]) > OVERLAP_SHARE * regions[other].area
            and not (key in apart and other in apart)
        ]
        is_group = any(are_members(first, second, key) for first, second in combinations(held, 2))
        if not is_group and all(odds[key] > odds[other] - WHOLE_ODDS for other in held):
            chosen = [other for other in chosen if other not in held] + [key]
    best = max(odds[key] for key in chosen)
    needed = {
        key: min(best, SURE_ODDS) * (LESSER_KIN_SHARE if key in lesser else KIN_SHARE) for key in chosen
    }
    # Among near equals, people mean the one that is large in the picture.
    return sorted(
        (key for key in chosen if odds[key] >= needed[key]),
        key=lambda key: (odds[key] < best - EQUAL_ODDS, -odds[key] - np.log(regions[key].area)),
    )
