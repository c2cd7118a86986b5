import gc
import json
import os
import secrets
import socket
import subprocess
import sys
import tempfile
import threading
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings

from sofar_agent.agent.settings import Settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

# Ideal sensors take half the time. A test of the default's faults asks for "stereo", or starts a process.
Settings.model_fields["sensors"].default = "ideal"
Settings.model_rebuild(force=True)


@pytest.fixture(autouse=True, scope="module")
def cheap_garbage_collection():
    """Or every collection would walk through all that has been imported and cached so far."""
    gc.collect()
    gc.freeze()


def pytest_unconfigure():
    """OMPL's bindings report as leaked whatever is still frozen at the exit."""
    gc.unfreeze()


@pytest.fixture(autouse=True)
def no_outside_settings(monkeypatch):
    for name in list(os.environ):
        if name.startswith(("SOFAR_", "OPENAI_", "ANTHROPIC_", "GOOGLE_", "GEMINI_", "OLLAMA_")):
            monkeypatch.delenv(name)


@pytest.fixture(autouse=True)
def no_outside_stops(monkeypatch, tmp_path_factory):
    """A real robot's stop is kept in the user's state folder."""
    monkeypatch.setenv(
        "XDG_STATE_HOME", str(tmp_path_factory.getbasetemp() / f"state-{secrets.token_hex(4)}")
    )


@pytest.fixture(autouse=True, scope="session")
def no_outside_lessons(tmp_path_factory):
    """What the user has taught is kept in their data folder. A test that teaches names its own."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_DATA_HOME", str(tmp_path_factory.mktemp("data")))
        yield


class Endpoint(ThreadingHTTPServer):
    """A chat endpoint on loopback.

    A reply is a message, a status with a body, or a function of the request. The last one repeats.
    `objection` may find fault with a request, which then gets status 400 and uses up no reply.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.replies, self.requests, self.keys = [], [], []
        self.paths, self.headers, self.refused = [], [], []
        self.objection = lambda request: None
        self.answering = threading.Event()
        self.answering.set()

    def call(self, *pairs):
        functions = [{"name": n, "arguments": a if isinstance(a, str) else json.dumps(a)} for n, a in pairs]
        turn = len(self.replies)
        listed = [{"id": f"c{turn}-{i}", "type": "function", "function": f} for i, f in enumerate(functions)]
        self.replies.append({"role": "assistant", "content": None, "tool_calls": listed})

    def say(self, text):
        self.replies.append({"role": "assistant", "content": text})

    def handle_error(self, request, client_address):
        """A client that timed out has gone away."""


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if fault := server.objection(request):
            server.refused.append(request)
            return self._send(400, {"error": {"message": fault, "type": "invalid_request_error"}})
        reply = server.replies[min(len(server.requests), len(server.replies) - 1)]
        reply = reply(request) if callable(reply) else reply
        server.requests.append(request)
        server.keys.append(self.headers["Authorization"])
        server.paths.append(self.path)
        server.headers.append(self.headers)
        server.answering.wait(30)
        whole = {
            "id": "r",
            "model": "m",
            "choices": [{"index": 0, "message": reply, "finish_reason": "stop"}],
        }
        return self._send(*(reply if isinstance(reply, tuple) else (200, whole)))

    def _send(self, status, body):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def endpoint():
    with Endpoint() as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.answering.set()
        server.shutdown()


@pytest.fixture(scope="session")
def ray_token():
    """Ray reads its token once in a process, so every cluster must have the same one."""
    return secrets.token_hex()


@pytest.fixture
def cluster(monkeypatch, ray_token):
    """Two Ray workers that stay on loopback."""
    if find_spec("ray") is None:
        pytest.skip("the ray extra is absent")
    monkeypatch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    monkeypatch.setenv("RAY_AUTH_MODE", "token")
    monkeypatch.setenv("RAY_AUTH_TOKEN", ray_token)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    # Ray's socket paths must be short.
    with tempfile.TemporaryDirectory(dir="/tmp", ignore_cleanup_errors=True) as home:
        # Without this file Ray asks cloud metadata services where it runs, even with statistics off.
        Path(home, "ray_bootstrap_config.yaml").write_text("max_workers: 0\n")
        flags = f"--head --block --port={port} --num-cpus=2 --num-gpus=0 --include-dashboard=false"
        command = [sys.executable, "-m", "ray.scripts.scripts", "start", *flags.split(), f"--temp-dir={home}"]
        command += ["--node-ip-address=127.0.0.1", "--object-store-memory=100000000"]
        environment = os.environ | {"HOME": home, "PYTHONUNBUFFERED": "1"}
        with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as head:
            try:
                assert any("runtime started" in line for line in head.stdout)
                yield f"127.0.0.1:{port}"
            finally:
                head.terminate()
                head.communicate()


@pytest.fixture
def quick_agents(monkeypatch):
    """For a test that makes hundreds of agents: what they would each work out alike is worked out once."""
    from sofar_agent.agent import engine
    from sofar_agent.control import arm
    from sofar_agent.tools import registry

    for module, name in ((registry, "registered"), (arm, "Kinematics")):
        monkeypatch.setattr(module, name, cache(getattr(module, name)))
    monkeypatch.setattr(engine, "gc", SimpleNamespace(collect=lambda: 0))
