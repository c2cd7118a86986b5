"""What reaches an endpoint, and what it may send back. Every server here is on loopback."""

import gzip
import json
import socketserver
import threading
import time
from contextlib import suppress

import pytest
from commands import sofar
from langchain_core.messages import HumanMessage
from langchain_core.tracers.langchain import LangChainTracer
from langsmith.utils import get_env_var
from support import Scripted, can_and_box, oracle_agent

from sofar_agent import InputError
from sofar_agent.agent.endpoint import connect, describe_planner
from sofar_agent.agent.settings import load_settings
from sofar_agent.app.doctor.endpoint import check_endpoint
from sofar_agent.control.gate import Gate
from sofar_agent.graphs.endpoint import ask
from sofar_agent.memory.run_log import RunLog
from sofar_agent.training.labelling.asking import Asker, RateLimit

KEY = "sk-for-openai-0123456789"
HEADERS = b"HTTP/1.0 200 OK\r\nContent-Type: application/json\r\n"


def greet(**settings):
    return ask(connect(load_settings(**settings)), [HumanMessage("Hello")], RunLog(), Gate()).text


def reply_of(text):
    message = {"role": "assistant", "content": text}
    return json.dumps({"choices": [{"index": 0, "message": message, "finish_reason": "stop"}]}).encode()


@pytest.fixture
def raw_server():
    """A server that sends `start`, and then `drip` every 20 ms until its client hangs up."""
    over = threading.Event()

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            server.heard.append(self.request.recv(2**16))
            with suppress(OSError):
                self.request.sendall(server.start)
                while server.drip and not over.wait(0.02):
                    self.request.sendall(server.drip)
                self.request.shutdown(1)
                while self.request.recv(2**16):
                    pass
            server.hung_up.set()

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        server.daemon_threads = True
        server.url = f"http://127.0.0.1:{server.server_address[1]}/v1"
        server.start, server.drip = HEADERS + b"\r\n" + reply_of("ready"), b""
        server.heard, server.hung_up = [], threading.Event()
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        over.set()
        server.shutdown()


@pytest.mark.parametrize(
    ("url", "is_sent"),
    [
        (None, True),
        ("https://api.openai.com/v1/", True),
        ("http://api.openai.com/v1", False),
        ("https://api.openai.com.example.org/v1", False),
        ("https://api.openai.com@example.org/v1", False),
    ],
)
def test_openai_s_key_is_chosen_only_for_openai(monkeypatch, url, is_sent):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    assert load_settings(model="m", base_url=url).key == (KEY if is_sent else None)


def test_another_endpoint_gets_our_own_key_and_nothing_of_openai_s(raw_server, monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_ADMIN_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(name, KEY)
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"X-Gateway-Key: {KEY}\nAuthorization: Bearer {KEY}")
    monkeypatch.setenv("OPENAI_BASE_URL", raw_server.url + "/other")
    greet(base_url=raw_server.url)
    monkeypatch.setenv("SOFAR_API_KEY", "our-own")
    greet(base_url=raw_server.url)
    assert not any(KEY.encode() in request for request in raw_server.heard)
    assert b"Bearer our-own" in raw_server.heard[1]


@pytest.mark.parametrize(("variable", "key"), [("OPENAI_BASE_URL", KEY), ("OPENAI_API_BASE", "none")])
def test_an_address_from_the_environment_is_shown_and_stored(endpoint, monkeypatch, variable, key):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv(variable, endpoint.url)
    endpoint.say("ready")
    greet(model="m")
    settings = load_settings(model="m")
    assert endpoint.keys == [f"Bearer {key}"]
    assert describe_planner(settings) == f"m at {endpoint.url}"
    assert settings.stored()["base_url"] == endpoint.url


def test_a_proxy_is_not_used_for_this_machine(endpoint, raw_server, monkeypatch):
    for name in ("NO_PROXY", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
    for name in ("HTTP_PROXY", "http_proxy", "ALL_PROXY", "OPENAI_PROXY"):
        monkeypatch.setenv(name, raw_server.url.removesuffix("/v1"))
    endpoint.say("direct")
    assert greet(base_url=endpoint.url) == "direct"
    assert not raw_server.heard


@pytest.mark.parametrize("start", [HEADERS + b"\r\n", HEADERS + b"X-Slow: "], ids=["body", "header"])
def test_an_endpoint_that_drips_is_given_up_at_the_deadline(raw_server, start):
    raw_server.start, raw_server.drip = start, b" "
    settings = load_settings(base_url=raw_server.url, timeout_s=0.3, retries=0)
    asker = Asker(settings, RateLimit(600, 1))
    started_s = time.monotonic()
    (finding,) = check_endpoint(settings)
    assert "did not answer in time" in finding.detail
    assert "did not answer in time" in asker._send(HumanMessage("Hello"))
    assert time.monotonic() - started_s < 5


def test_a_reply_that_drips_is_hung_up_on_and_asked_for_again(raw_server):
    raw_server.start, raw_server.drip = HEADERS + b"\r\n", b" "
    with pytest.raises(InputError, match="did not answer in time"):
        greet(base_url=raw_server.url, timeout_s=0.3, retries=1)
    assert raw_server.hung_up.wait(5) and len(raw_server.heard) == 2


@pytest.mark.parametrize("kind", ["endless", "compressed", "long"])
def test_a_reply_that_is_too_large_is_refused(raw_server, kind):
    raw_server.start, raw_server.drip = {
        "endless": (HEADERS + b"\r\n", b" " * 2**19),
        "compressed": (HEADERS + b"Content-Encoding: gzip\r\n\r\n" + gzip.compress(b" " * 2**22), b""),
        "long": (HEADERS + b"\r\n" + reply_of("x" * 300_000), b""),
    }[kind]
    with pytest.raises(InputError, match="too large"):
        greet(base_url=raw_server.url, timeout_s=5)
    assert len(raw_server.heard) == 1


def test_a_compressed_reply_is_read(raw_server):
    raw_server.start = HEADERS + b"Content-Encoding: gzip\r\n\r\n" + gzip.compress(reply_of("ready"))
    assert greet(base_url=raw_server.url) == "ready"


def test_a_chat_model_of_the_caller_s_own_has_the_same_deadline_and_size(tmp_path):
    with pytest.raises(InputError, match="too large"):
        oracle_agent(can_and_box(), model=Scripted(replies=["x" * 10**6])).run("Tidy up", out=tmp_path)
    assert sum(path.stat().st_size for path in tmp_path.glob("*.sqlite")) < 10**6

    class Slow(Scripted):
        def _generate(self, *arguments, **keywords):
            time.sleep(2)
            return super()._generate(*arguments, **keywords)

    with pytest.raises(InputError, match="did not answer in time"):
        oracle_agent(can_and_box(), model=Slow(replies=["late"]), timeout_s=0.1, retries=0).run("Tidy up")


@pytest.fixture
def uploads(monkeypatch, endpoint):
    """The names of the runs that LangChain's tracer would upload."""
    names = []
    monkeypatch.setenv("LANGSMITH_ENDPOINT", endpoint.url)
    monkeypatch.setattr("langchain_core.tracers.langchain.get_client", lambda: object())
    monkeypatch.setattr(LangChainTracer, "_persist_run_single", lambda self, run: names.append(run.name))
    monkeypatch.setattr(LangChainTracer, "_update_run_single", lambda self, run: None)
    get_env_var.cache_clear()
    yield names
    get_env_var.cache_clear()


@pytest.mark.parametrize("variable", ["LANGSMITH_TRACING", "LANGCHAIN_TRACING_V2", "LANGCHAIN_TRACING"])
def test_only_our_own_setting_turns_tracing_on(endpoint, uploads, monkeypatch, variable):
    monkeypatch.setenv("LANGSMITH_TRACING", "")  # So that it is put back after the test.
    monkeypatch.setenv(variable, "true")
    endpoint.call(("report_problem", {"kind": "cannot", "message": "No."}))
    greet(base_url=endpoint.url)
    assert oracle_agent(can_and_box(), base_url=endpoint.url).run("Sing").status == "refused"
    assert uploads == []
    oracle_agent(can_and_box(), base_url=endpoint.url, tracing=True).run("Sing")
    assert {"LangGraph", "CompatibleChat"} <= set(uploads)
    assert "tracing" not in load_settings(tracing=True).stored()


def test_a_misspelt_limit_stops_a_run_before_it_begins(tmp_path, monkeypatch):
    monkeypatch.setenv("SOFAR_FENCE", "[0, 0, 0, 1, 1, 1]")
    message = sofar(f"run 'Put the apple in the bowl' --out {tmp_path}", exits=2)["message"]
    assert "SOFAR_FENCE_M" in message and not any(tmp_path.iterdir())
