"""Whole runs against servers that speak OpenAI's protocol, each with the objections that the real one has."""

import json
from itertools import pairwise

import httpx2
import pytest
from paper_robot import PaperArm, nodding_agent
from support import goal

from sofar_agent import InputError
from sofar_agent.graphs.control import CONTROLS
from sofar_agent.graphs.schemas import function_schema
from sofar_agent.planners import http_client
from sofar_agent.skills.place.goal_spec import GoalSpec
from sofar_agent.tools.base import BadCallError, parse_arguments
from sofar_agent.tools.registry import load_skills, load_tools

pytestmark = pytest.mark.usefixtures("quick_agents")
NOD = ("nod", {"number": 1})


def run(endpoint, **settings):
    return nodding_agent(PaperArm(), model="m", base_url=endpoint.url, **settings).run("Nod")


def replies_in(request):
    return [message for message in request["messages"] if message["role"] == "assistant"]


def responses_reply(request):
    """OpenAI's Responses: a call with the reasoning behind it, and once that has a result, a sentence."""
    output = [
        {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "sealed"},
        {"type": "function_call", "id": "fc_1", "call_id": "c1", "name": "nod", "arguments": '{"number": 1}'},
    ]
    if any(item.get("type") == "function_call_output" for item in request["input"]):
        content = [{"type": "output_text", "text": "Nodded.", "annotations": []}]
        output = [{"type": "message", "id": "msg_1", "role": "assistant", "content": content}]
    return 200, {"id": "resp_1", "model": "m", "status": "completed", "output": output}


def test_openai_is_spoken_to_through_responses_and_stores_nothing(monkeypatch):
    requests = []

    def answer(request):
        assert request.url == "https://api.openai.com/v1/responses"
        requests.append(json.loads(request.content))
        return httpx2.Response(200, json=responses_reply(requests[-1])[1])

    client = httpx2.Client(transport=httpx2.MockTransport(answer))
    monkeypatch.setattr(http_client, "http_client", lambda *_: client)
    result = nodding_agent(PaperArm(), model="gpt-5.6-terra", api_key="sk-made-up").run("Nod")
    assert (result.status, result.remark) == ("success", "Nodded.")
    assert [request["store"] for request in requests] == [False, False]
    assert "sealed" in [item.get("encrypted_content") for item in requests[1]["input"]]
    assert "input_image" in json.dumps(requests[0]["input"])


def test_a_gateway_to_openai_s_newest_models_gets_responses_once_it_asks(endpoint):
    def objection(request):
        if "messages" in request:
            return "Function tools with reasoning_effort are not supported here. Use /v1/responses."
        return None

    endpoint.objection = objection
    endpoint.replies.append(responses_reply)
    assert run(endpoint).status == "success"
    assert endpoint.paths == ["/v1/responses"] * 2 and len(endpoint.refused) == 1


def test_gemini_gets_each_thought_signature_back_on_its_call(endpoint):
    signature = {"google": {"thought_signature": "abc=="}}

    def objection(request):
        if any(reply["tool_calls"][0].get("extra_content") != signature for reply in replies_in(request)):
            return "Function call is missing a thought_signature in functionCall parts."
        return None

    endpoint.objection = objection
    endpoint.call(("build_scene_graph", {}), NOD)
    endpoint.replies[0]["tool_calls"][0]["extra_content"] = signature
    endpoint.say("Nodded.")
    assert run(endpoint).status == "success" and not endpoint.refused


def test_deepseek_and_kimi_get_reasoning_back_on_every_reply(endpoint):
    def objection(request):
        if not all(reply.get("reasoning_content") for reply in replies_in(request)):
            return "The `reasoning_content` in the thinking mode must be passed back to the API."
        return None

    endpoint.objection = objection
    endpoint.call(("build_scene_graph", {}))
    endpoint.replies[0]["reasoning_content"] = "Look first."
    endpoint.call(NOD)
    endpoint.say("Nodded.")
    assert run(endpoint).status == "success"
    assert replies_in(endpoint.requests[-1])[0]["reasoning_content"] == "Look first."


def test_a_reply_is_capped_by_the_name_that_ollama_reads_and_a_cut_one_runs_nothing(endpoint):
    endpoint.call(NOD)
    endpoint.replies = [(200, {"choices": [{"message": endpoint.replies[0], "finish_reason": "length"}]})]
    arm = PaperArm()
    with pytest.raises(InputError, match=r"cut off.*SOFAR_MAX_REPLY_TOKENS"):
        nodding_agent(arm, model="m", base_url=endpoint.url, max_reply_tokens=500).run("Nod")
    assert endpoint.requests[0]["max_tokens"] == 500 and not arm.begun


def test_a_cap_that_the_context_has_no_room_for_is_dropped(endpoint):
    endpoint.objection = lambda request: "max_tokens" in request and "'max_tokens' is too large: 8192."
    endpoint.call(NOD)
    endpoint.say("Nodded.")
    assert run(endpoint).status == "success" and len(endpoint.refused) == 1


def test_a_refusal_that_its_remedy_does_not_cure_ends_the_run(endpoint):
    endpoint.objection = lambda request: "This model's maximum context length is 2048 tokens."
    with pytest.raises(InputError, match="--max-model-len"):
        run(endpoint)
    assert len(endpoint.refused) == 2


@pytest.mark.parametrize("arguments", [{"number": 1}, json.dumps('{"number": 1}')], ids=["object", "twice"])
def test_arguments_need_not_be_encoded_exactly_once(endpoint, arguments):
    endpoint.call(NOD)
    endpoint.replies[0]["tool_calls"][0]["function"]["arguments"] = arguments
    endpoint.say("Nodded.")
    assert run(endpoint).status == "success"
    assert replies_in(endpoint.requests[1])[0]["tool_calls"][0]["function"]["arguments"] == '{"number": 1}'


def test_nested_values_are_decoded_only_where_the_schema_wants_a_container():
    position = [{"relation": "left", "references": json.dumps([{"name": "[1]"}])}]
    sent = {"object": '{"name": "can"}', "position": json.dumps(position), "use": "null"}
    assert parse_arguments("place", GoalSpec, sent) == GoalSpec(**goal("can", "left", "[1]"))
    with pytest.raises(BadCallError, match="object"):
        parse_arguments("place", GoalSpec, {"object": "can", "hold": True})


@pytest.mark.parametrize("broken", ['{"number": ', "[1]"])
def test_broken_arguments_go_back_as_an_object_that_ollama_can_read(endpoint, broken):
    def objection(request):
        sent = [call["function"]["arguments"] for one in replies_in(request) for call in one["tool_calls"]]
        return broken in sent and "invalid tool call arguments"

    endpoint.objection = objection
    endpoint.call(("nod", broken))
    endpoint.call(NOD)
    endpoint.say("Nodded.")
    assert run(endpoint).status == "success"
    assert replies_in(endpoint.requests[1])[0]["tool_calls"][0]["function"] == {
        "name": "nod",
        "arguments": "{}",
    }


def test_mistral_gets_an_assistant_s_turn_between_a_tool_and_the_user_once_it_objects(endpoint):
    def objection(request):
        roles = set(pairwise(message["role"] for message in request["messages"]))
        if ("tool", "user") in roles:
            return "Unexpected role 'user' after role 'tool'"
        return ("user", "user") in roles and "conversation roles must alternate user and assistant roles"

    endpoint.objection = objection
    endpoint.call(("detect_objects", {"phrases": []}))
    endpoint.call(NOD)
    endpoint.say("Nodded.")
    assert run(endpoint).status == "success" and len(endpoint.refused) == 1
    assert "image_url" in json.dumps(endpoint.requests[-1]["messages"][-1])


def test_no_length_reaches_llama_cpp_s_grammar_and_a_long_text_is_refused_here(endpoint):
    endpoint.objection = lambda request: (
        "maxLength" in json.dumps(request["tools"]) and "failed to parse grammar"
    )
    endpoint.call(("more_tools", {}), ("report_problem", {"kind": "cannot", "message": "x" * 2001}))
    endpoint.call(("report_problem", {"kind": "cannot", "message": "No."}))
    assert run(endpoint).status == "refused" and not endpoint.refused
    assert "at most 2000" in endpoint.requests[1]["messages"][-1]["content"]
    every = [*(tool.arguments for tool in load_tools(load_skills())), *CONTROLS.values()]
    assert "maxLength" not in json.dumps([function_schema("", "", arguments) for arguments in every])
