"""`--model provider:NAME`, through each provider's own package, against its own protocol on loopback."""

import json
import sys

import pytest
from paper_robot import PaperArm, nodding_agent

from sofar_agent import InputError
from sofar_agent.agent.endpoint import connect, describe_planner
from sofar_agent.agent.settings import load_settings

pytestmark = pytest.mark.usefixtures("quick_agents")
KEY = "key-made-up-0123456789"


def run(endpoint, model, **settings):
    url = endpoint.url.removesuffix("/v1")
    return nodding_agent(PaperArm(), model=model, base_url=url, retries=0, **settings).run("Nod")


@pytest.fixture
def proxy(endpoint, monkeypatch):
    """A request that went by the proxy would arrive with a whole URL for its path."""
    for name in ("NO_PROXY", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HTTP_PROXY", endpoint.url.removesuffix("/v1"))


@pytest.mark.episodes
def test_anthropic_gets_pictures_and_its_thinking_back(endpoint, proxy, monkeypatch):
    pytest.importorskip("langchain_anthropic")
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    monkeypatch.setenv("ANTHROPIC_CUSTOM_HEADERS", f"X-Gateway-Key: {KEY}")
    thinking = {"type": "thinking", "thinking": "Nod.", "signature": "abc"}
    call = {"type": "tool_use", "id": "toolu_1", "name": "nod", "input": {"number": 1}}

    def reply(content, reason):
        usage = {"input_tokens": 10, "output_tokens": 2}
        return 200, {"role": "assistant", "content": content, "stop_reason": reason, "usage": usage}

    endpoint.replies += [
        reply([thinking, call], "tool_use"),
        reply([{"type": "text", "text": "Hi"}], "end_turn"),
    ]
    result = run(endpoint, "anthropic:claude")
    assert (result.status, result.remark, result.tokens["input"]) == ("success", "Hi", 20)
    assert endpoint.paths[0] == "/v1/messages" and KEY not in str(endpoint.headers[0])
    assert endpoint.requests[0]["messages"][0]["content"][-1]["source"]["media_type"] == "image/jpeg"
    assert endpoint.requests[1]["messages"][1]["content"][0] == thinking
    endpoint.replies = [reply([call], "max_tokens")]
    with pytest.raises(InputError, match="cut off"):
        run(endpoint, "anthropic:claude")


@pytest.mark.episodes
def test_google_gets_every_schema_pictures_and_its_signature_back(endpoint, proxy):
    pytest.importorskip("langchain_google_genai")

    def reply(*parts):
        return 200, {"candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}]}

    unlock = {"functionCall": {"name": "more_tools", "args": {}}, "thoughtSignature": "YWJj"}
    endpoint.replies += [reply(unlock, {"functionCall": {"name": "nod", "args": {"number": 1}}})]
    endpoint.replies += [reply({"text": "Hi"})]
    assert run(endpoint, "google_genai:gemini-3-flash", api_key=KEY).status == "success"
    assert endpoint.paths[0] == "/v1beta/models/gemini-3-flash:generateContent"
    assert endpoint.headers[0]["x-goog-api-key"] == KEY and "inlineData" in json.dumps(endpoint.requests[0])
    assert endpoint.requests[1]["contents"][1]["parts"][0]["thoughtSignature"] == "YWJj"
    endpoint.replies = [
        (403, {"error": {"code": 403, "message": f"No: {KEY}", "status": "PERMISSION_DENIED"}})
    ]
    with pytest.raises(InputError, match="refused the key"):
        run(endpoint, "google_genai:gemini-3-flash", api_key=KEY)


def test_ollama_is_asked_for_a_context_that_holds_a_request(endpoint, proxy, monkeypatch):
    pytest.importorskip("langchain_ollama")
    monkeypatch.setenv("OLLAMA_API_KEY", KEY)

    def reply(**message):
        return 200, {"message": {"role": "assistant", **message}, "done": True, "done_reason": "stop"}

    endpoint.replies += [
        reply(content="", tool_calls=[{"function": {"name": "nod", "arguments": {"number": 1}}}])
    ]
    endpoint.replies += [reply(content="Hi")]
    assert run(endpoint, "ollama:qwen3-vl:8b").status == "success"
    first = endpoint.requests[0]
    assert (endpoint.paths[0], first["model"], endpoint.keys[0]) == (
        "/api/chat",
        "qwen3-vl:8b",
        "Bearer none",
    )
    assert first["options"]["num_ctx"] > 16384 and first["messages"][1]["images"]


@pytest.mark.parametrize(
    ("settings", "key"),
    [
        ({"model": "anthropic:m"}, "ANTHROPIC_API_KEY"),
        ({"model": "google_genai:m"}, "GEMINI_API_KEY"),
        ({"model": "openai:anthropic:m"}, "OPENAI_API_KEY"),
        ({"model": "qwen3-vl:8b"}, "OPENAI_API_KEY"),
        ({"model": "ollama:m"}, None),
        ({"model": "anthropic:m", "base_url": "https://api.openai.com/v1"}, None),
        ({"model": "m", "base_url": "https://api.anthropic.com"}, None),
    ],
)
def test_a_provider_s_key_is_chosen_only_for_that_provider(monkeypatch, settings, key):
    for name in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GEMINI_API_KEY"):
        monkeypatch.setenv(name, name)
    assert load_settings(**settings).key == key


def test_ollama_s_bare_host_is_read_as_ollama_reads_it(monkeypatch):
    assert describe_planner(load_settings(model="ollama:m")) == "ollama:m at Ollama"
    monkeypatch.setenv("OLLAMA_HOST", "localhost")
    assert describe_planner(load_settings(model="ollama:m")) == "ollama:m at http://localhost:11434"


@pytest.mark.parametrize(
    ("model", "remedy"),
    [("anthropic:m", "Set ANTHROPIC_API_KEY"), ("ollama:", "after the colon"), ("ollama:m", r"\[ollama\]")],
)
def test_what_is_missing_is_named(monkeypatch, model, remedy):
    monkeypatch.setitem(sys.modules, "langchain.chat_models", None)
    with pytest.raises(InputError, match=remedy):
        connect(load_settings(model=model))
