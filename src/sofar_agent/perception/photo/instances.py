"""Among overlapping regions that all answer to a name, the separate things of that kind."""

from collections.abc import Mapping

from scipy.special import logit

from sofar_agent.perception.photo.regions import Region

OVERLAP_SHARE = 0.5
WHOLE_ODDS = 2.5
"""In log odds. A bottle's label may look more like a bottle than the bottle does, but not by this much."""
MEMBER_ODDS, SOUGHT_MEMBER_ODDS = 0.0, 3.0
"""How much less likely than a region two things in it may be, and yet show that it is a group."""
MIN_MEMBER_RATIO = 0.25


def instances(odds: Mapping[int, float], regions: Mapping[int, Region], *, several: bool) -> list[int]:
    """Likeliest first, from the log odds of the likely ones. `several` says that the phrase expects several."""
    slack = SOUGHT_MEMBER_ODDS if several else MEMBER_ODDS
    chosen: list[int] = []
    for key in sorted(odds, key=lambda key: regions[key].area):
        region = regions[key]
        held = [
            other for other in chosen if region.shared(regions[other]) > OVERLAP_SHARE * regions[other].area
        ]
        members = sorted(regions[other].area for other in held if odds[other] > odds[key] - slack)
        is_group = len(members) > 1 and members[-2] > MIN_MEMBER_RATIO * members[-1]
        if not is_group and all(odds[key] > odds[other] - WHOLE_ODDS for other in held):
            chosen = [other for other in chosen if other not in held] + [key]
    return sorted(chosen, key=lambda key: -odds[key])


def log_odds(chance: float) -> float:
    return float(logit(min(max(chance, 1e-6), 1 - 1e-6)))
