"""The detector that the stored folders name in their settings. Its module and class name cannot change."""

import numpy as np


class BySize:
    """Names a few objects of the `desk` and `drawers` scenes and of the GO2's room, with no model."""

    def score(self, phrases, proposals, marked):
        names = [names_of(proposal.points) for proposal in proposals]
        return np.array([[float(phrase in each) for each in names] for phrase in phrases])


def names_of(points):
    *sides_m, height_m = np.ptp(points, axis=0)
    narrow_m, wide_m = sorted(sides_m)
    if wide_m > 0.25:
        return {"cabinet", "microwave"} if 0.25 < points[:, 2].max() < 0.36 else set()
    if height_m > 0.08:
        return {"mug"} if wide_m > 0.085 else {"can"}
    if wide_m < 0.085:
        return {"apple"}
    return {"bowl"} if wide_m < 0.165 and narrow_m > 0.125 else {"bottle"}
