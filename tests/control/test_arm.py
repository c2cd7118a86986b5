import numpy as np
import pytest
from support import oracle_agent, thing

from sofar_agent.motion.paths.timing import time_line
from sofar_agent.sim import truth
from sofar_agent.spatial.poses import UP


@pytest.mark.parametrize(("past_m", "arrives"), [(-0.01, True), (0.003, True), (0.03, False)])
def test_a_touch_blocks_an_approach_only_well_short_of_its_end(past_m, arrives):
    with oracle_agent([thing("box", 0.5, 0.0)]) as agent:
        arm = agent._cell.arm
        box = truth.snapshot(truth.world_of(agent.robot))["box"].shape
        arm.set_hand(arm.model.hand.closed)
        top = np.append(box.center[:2], box.vertices[:, 2].max())
        assert arm.move_line(top + UP * 0.06 - arm.tcp_to_world()[:3, 3])
        assert arm.move_until_contact(-UP * 0.07, 3, 0.02)
        assert arm.move_line(UP * 0.04)
        down = arm.kinematics.line(arm.joints(), -UP * (0.04 + past_m))
        assert arm.approach(time_line(arm.kinematics, down)) == arrives
