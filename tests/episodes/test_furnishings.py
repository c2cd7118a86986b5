"""Whole episodes with shelves, hooks, knobs and buttons, judged on the simulator's truth."""

import numpy as np
import pytest
from support import oracle_agent, true_state

from sofar_agent.sim.scenes import load_scene

pytestmark = pytest.mark.episodes


def test_a_can_goes_on_the_top_shelf_and_comes_off_it_again():
    with oracle_agent(load_scene("shelves")) as agent:
        assert agent.run("Put the can on the top shelf").status == "success"
        state = true_state(agent)
        assert state["can"].touches == {"shelves"}
        assert 0.2 < state["can"].shape.bottom < state["shelves"].shape.top - 0.1
        assert agent.run("Take the can off the shelf").status == "success"
        assert true_state(agent)["can"].touches == {"table"}


def test_a_mug_is_hung_and_a_stove_is_turned_on_and_off():
    with oracle_agent(load_scene("controls")) as agent:
        assert agent.run("Hang the mug on the mug tree").status == "success"
        mug = true_state(agent)["mug"]
        assert mug.touches == {"tree"} and mug.shape.bottom > 0.05
        assert agent.run("Turn on the stove").status == "success"
        assert true_state(agent)["stove"].openings["knob"] == pytest.approx(np.pi / 2, abs=0.25)
        assert agent.run("Turn off the stove").status == "success"
        assert true_state(agent)["stove"].openings["knob"] < 0.1


def test_what_was_shut_in_a_drawer_keeps_its_id_when_that_is_opened_again():
    with oracle_agent(load_scene("drawers")) as agent:
        (can,) = agent._cell.perceiver.detect(["can"])[0].ids
        assert agent.run("Put the can in the top drawer and close it").status == "success"
        assert agent.run("Open the top drawer").status == "success"
        assert agent._cell.scene.track(can).name == "can"
