import pytest
from support import can_and_box, oracle_agent, true_state

from sofar_agent.sim import truth
from sofar_agent.skills.place.goal_spec import GoalSpec


def test_a_picked_object_stays_in_the_hand_until_the_next_request():
    with oracle_agent(can_and_box()[:1], cameras="fixed") as agent:
        start = truth.snapshot(truth.world_of(agent.robot))["can"].shape
        assert agent.run("pick up the can").status == "success"
        can, (hold,) = true_state(agent)["can"], agent._cell.ledger.records
        assert set(can.touches) == {"robot"} and can.shape.bottom > start.bottom + 0.03

        assert agent.run("put it down").status == "success"
        can = true_state(agent)["can"]
        assert set(can.touches) == {"table"} and can.shape.center == pytest.approx(start.center, abs=0.01)
        assert not agent._engine.box.executor.verify(hold).success


def test_a_hold_takes_no_place():
    with pytest.raises(ValueError, match="alone"):
        GoalSpec(object={"name": "can"}, hold=True, position=[{"relation": "on"}])
