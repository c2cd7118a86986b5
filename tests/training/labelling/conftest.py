import base64
import io
import json
import threading
import time
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
import trimesh
from PIL import Image

from sofar_agent.app.cli import main
from sofar_agent.training.labelling import asking
from sofar_agent.training.labelling.questions import CRITERIA


@dataclass(frozen=True)
class Request:
    text: str
    picture: str
    at_s: float

    @property
    def topic(self):
        return "pair" if '"pairs"' in self.text else "filter", self.picture


class Viewer(ThreadingHTTPServer):
    """A model on loopback that looks: it keeps what has a red tip, and finds the view that the tip faces.

    `upsets` maps a request's number to a text, or to a status, headers and body, to give instead.
    From request `stall_at` on it does not answer.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.requests, self.upsets, self.phrase = [], {}, "tip"
        self.stall_at, self.stalled, self.released = None, threading.Semaphore(0), threading.Event()
        self.lock = threading.Lock()

    def answer(self, request):
        sheet = np.asarray(Image.open(io.BytesIO(base64.b64decode(request.picture))), int)
        red = (sheet[..., 0] > sheet[..., 1] + 60).reshape(2, 384, 3, 384).swapaxes(1, 2).reshape(6, 384, 384)
        if request.topic[0] == "filter":
            return json.dumps(dict.fromkeys(CRITERIA, True) | {"has_directions": bool(red.any())})
        facing = int(red[:, 180:204, 180:204].sum(axis=(1, 2)).argmax()) + 1
        pairs = [{"phrase": self.phrase, "views": [facing]}]
        return f"Here it is:\n```json\n{json.dumps({'name': 'Match', 'pairs': pairs})}\n```"

    def handle_error(self, request, client_address):
        """A client that was killed has gone away."""


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server, body = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        text, picture = body["messages"][0]["content"]
        request = Request(text["text"], picture["image_url"]["url"].partition(",")[2], time.monotonic())
        with server.lock:
            number = len(server.requests)
            server.requests.append(request)
        if server.stall_at is not None and number >= server.stall_at:
            server.stalled.release()
            server.released.wait()
            return
        reply = server.upsets.get(number) or server.answer(request)
        if not isinstance(reply, tuple):
            message = {"role": "assistant"} | ({"content": reply} if isinstance(reply, str) else reply)
            usage = {"prompt_tokens": 1000, "completion_tokens": 50, "total_tokens": 1050}
            choice = {"index": 0, "message": message, "finish_reason": "stop"}
            reply = 200, {}, {"id": "r", "model": "viewer", "choices": [choice], "usage": usage}
        self.send_response(reply[0])
        for header in ({"Content-Type": "application/json"} | reply[1]).items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(json.dumps(reply[2]).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def viewer(monkeypatch):
    monkeypatch.setattr(asking, "FIRST_WAIT_S", 0.001)
    with Viewer() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.released.set()
        server.shutdown()


@pytest.fixture
def add_match(tmp_path):
    """Writes a stick in two parts into the mesh folder. Its tip is red, and points along `way`."""

    def write(name, way=(1, 0, 0), tip=(220, 20, 20), scale=1.0, offset=0.0):
        stick = trimesh.creation.box(bounds=[[-0.1, -0.1, -1], [0.1, 0.1, 0.8]])
        head = trimesh.creation.box(bounds=[[-0.06, -0.06, 0.8], [0.06, 0.06, 1]])
        stick.visual.vertex_colors, head.visual.vertex_colors = (150, 150, 150, 255), (*tip, 255)
        pose = trimesh.geometry.align_vectors((0, 0, 1), way)
        pose[:3] = scale * pose[:3] + [0, 0, 0, offset]
        scene, path = trimesh.Scene(), tmp_path / "meshes" / name
        for part in (stick, head):
            scene.add_geometry(part, transform=pose)
        path.parent.mkdir(parents=True, exist_ok=True)
        (scene if path.suffix.lower() in (".glb", ".gltf") else scene.to_mesh()).export(path)
        return path

    return write


@pytest.fixture
def command(tmp_path, viewer):
    folders = [str(tmp_path / "meshes"), "--out", str(tmp_path / "out")]
    return [
        "data",
        "label",
        *folders,
        "--base-url",
        viewer.url,
        "--per-minute=60000",
        "--workers=0",
        "--json",
    ]


@pytest.fixture
def label(command, capsys):
    def run(*more, exits=0):
        status = main([*command, *more])
        printed = capsys.readouterr()
        assert status == exits, printed.err
        return json.loads(printed.out)

    return run
