"""The graph against models that misbehave."""

import sqlite3

import numpy as np
import pytest
from langchain_core.messages import AIMessage, ToolMessage
from langgraph.checkpoint.sqlite import SqliteSaver
from paper_robot import PaperArm, nodding_agent
from PIL import Image
from support import Scripted, calls, can_and_box, centers, goal, move, oracle_agent, thing

from sofar_agent.app.terminal import show
from sofar_agent.graphs.context import Budget, brief, context
from sofar_agent.graphs.machine import build_graph
from sofar_agent.graphs.state import initial_state
from sofar_agent.memory.run_log import Picture, RunLog
from sofar_agent.planners.offline.planner import OfflinePlanner
from sofar_agent.sim import truth

TASK = "Put the can left of the box"
COMPUTE, EXECUTE = move("can", "left", "box")
NOD = ("nod", {"number": 1})


def run(*replies, objects=None, **settings):
    model = Scripted(replies=list(replies))
    agent = oracle_agent(objects or can_and_box(), model=model, **settings)
    return agent.run(TASK), model, agent


def run_on_paper(*replies):
    """With an arm that has no physics, for what does not depend on how a goal is met."""
    return nodding_agent(PaperArm(), model=Scripted(replies=list(replies))).run("Nod")


def tool_replies(model):
    return [message.text for message in model.requests[-1] if isinstance(message, ToolMessage)]


def test_a_model_that_only_says_done_fails():
    result = run_on_paper("Done! I have nodded.")
    assert (result.status, result.attempts, result.model_turns) == ("failed", 0, 2)
    assert "did not call the tools" in result.message


def test_a_goal_that_is_stated_and_never_carried_out_fails():
    assert run(calls(COMPUTE), "Done.")[0].status == "failed"


def test_one_call_a_turn_takes_three_turns():
    result, _, _ = run(calls(COMPUTE), calls(EXECUTE), "Done.")
    assert (result.status, result.model_turns) == ("success", 3)
    assert result.tool_calls[-4:] == ["execute_motion", "plan_motion", "grasp", "verify_success"]


def test_the_model_s_closing_words_are_shown_and_change_no_verdict(capsys):
    result = run_on_paper(
        calls(("execute_motion", {"goal": "g7"})), "<think>Hm.</think> It is\ndone! \x1b[2J"
    )
    assert (result.status, result.remark) == ("refused", "It is done! \x1b[2J")
    show(result)
    printed = capsys.readouterr().out
    assert printed.index("model says  It is done!") < printed.index("refused: ") and "\x1b" not in printed
    assert nodding_agent(PaperArm(), model="offline").run("Put the kettle left of the box").remark is None


def test_the_model_may_veto_a_measured_success():
    veto = ("report_problem", {"kind": "wrong_result", "message": "That is the wrong can."})
    result = run_on_paper(calls(NOD), calls(veto))
    assert (result.status, result.message, result.goals[0].met) == ("failed", "That is the wrong can.", True)


def test_a_second_half_that_fails_is_not_hidden_by_a_first_that_succeeds():
    result, _, _ = run(calls(COMPUTE, EXECUTE), calls(*move("banana", "left", "box")), "All done.")
    assert result.status == "failed"
    assert "no banana" in result.message and "Part of it is done. The can is" in result.message


def test_a_begun_goal_cannot_be_swapped_for_an_easier_one():
    model = Scripted(replies=[calls(COMPUTE, EXECUTE), calls(*move("can", "right", "box")), "Done."])
    agent = oracle_agent(can_and_box(), model=model)
    agent.robot.effector.command = lambda command: None
    result = agent.run(TASK)
    assert result.status == "failed" and "frozen" in result.message


def test_a_failure_skips_the_rest_of_its_message():
    result, model, _ = run(
        calls(
            (
                "compute_transform",
                {"object": {"name": "can", "id": 9}, "directions": [{"phrase": "top", "target": "up"}]},
            ),
            EXECUTE,
        ),
        "Sorry.",
    )
    assert "execute_motion" not in result.tool_calls
    assert (
        "Objects in view: 1 (red thing), 2 (" in tool_replies(model)[0]
        and "Not run" in tool_replies(model)[1]
    )


def test_two_motions_in_one_message_run_in_order_once_each_with_its_approval():
    model = Scripted(replies=[calls(COMPUTE, EXECUTE, *move("apple", "front", "box")), "Done."])
    agent, asked = oracle_agent([*can_and_box(), thing("apple", 0.35, 0.3)], model=model), []
    agent._cell.gate.approve = lambda motion: motion.kind == "look" or not asked.append(motion.text)
    result = agent.run("Move both")
    assert (result.status, result.attempts) == ("success", 2)
    assert asked == ["can: left of the box", "apple: in front of the box"]


def test_a_refused_approval_moves_nothing():
    agent = oracle_agent(can_and_box())
    before, agent._cell.gate.approve = centers(agent), lambda motion: motion.kind == "look"
    assert agent.run(TASK).status == "stopped"
    assert centers(agent) == pytest.approx(before, abs=0.001)


def test_a_stale_plan_is_refused():
    agent = oracle_agent([thing("screwdriver", 0.42, 0.15), thing("box", 0.55, -0.1)])
    box = agent._engine.box
    box.call("compute_transform", goal("screwdriver", "left", "box"))
    plan = box.call("plan_motion", {"goal": "g1"}).plan
    truth.knock(agent.robot.clock, "screwdriver", np.array([0.9, 0, 0]))
    agent.robot.clock.sleep(1)
    with pytest.raises(Exception, match="stale"):
        box.call("execute_motion", {"goal": "g1", "plan": plan})
    assert box.call("execute_motion", {"goal": "g1"}).success


def test_a_model_that_repeats_itself_is_stopped():
    result = run_on_paper(calls(("build_scene_graph", {})))
    assert (result.status, result.model_turns) == ("failed", 3)
    assert "same call" in result.message


def test_a_model_that_wanders_meets_the_turn_budget():
    result, _, _ = run(*(calls(("build_scene_graph", {"ids": [1] * n})) for n in range(9)), max_turns=5)
    assert (result.status, result.model_turns) == ("failed", 5)


def test_fifty_valid_steps_finish_within_a_budget_of_three_turns_each():
    plan = ("plan_subtasks", {"steps": ["Keep the can right of the box"] * 50})
    robot_objects = [thing("can", 0.5, 0.1), thing("box", 0.5, -0.05)]
    model = Scripted(replies=[calls(plan), *[calls(*move("can", "right", "box"))] * 50, "Done."])
    agent = oracle_agent(robot_objects, model=model, max_turns=3, max_context_chars=3000)
    agent._cell.observer.look()
    # Nothing moves here, so one look serves for all of them.
    agent._cell.observer.look = agent._cell.observer.view = lambda *_, **__: None
    result = agent.run("A long job")
    assert (result.status, result.model_turns, len(result.goals)) == ("success", 52, 50)


def test_all_state_survives_sqlite(tmp_path):
    agent, config = oracle_agent(can_and_box()), {"configurable": {"thread_id": "t"}}

    def graph():
        saver = SqliteSaver(sqlite3.connect(tmp_path / "state.db", check_same_thread=False))
        return build_graph(OfflinePlanner(), agent._engine.box, Budget(), saver)

    final = graph().invoke(initial_state(TASK), config)
    assert final["status"] == "success"
    assert graph().get_state(config).values == final


def test_old_turns_and_pictures_are_pruned_and_the_goal_is_kept():
    messages = [brief("task", "THE GOAL", pictures=[0])]
    for n in range(1, 30):
        messages += [
            calls(("segment", {})),
            ToolMessage("x" * 200, tool_call_id="call0"),
            brief("pictures", "", pictures=[n]),
        ]
    log = RunLog()
    log.picture("", Image.new("RGB", (8, 8)))
    fresh = {n: Picture(f"picture {n}", log.pictures[0].jpeg) for n in range(30)}
    shown = context(messages, fresh, Budget(12, 1, 1500))
    parts = [part for message in shown if isinstance(message.content, list) for part in message.content]
    assert [part.get("text", "image") for part in parts] == ["picture 29:", "image"]
    assert shown[1].text == "THE GOAL" and isinstance(shown[2], AIMessage)
    assert sum(len(message.text) for message in shown[1:]) < 1500


def test_a_providers_own_fields_go_back_unchanged():
    signed = calls(("build_scene_graph", {}))
    signed.additional_kwargs = {"thought_signature": "abc"}
    _, model, _ = run(signed, "Done.")
    assert next(m for m in model.requests[1] if isinstance(m, AIMessage)).additional_kwargs == {
        "thought_signature": "abc"
    }
