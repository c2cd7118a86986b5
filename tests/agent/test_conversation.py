"""Conversations with the offline planner, judged on the simulator's truth."""

import numpy as np
import pytest
from support import (
    Scripted,
    calls,
    can_and_box,
    centers,
    goal,
    oracle_agent,
    simulated_panda,
    thing,
    true_state,
)

from sofar_agent import InputError
from sofar_agent.sim import truth


def mug_and_box():
    return [thing("mug", 0.45, 0.15), thing("box", 0.6, -0.1)]


def test_follow_ups_and_memory_outlast_reopening(tmp_path):
    agent = oracle_agent(mug_and_box())
    start = true_state(agent)["mug"]
    with agent, agent.converse(tmp_path) as chat:
        assert chat.say("Move the mug 10 cm to the right").status == "success"
        assert chat.say("now turn it round").status == "success"
        assert chat.say("call it my cup").answer.endswith('"my cup".')
    turned = true_state(agent)["mug"]
    assert turned.labels("handle")[0] @ start.labels("handle")[0] < -0.95

    with oracle_agent(mug_and_box()) as agent, agent.converse(tmp_path) as chat:
        assert [turn.result.status for turn in chat.turns] == ["success"] * 3
        assert true_state(agent)["mug"].shape.center == pytest.approx(turned.shape.center, abs=0.002)
        assert "turned by 180°" in chat.say("what did you do?").answer
        assert "before I moved it" in chat.say("Where was my cup?").answer
        assert chat.say("put it back").status == "success"
    end = true_state(agent)["mug"]
    assert end.shape.center == pytest.approx(start.shape.center, abs=0.015)
    assert end.labels("handle")[0] @ start.labels("handle")[0] > 0.95


def test_an_ambiguous_request_goes_on_from_the_answer():
    agent = oracle_agent([thing("can", 0.45, -0.2), thing("can", 0.45, 0.2, id="twin")])
    chat, before = agent.converse(), centers(agent)
    assert chat.say("Move the can 10 cm towards me").status == "needs_input"
    assert chat.say("the right one").status == "success"
    assert (centers(agent) - before)[:, 0] == pytest.approx([0, 0.1], abs=0.015)
    assert chat.say("Move the can 10 cm towards me").status == "needs_input"
    assert chat.say("never mind").attempts == 0


@pytest.mark.parametrize("memory", [True, False])
def test_it_remembers_where_someone_took_a_thing_from(memory):
    agent = oracle_agent([thing("can", 0.4, 0.1), thing("box", 0.6, -0.15)], memory=memory)
    chat = agent.converse()
    chat.say("Where is the can?")
    truth.slide(agent.robot.clock, "can", np.array([0.12, 0]))
    assert ("without my carrying it" in chat.say("where was the can?").answer) == memory
    assert chat.say(
        "put the can back",
    ).status == ("success" if memory else "refused")
    assert centers(agent)[0, 0] == pytest.approx(0.4 if memory else 0.52, abs=0.015)


def test_an_answer_cannot_stand_in_for_a_goal_or_cite_what_was_not_measured():
    claim, invent = ("answer", {"text": "Done!"}), ("answer", {"text": "1 m", "measurements": ["m1"]})
    stated = ("compute_transform", goal("mug", "left", "box"))
    model = Scripted(replies=[calls(invent), calls(stated, claim), "Done!"])
    result = oracle_agent(mug_and_box(), model=model).converse().say("Put the mug left of the box")
    assert (result.status, result.answer) == ("failed", None)
    assert "does not hold" in result.message and "no measurement 'm1'" in model.requests[1][-1].text


def test_a_question_is_not_offered_the_tools_that_move():
    model = Scripted(replies=[calls(("execute_motion", {"goal": "latest"})), "Sorry."])
    assert "Unknown tool" in oracle_agent(mug_and_box(), model=model).ask("Is it heavy?").message


def test_the_prompt_does_not_grow_with_the_conversation():
    model = Scripted(replies=[calls(("answer", {"text": "Hello " * 100}))])
    agent = oracle_agent([], model=model)
    agent._cell.observer.look()
    agent._cell.observer.look = lambda: None
    chat = agent.converse()
    for _ in range(14):
        chat.say("Hello " * 100)
    sizes = [sum(len(message.text) for message in request) for request in model.requests]
    assert sizes[1] > sizes[0] and sizes[-1] == sizes[-4]


def test_a_folder_has_one_user_at_a_time(tmp_path):
    with oracle_agent([]) as agent, agent.converse(tmp_path), pytest.raises(InputError, match="Another run"):
        oracle_agent([]).run("Stand the can upright", out=tmp_path)


def test_a_turn_that_is_refused_leaves_the_load_in_the_hand_and_the_stopped_turn_resumable(tmp_path):
    def new_agent():
        return oracle_agent(None, robot=simulated_panda(can_and_box(), cameras=["front"]))

    with new_agent() as agent, agent.converse(tmp_path) as chat:
        start = centers(agent)
        agent.robot.clock.on_step.append(lambda: centers(agent)[0, 2] > start[0, 2] + 0.03 and agent.stop())
        assert chat.say("Move the can 12 cm to the right").status == "stopped"
        agent.robot.clock.on_step.pop()
        agent.reset()
        joints = agent.robot.arm.joints()
        assert chat.say("Sing a song").status == "refused"
        assert chat.say("Put the banana on the box").status == "refused"
        assert chat.say("Where is the box?").status == "success"
        assert agent.robot.effector.state().holding
        assert agent.robot.arm.joints() == pytest.approx(joints, abs=0.005)
    with new_agent() as agent, agent.converse(tmp_path) as chat:
        assert chat.resume().status == "success" and chat.unfinished is None
        assert [turn.result.status for turn in chat.turns] == ["success", "refused", "refused", "success"]
        assert centers(agent) - start == pytest.approx(np.array([[0, 0.12, 0], [0, 0, 0]]), abs=0.015)
