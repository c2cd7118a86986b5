import numpy as np
import pytest
from support import arm_cell, thing

from sofar_agent.sim.robots.panda import simulated_panda


class ByLength:
    def __init__(self, whole):
        self.whole = whole

    def score(self, phrases, proposals, marked):
        lengths = [np.ptp(proposal.points[:, 0]) for proposal in proposals]
        return np.array([[self.whole if n > 0.24 else 0.99 if n < 0.1 else 0.01 for n in lengths]])


def off_with_its_head(cloud, frames, insist):
    head = cloud.points[:, 0] > cloud.points[:, 0].max() - 0.06
    return [cloud[~head], cloud[head]]


@pytest.mark.parametrize(("whole", "objects"), [(0.99, 1), (0.6, 2)])
def test_a_short_piece_is_cut_off_only_if_it_fits_the_name_better_than_the_whole(whole, objects):
    cell = arm_cell(
        simulated_panda([thing("hammer", 0.5, 0)]), detector=ByLength(whole), separate=off_with_its_head
    )
    cell.perceiver.grounder.find(["hammer"])
    assert len(cell.scene.graph().bodies) == objects
