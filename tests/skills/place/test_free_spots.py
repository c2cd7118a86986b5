"""Parts of the table and shifts by another object, judged on the simulator's truth."""

import numpy as np
import pytest
from support import centers, oracle_agent, thing


@pytest.mark.episodes
def test_a_can_goes_to_a_corner_and_back_towards_a_bowl_that_it_would_fit_in():
    with oracle_agent([thing("can", 0.45, 0.15), thing("bowl", 0.55, -0.1)], sensors="ideal") as agent:
        chat = agent.converse()
        assert chat.say("would the can fit in the bowl?").message.startswith("Yes.")
        assert chat.say("put the can in the back left corner").status == "success"
        can, bowl = centers(agent)[:, :2]
        assert can[0] < 0.39
        assert can[1] < -0.17
        reply = chat.say("move the can towards the bowl and tell me how far apart they are")
        apart_m = np.linalg.norm(centers(agent)[0, :2] - bowl)
    assert apart_m == pytest.approx(np.linalg.norm(can - bowl) - 0.1, abs=0.02)
    assert reply.value == pytest.approx(apart_m, abs=0.02)
