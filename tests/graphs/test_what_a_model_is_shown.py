"""What a connected model's requests hold: which tools, which pictures, and which questions."""

import json
from dataclasses import replace

import pytest
from paper_robot import PaperArm, nodding_agent
from PIL import Image
from support import Scripted, calls, can_and_box, goal, oracle_agent

from sofar_agent import Agent
from sofar_agent.control.gate import Gate
from sofar_agent.errors import NoGraspError
from sofar_agent.graphs.advice import advice
from sofar_agent.memory.run_log import RunLog
from sofar_agent.planners.vlm import VlmChooser
from sofar_agent.plugins import Arguments, Tool
from sofar_agent.tools.base import Toolbox

GIVE_UP = ("report_problem", {"kind": "cannot", "message": "No."})
APPLE_IN_BOWL = {
    "object": {"name": "apple", "id": 1},
    "position": [{"relation": "in", "references": [{"name": "bowl", "id": 4}]}],
}


def offered(request):
    return {tool["function"]["name"] for tool in request["tools"]}


def captions(request):
    parts = [
        part for one in request["messages"] if isinstance(one["content"], list) for part in one["content"]
    ]
    return [parts[at - 1]["text"] for at, part in enumerate(parts) if part["type"] == "image_url"]


def paper_agent(endpoint, **keywords):
    return nodding_agent(PaperArm(), model="m", base_url=endpoint.url, **keywords)


def test_the_first_tools_of_a_simple_job_take_under_12_kb_in_a_conversation_too(endpoint):
    endpoint.call(GIVE_UP)
    with Agent("desk", base_url=endpoint.url, cameras="front") as agent, agent.converse() as chat:
        chat.say("Put the apple in the bowl")
    assert len(json.dumps(endpoint.requests[0]["tools"])) < 12_000, "Give a new tool or skill its `cues`."
    assert offered(endpoint.requests[0]) >= {"compute_transform", "execute_motion", "more_tools"}


@pytest.mark.episodes
@pytest.mark.parametrize("sensors", ["ideal", "stereo"])
def test_a_simple_job_on_the_desk_takes_three_turns(endpoint, sensors):
    endpoint.call(("compute_transform", APPLE_IN_BOWL))
    endpoint.call(("execute_motion", {"goal": "g1"}))
    endpoint.say("The apple is in the bowl.")
    with Agent("desk", base_url=endpoint.url, sensors=sensors) as agent:
        result = agent.run("Put the apple in the bowl")
    assert (result.status, result.model_turns, result.remark) == ("success", 3, "The apple is in the bowl.")
    assert captions(endpoint.requests[-1]) == ["The scene now (960 by 720 pixels):"]


def test_a_tool_is_offered_on_a_cue_or_once_unlocked_and_may_be_called_without(endpoint, quick_agents):
    endpoint.call(("more_tools", {"names": ["measure"]}), ("build_scene_graph", {}))
    endpoint.call(("more_tools", {"names": ["mesure"]}))
    endpoint.call(GIVE_UP)
    result = paper_agent(endpoint).run("Open it")
    first, second, third = endpoint.requests
    assert {"articulate", "nod"} <= offered(first) and "recall" in json.dumps(first["tools"][-1])
    assert offered(second) - offered(first) == {"measure", "build_scene_graph"}
    assert "build_scene_graph" in result.tool_calls
    assert "Did you mean 'measure'" in third["messages"][-1]["content"]


def test_each_call_s_picture_is_shown_beside_the_scene_until_something_moves(endpoint, quick_agents):
    class Caption(Arguments):
        text: str

    def snap(box, caption):
        box.cell.log.picture(caption.text, Image.new("RGB", (8, 8)))
        return caption

    endpoint.call(("snap", {"text": "one"}), ("snap", {"text": "two"}))
    endpoint.call(("snap", {"text": "three"}), ("nod", {"number": 1}))
    endpoint.say("Nodded.")
    paper_agent(endpoint, tools=[Tool("snap", "Look.", Caption, Caption, snap)]).run("Nod")
    _, before, after = map(captions, endpoint.requests)
    assert before[0].startswith("The scene, with") and before[1:] == ["From the top: one; two:"]
    assert len(after) == 1 and after[0].startswith("The scene now")


def test_a_model_that_takes_no_pictures_is_sent_none_and_its_guessed_ids_are_ignored(endpoint):
    endpoint.objection = lambda request: "image_url" in json.dumps(request) and "image input is not supported"
    guessed = goal("can", "left", "box") | {"object": {"name": "can", "id": 1}}
    endpoint.call(("compute_transform", guessed))
    endpoint.call(GIVE_UP)
    settings = {"base_url": endpoint.url, "detector": "support:SizeDetector", "cameras": "front"}
    agent = oracle_agent(can_and_box(), oracles=("orientation",), max_pictures=0, **settings)
    agent.run("Put the can left of the box", dry_run=True)
    assert agent._cell.ledger.get("g1").goal.subject == 2
    assert not endpoint.refused and "mark_missed" not in offered(endpoint.requests[0])


def test_a_model_is_not_asked_which_object_it_has_already_picked(endpoint):
    endpoint.call(("segment", {"object": {"name": "can", "id": 2}}))
    endpoint.call(("segment", {"object": {"name": "can"}}))
    endpoint.call(GIVE_UP)
    agent = oracle_agent(can_and_box(), oracles=("masks",), base_url=endpoint.url, cameras="front")
    assert agent.run("Look at the can", dry_run=True).model_turns == 3
    assert not any("choose" in offered(request) for request in endpoint.requests)


def test_no_pick_is_asked_for_twice_or_among_nothing():
    model, picture = Scripted(replies=[calls(("choose", {"numbers": [2]}))]), Image.new("RGB", (8, 8))
    chooser = VlmChooser(model, Gate(), RunLog())
    picks = [chooser.marks("can", picture, options) for options in ([], [1, 2], [1, 2])]
    assert picks == [[], [2], [2]] and len(model.requests) == 1


def test_a_refused_grasp_points_to_a_skill_that_needs_none(quick_agents):
    box = nodding_agent(PaperArm())._engine.box
    shove = replace(box.tools["nod"], name="shove", cues=("push",))
    error = NoGraspError("It is too wide.", instead=("push",))
    assert "`shove`" in advice(error, Toolbox(box.executor, [shove, box.tools["nod"]]))
    assert advice(error, Toolbox(box.executor, [box.tools["nod"]])) == ""
