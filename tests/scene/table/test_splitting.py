from dataclasses import replace

import numpy as np
import pytest
from support import thing

from sofar_agent.agent.settings import load_settings
from sofar_agent.agent.wiring import build_models
from sofar_agent.scene.orientation import Aids
from sofar_agent.sim.robots.panda import simulated_panda
from sofar_agent.skills.workcell import arm_cell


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
    parts = replace(build_models(load_settings()), detector=ByLength(whole), separate=off_with_its_head)
    cell = arm_cell(simulated_panda([thing("hammer", 0.5, 0)]), parts, Aids())
    cell.finder.find(["hammer"])
    assert len(cell.sight.graph().bodies) == objects
