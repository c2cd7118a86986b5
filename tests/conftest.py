import json
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def no_outside_settings(monkeypatch):
    for name in list(os.environ):
        if name.startswith(("SOFAR_", "OPENAI_")):
            monkeypatch.delenv(name)


class Endpoint(ThreadingHTTPServer):
    """A chat endpoint on loopback. A reply is a message, or a status with a body. The last one repeats."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.replies, self.requests, self.keys = [], [], []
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
        reply = server.replies[min(len(server.requests), len(server.replies) - 1)]
        server.requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        server.keys.append(self.headers["Authorization"])
        server.answering.wait(30)
        whole = {
            "id": "r",
            "model": "m",
            "choices": [{"index": 0, "message": reply, "finish_reason": "stop"}],
        }
        status, body = reply if isinstance(reply, tuple) else (200, whole)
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
