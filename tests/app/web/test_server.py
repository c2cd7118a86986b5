import json
import queue
from contextlib import closing
from http.client import HTTPConnection
from types import SimpleNamespace

import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from sofar_agent.app.web.board import Board
from sofar_agent.app.web.server import MAX_MESSAGE_BYTES, READY, private_server

TOKEN = "a-token-for-tests"
HANDSHAKE = {
    "Upgrade": "websocket",
    "Connection": "Upgrade",
    "Sec-WebSocket-Key": "A" * 22 + "==",
    "Sec-WebSocket-Version": "13",
}


@pytest.fixture
def site(tmp_path):
    board, heard = Board(), queue.SimpleQueue()
    (tmp_path / "report.html").write_text("<script>the report</script>")
    reports = {"/reports/001": tmp_path / "report.html", "/reports/002": tmp_path / "gone.html"}
    with private_server(0, TOKEN, board, heard.put, reports) as port:
        yield SimpleNamespace(port=port, cookie=f"sofar-{port}={TOKEN}", board=board, heard=heard)


def get(port, path="/", **headers):
    with closing(HTTPConnection("127.0.0.1", port, timeout=30)) as connection:
        connection.request("GET", path, headers=headers)
        return connection.getresponse()


def page_of(site):
    own = f"127.0.0.1:{site.port}"
    return connect(
        f"ws://{own}/", origin=f"http://{own}", additional_headers={"Cookie": site.cookie}, proxy=None
    )


def test_only_the_pages_own_origin_gets_a_websocket(site):
    port, cookie = site.port, site.cookie
    own, rebound = f"127.0.0.1:{port}", f"other.invalid:{port}"
    handshake = {**HANDSHAKE, "Cookie": cookie}
    assert get(port, **handshake, Origin=f"http://{own}").status == 101
    assert get(port, **handshake).status == 403
    for origin in ("http://other.invalid", "null", f"http://127.0.0.1:{port + 1}", f"http://{own}.invalid"):
        assert get(port, **handshake, Origin=origin).status == 403
    assert get(port, **handshake, Host=rebound, Origin=f"http://{rebound}").status == 403
    assert get(port, Host=rebound, Cookie=cookie).status == 403
    assert get(port, "/?websocket=ws://other.invalid", Cookie=cookie).headers["Location"] == "/"
    page = get(port, Host=f"localhost:{port}", Cookie=cookie)
    assert page.status == 200 and "frame-ancestors 'none'" in page.headers["Content-Security-Policy"]


def test_only_the_printed_token_opens_the_page_its_reports_or_its_websocket(site):
    port = site.port
    handshake = {**HANDSHAKE, "Origin": f"http://127.0.0.1:{port}"}
    for path in ("/", "/?token=", "/?token=wrong", "/?token=%C3%A9", "/main.js", "/reports/001"):
        refused = get(port, path)
        assert refused.status == 403 and "Set-Cookie" not in refused.headers
        assert get(port, path, **handshake).status == 403
    assert get(port, **handshake, Cookie=f"sofar-{port}=wrong").status == 403
    cookie, *terms = get(port, f"/?token={TOKEN}").headers["Set-Cookie"].split("; ")
    assert {"HttpOnly", "SameSite=Strict"} <= set(terms)
    assert get(port, **handshake, Cookie=f'other={{"a": 1}}; {cookie}').status == 101


def test_only_linked_reports_are_served_and_they_run_no_script(site):
    report = get(site.port, "/reports/001", Cookie=site.cookie)
    policy = report.headers["Content-Security-Policy"]
    assert report.status == 200 and "sandbox" in policy and "script-src" not in policy
    for path in ("/reports/002", "/reports/003", "/reports/001/run.json", "/../server.py"):
        assert get(site.port, path, Cookie=site.cookie).status == 404


def test_a_port_that_is_taken_gives_way_to_the_next(site):
    with private_server(site.port, "another", Board(), print, {}) as port:
        assert port > site.port and get(port, Cookie=f"sofar-{port}={TOKEN}").status == 403


def test_a_slow_page_skips_values_and_is_still_heard(site):
    site.board.post("camera", 1)
    site.board.post("plan", "old")
    with page_of(site) as page:
        assert json.loads(page.recv(30)) == {"camera": 1, "plan": "old"} and site.board.is_watched
        for frame in (2, 3):
            site.board.post("camera", frame)
            page.send("stop")
            assert site.heard.get(timeout=30) == "stop"
        site.board.post("plan", None)
        page.send(READY)
        assert json.loads(page.recv(30)) == {"camera": 3, "plan": None}


def test_a_message_past_the_limit_is_never_read(site):
    with page_of(site) as page:
        page.recv(30)
        page.send("x" * (MAX_MESSAGE_BYTES + 1))
        with pytest.raises(ConnectionClosed, match="too big"):
            page.recv(30)
    assert site.heard.empty()
