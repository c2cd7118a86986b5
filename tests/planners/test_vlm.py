"""A VLM behind a real HTTP endpoint on loopback."""

import json
import socket

import pytest
from paper_robot import PaperArm, nodding_agent
from support import can_and_box, goal, oracle_agent

from sofar_agent import InputError

TASK = "Put the can left of the box"
KEY = "sk-very-secret-0123456789"


def agent_at(endpoint, **settings):
    return oracle_agent(can_and_box(), oracles=("masks", "orientation"), base_url=endpoint.url, **settings)


def paper_agent_at(endpoint, **settings):
    return nodding_agent(PaperArm(), model="m", base_url=endpoint.url, **settings)


def has_image(message):
    return isinstance(message["content"], list) and any(
        part["type"] == "image_url" for part in message["content"]
    )


def test_the_model_picks_marks_and_its_requests_are_ones_that_strict_servers_take(endpoint):
    endpoint.call(("build_scene_graph", {}), ("compute_transform", goal("can", "left", "box")))
    endpoint.call(("choose", {"numbers": [2]}))
    endpoint.call(("choose", {"numbers": [1]}))
    endpoint.call(("execute_motion", {"goal": "g1"}))
    endpoint.say("Done.")
    assert agent_at(endpoint, max_pictures=1).run(TASK).status == "success"
    assert not any(request.get("stream") for request in endpoint.requests)
    assert "$ref" not in json.dumps(endpoint.requests[0]["tools"])
    roles = [message["role"] for message in endpoint.requests[3]["messages"]]
    assert roles == ["system", "user", "assistant", "tool", "tool", "user"]
    for request in endpoint.requests:
        assert [message["role"] for message in request["messages"] if has_image(message)] == ["user"]


@pytest.mark.parametrize("arguments", ['{"goal": "g1', "", "[1]", '{"goal": 5}', '{"gaol": "g1"}'])
def test_broken_arguments_never_run_and_end_in_a_visible_failure(endpoint, arguments):
    endpoint.call(("execute_motion", arguments))
    result = paper_agent_at(endpoint).run(TASK)
    assert (result.status, result.model_turns) == ("failed", 3)
    assert "execute_motion" not in result.tool_calls and "arguments" in result.message
    assert "tool" in [message["role"] for message in endpoint.requests[1]["messages"]]


def test_an_unknown_tool_is_answered_with_the_valid_ones(endpoint):
    endpoint.call(("execute_motoin", {}))
    paper_agent_at(endpoint).run(TASK)
    assert "Did you mean 'execute_motion'" in endpoint.requests[1]["messages"][-1]["content"]


@pytest.mark.parametrize(
    ("status", "cause"), [(401, "refused the key"), (404, "--model"), (400, "SOFAR_MAX_PICTURES")]
)
def test_a_refusal_names_the_next_step_and_never_the_key(endpoint, monkeypatch, status, cause):
    monkeypatch.setenv("SOFAR_API_KEY", KEY)
    endpoint.replies.append((status, {"error": {"message": f"No good: {KEY}"}}))
    with pytest.raises(InputError, match=cause) as caught:
        paper_agent_at(endpoint).run(TASK)
    assert endpoint.keys == [f"Bearer {KEY}"]
    assert KEY not in str(caught.value)


def test_a_key_that_the_model_repeats_is_not_stored(endpoint, tmp_path):
    endpoint.call(("report_problem", {"kind": "cannot", "message": f"Your key is {KEY}"}))
    result = paper_agent_at(endpoint, api_key=KEY).run(TASK, out=tmp_path)
    assert KEY not in result.message + (tmp_path / "run.json").read_text()


def test_a_key_that_the_model_repeats_reaches_no_checkpoint(endpoint, tmp_path):
    endpoint.say(f"Your key is {KEY}")
    endpoint.replies.append((500, {}))
    with pytest.raises(InputError, match="status 500"):
        paper_agent_at(endpoint, api_key=KEY, retries=0).run(TASK, out=tmp_path)
    stored = (tmp_path / "checkpoints.sqlite").read_bytes()
    assert b"Your key is" in stored and KEY.encode() not in stored


def test_retries_are_bounded(endpoint):
    endpoint.replies.append((500, {}))
    with pytest.raises(InputError, match="status 500"):
        paper_agent_at(endpoint, retries=1).run(TASK)
    assert len(endpoint.requests) == 2


def test_a_silent_server_times_out(endpoint):
    endpoint.say("late")
    endpoint.answering.clear()
    with pytest.raises(InputError, match="did not answer in time"):
        paper_agent_at(endpoint, retries=0, timeout_s=0.2).run(TASK)


def test_a_dead_endpoint_is_named():
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{silent.getsockname()[1]}/v1"
        with pytest.raises(InputError, match="cannot be reached"):
            oracle_agent(can_and_box(), base_url=url, retries=0).run(TASK)


def test_a_hosted_model_without_a_key_is_refused_before_any_request():
    with pytest.raises(InputError, match="needs a key"):
        oracle_agent([], model="some-model")
