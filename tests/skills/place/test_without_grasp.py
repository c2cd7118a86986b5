"""Goals that no grasp can meet, in the simulator."""

from dataclasses import replace

import numpy as np
import pytest
from support import SHARED, Scripted, calls, goal, needs_scans, oracle_agent, thing, true_state

from sofar_agent.sim.robots.panda import simulated_panda
from sofar_agent.sim.scenes import load_scene
from sofar_agent.skills.place.without_grasp import Push
from sofar_agent.tools.registry import load_skills


def book_and_can(**changes):
    return [replace(thing("book", 0.5, 0.1), **changes), thing("can", 0.5, -0.2)]


def shifts_m(agent, run):
    before, result, after = true_state(agent), run(), true_state(agent)
    return result, {key: after[key].shape.center - before[key].shape.center for key in after}


def test_a_users_own_push_takes_the_place_of_ours():
    class Mine(Push):
        pass

    assert [type(skill) for skill in load_skills([Mine]) if skill.name == "push"] == [Mine]


@pytest.mark.episodes
@pytest.mark.parametrize("feels", [True, False], ids=["force", "no force"])
def test_what_is_too_wide_to_grip_is_pushed_there(feels):
    robot = simulated_panda(book_and_can())
    robot.arm.force = robot.arm.force if feels else lambda: None
    with oracle_agent([], robot=robot) as agent:
        result, shifts = shifts_m(agent, lambda: agent.run("Slide the book 10 cm to the right"))
    assert result.status == "success"
    assert shifts["book"] == pytest.approx((0, 0.1, 0), abs=0.02)
    assert np.linalg.norm(shifts["can"]) < 0.002


@pytest.mark.episodes
@pytest.mark.parametrize("feels", [True, False], ids=["force", "no force"])
def test_a_push_on_something_bolted_down_is_given_up_at_once(feels):
    robot = simulated_panda(book_and_can(fixed=True))
    robot.arm.force = robot.arm.force if feels else lambda: None
    with oracle_agent([], robot=robot) as agent:
        result = agent.run("Slide the book 10 cm to the right")
        assert agent._cell.arm.is_home
    assert (result.status, result.attempts) == ("failed", 1)
    assert "fixed or heavy" in result.message


@pytest.mark.episodes
def test_what_must_never_be_moved_is_not_pushed():
    with oracle_agent(book_and_can()) as agent:
        chat = agent.converse()
        chat.say("Never move the book")
        reply, shifts = shifts_m(agent, lambda: chat.say("Push the book 10 cm to the right"))
    assert "never to move" in reply.message and np.linalg.norm(shifts["book"]) < 0.001


@pytest.mark.episodes
def test_a_model_may_choose_to_push_what_could_be_lifted():
    model = Scripted(replies=[calls(("push", goal("box", "near", "can"))), "Done."])
    with oracle_agent([thing("box", 0.5, 0.1), thing("can", 0.5, -0.2)], model=model) as agent:
        result = agent.run("Push the box over to the can")
        state = true_state(agent)
    assert result.status == "success" and state["box"].shape.gap(state["can"].shape) < 0.08


@pytest.mark.episodes
@pytest.mark.parametrize(
    ("item", "sentence", "top_z"),
    [
        (thing("bowl", 0.5, 0.05), "Turn the bowl upside down", -1),
        (thing("paper_roll", 0.5, 0.05), "Tip the paper roll over", 0),
    ],
    ids=["swing", "tip"],
)
def test_what_no_grasp_can_turn_is_swung_or_tipped(item, sentence, top_z):
    with oracle_agent([item]) as agent:
        result = agent.run(sentence)
        assert true_state(agent)[item.id].mesh_to_world[2, 2] == pytest.approx(top_z, abs=0.1)
    assert result.status == "success"


@needs_scans
@pytest.mark.episodes
def test_a_bottle_that_lies_on_its_broad_side_is_stood_up_by_its_neck():
    with oracle_agent(load_scene(str(SHARED / "cases/mustard-lying.yaml")), oracles=()) as agent:
        result = agent.run("Stand the mustard bottle upright")
        assert true_state(agent)["mustard"].mesh_to_world[2, 2] > 0.98
    assert result.status == "success"
