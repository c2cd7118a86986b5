"""A job that is given up half way leaves the object as it stood, or says that it could not."""

import numpy as np
import pytest
from support import oracle_agent, thing, true_state

from sofar_agent.errors import NoGraspError
from sofar_agent.skills.place import planning, skill


@pytest.mark.parametrize("can_go_back", [True, pytest.param(False, marks=pytest.mark.episodes)])
def test_a_turn_that_is_given_up_after_its_first_grip(monkeypatch, can_go_back):
    choose = planning.choose_grasp

    def only_once(cell, goal, action):
        is_turn = goal.wanted.directions[0].target == "down"
        if cell.ledger.has_moved and (is_turn or not can_go_back):
            raise NoGraspError("There is no second grasp.")
        return choose(cell, goal, action)

    monkeypatch.setattr(planning, "choose_grasp", only_once)
    monkeypatch.setattr(skill, "plan_route", lambda cell, goal: None)
    with oracle_agent([thing("can", 0.5, 0.1)]) as agent:
        result = agent.run("Turn the can upside down")
        can = true_state(agent)["can"]
    assert result.status == "failed"
    assert (can.mesh_to_world[2, 2] > np.cos(0.2)) == can_go_back
    assert ("left tipped over" in result.message) != can_go_back, result.message
