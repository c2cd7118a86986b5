import numpy as np
import pytest
from support import oracle_agent, thing

from sofar_agent.motion.manipulation.pick_place import time_line
from sofar_agent.sim import truth
from sofar_agent.spatial.poses import UP


@pytest.mark.parametrize(("past_m", "arrives"), [(-0.01, True), (0.003, True), (0.03, False)])
def test_a_touch_blocks_an_approach_only_well_short_of_its_end(past_m, arrives):
    with oracle_agent([thing("box", 0.5, 0.0)]) as agent:
        driver = agent._cell.driver
        box = truth.snapshot(truth.world_of(agent.robot))["box"].shape
        driver.shape_hand(driver.arm.model.hand.closed)
        top = np.append(box.center[:2], box.vertices[:, 2].max())
        assert driver.slide(top + UP * 0.06 - driver.tcp_to_world()[:3, 3])
        assert driver.feel(
            time_line(driver.kinematics, driver.kinematics.line(driver.joints(), -UP * 0.07), 0.02), 3
        )
        assert driver.slide(UP * 0.04)
        down = driver.kinematics.line(driver.joints(), -UP * (0.04 + past_m))
        assert driver.reach(time_line(driver.kinematics, down)) == arrives
