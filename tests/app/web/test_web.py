import shutil
import socket
import threading
import time
from contextlib import closing, contextmanager, nullcontext
from http.client import HTTPConnection
from types import SimpleNamespace

import numpy as np
import pytest
from pydantic import BaseModel
from scipy.spatial.transform import Rotation
from support import Scripted, calls, can_and_box, centers, move, oracle_agent, simulated_panda
from viser import _messages

from sofar_agent.app.chat.session import Session
from sofar_agent.app.inside import engine_of
from sofar_agent.app.web import page as pages
from sofar_agent.app.web import server as servers
from sofar_agent.app.web.pace import Pace
from sofar_agent.app.web.scene import SceneView
from sofar_agent.errors import InputError
from sofar_agent.spatial.poses import make_pose, transform
from sofar_agent.tools.base import Tool

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
FEW_FRAMES = """
    window.requestAnimationFrame = draw => setTimeout(() => draw(performance.now()), 700);
    window.cancelAnimationFrame = clearTimeout;
"""
"""WebGL in software would otherwise take every core."""
TOKEN = "a-token-for-tests"
MARKUP = '<img src=x onerror="window.ran=1"> **bold** {window.ran=1}'


class Wave(BaseModel):
    pass


def get(port, path="/", **headers):
    with closing(HTTPConnection("127.0.0.1", port, timeout=30)) as connection:
        connection.request("GET", path, headers=headers)
        return connection.getresponse()


def eventually(condition):
    deadline = time.monotonic() + 180
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def small_agent(**settings):
    return oracle_agent(None, robot=simulated_panda(can_and_box(), cameras=["front"]), **settings)


def test_only_the_pages_own_origin_gets_a_websocket():
    with servers.private_server(0, TOKEN) as server:
        port = server.get_port()
        own, rebound = f"127.0.0.1:{port}", f"other.invalid:{port}"
        cookie = f"sofar-{port}={TOKEN}"
        handshake = {**servers.HANDSHAKE, "Cookie": cookie}
        assert server.get_host() == "127.0.0.1"
        assert get(port, **handshake, Origin=f"http://{own}").status == 101
        assert get(port, **handshake).status == 403
        for origin in (
            "http://other.invalid",
            "null",
            f"http://127.0.0.1:{port + 1}",
            f"http://{own}.invalid",
        ):
            assert get(port, **handshake, Origin=origin).status == 403
        assert get(port, **handshake, Host=rebound, Origin=f"http://{rebound}").status == 403
        assert get(port, Host=rebound, Cookie=cookie).status == 403
        assert get(port, "/?websocket=ws://other.invalid", Cookie=cookie).headers["Location"] == "/"
        page = get(port, Host=f"localhost:{port}", Cookie=cookie)
        assert page.status == 200 and "frame-ancestors 'none'" in page.headers["Content-Security-Policy"]
        assert _messages.ShareUrlRequest not in server._websock_server._incoming_handlers


def test_only_the_printed_token_opens_the_page_or_its_websocket():
    with servers.private_server(0, TOKEN) as server:
        port = server.get_port()
        handshake = {**servers.HANDSHAKE, "Origin": f"http://127.0.0.1:{port}"}
        for path in ("/", "/?token=", "/?token=wrong", "/?token=%C3%A9", "/index.html"):
            refused = get(port, path)
            assert refused.status == 403 and "Set-Cookie" not in refused.headers
            assert get(port, path, **handshake).status == 403
        assert get(port, **handshake, Cookie=f"sofar-{port}=wrong").status == 403
        cookie, *terms = get(port, f"/?token={TOKEN}").headers["Set-Cookie"].split("; ")
        assert {"HttpOnly", "SameSite=Strict"} <= set(terms)
        assert get(port, **handshake, Cookie=f'other={{"a": 1}}; {cookie}').status == 101


def test_nothing_is_served_if_the_check_does_not_take_hold(monkeypatch):
    monkeypatch.setattr(servers.mock.patch, "object", lambda *_: nullcontext())
    with pytest.raises(InputError, match="cannot be closed to other sites"), servers.private_server(0, TOKEN):
        pytest.fail("it was served")


def test_a_simulation_is_held_to_real_time():
    with simulated_panda([]) as robot:
        start = time.monotonic()
        robot.simulation.on_step.append(Pace(robot.clock))
        for _ in range(30):
            robot.clock.sleep(0.01)
    assert time.monotonic() - start > 0.29


def test_the_view_follows_a_move_that_is_stopped_in_the_air_and_resumed(tmp_path):
    with (
        small_agent() as agent,
        agent.converse(tmp_path) as conversation,
        servers.private_server(0, TOKEN) as server,
        Session(agent, conversation, can_approve=True) as session,
    ):
        cell, drawn = engine_of(agent).cell, set()
        view = SceneView(server, cell)
        view.first_look()
        engine_of(agent).on_event.append(lambda _: view.refresh())

        def show_plan(motion):
            view.show_plan(motion)
            drawn.update(name for name in ("/ghost", "/path") if server.scene.get_handle_by_name(name))

        def stop_in_the_air():
            view.animate()
            is_high = agent.robot.effector.state().holding and cell.arm.tcp_to_world()[2, 3] > 0.2
            if is_high and "stopped" not in drawn:
                drawn.add("stopped")
                session.stop()
                session.reset()

        def shown_center():
            key = cell.memory.moves[-1].key
            frame = view._objects[key][1]
            points = server.scene.get_handle_by_name(f"{frame.name}/points").points
            pose = make_pose(Rotation.from_quat(np.roll(frame.wxyz, -1)).as_matrix(), frame.position)
            return transform(pose, points).mean(axis=0)

        def finish(text):
            session.submit(text)
            eventually(lambda: not session.busy)
            view.animate()
            assert np.linalg.norm(shown_center() - centers(agent)[0]) < 0.04
            return session.outcome[0]

        cell.gate.on_plan.append(show_plan)
        agent.robot.simulation.on_step.append(stop_in_the_air)
        assert finish("Put the can left of the box") == "stopped" and drawn == {"/ghost", "/path", "stopped"}
        assert agent.stopped and agent.robot.effector.state().holding, "a reset while busy must not count"
        session.submit("/reset")
        assert finish("/resume") == "success"


@contextmanager
def served(agent):
    """`run_web` on a thread, which cannot take signals."""
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    with agent.converse() as conversation:
        session = Session(agent, conversation, can_approve=True)
        thread = threading.Thread(target=pages.run_web, args=(session, port))
        thread.start()
        try:
            eventually(lambda: pages.print_line in session.on_line)
            yield session, f"http://127.0.0.1:{port}/"
        finally:
            session.over = True
            thread.join()


@pytest.mark.skipif(CHROMIUM is None, reason="Chromium is not installed")
def test_in_a_browser_markup_is_text_and_the_buttons_drive_the_gate(monkeypatch):
    playwright = pytest.importorskip("playwright.sync_api")
    monkeypatch.setattr(pages, "on_interrupt", lambda _: nullcontext())
    monkeypatch.setattr(pages, "secrets", SimpleNamespace(token_urlsafe=lambda: TOKEN))
    task = move("can", "left", "box")
    task[0][1]["object"] = {"name": MARKUP, "id": 2}
    wave, waves = calls(("wave", {})), []
    model = Scripted(replies=[calls(*task), wave, wave, calls(("answer", {"text": "Waved."}))])
    with (
        small_agent(model=model, approval=True) as agent,
        served(agent) as (session, url),
        playwright.sync_playwright() as driver,
        closing(driver.chromium.launch(executable_path=CHROMIUM, args=QUIET)) as browser,
    ):
        tool = Tool(
            "wave",
            "A motion with no plan to wait for.",
            Wave,
            Wave,
            lambda _, a: waves.append(a) or a,
            moves=True,
        )
        engine_of(agent).box.tools["wave"] = tool
        page, fetched = browser.new_page(viewport={"width": 900, "height": 560}, device_scale_factor=0.5), []
        page.set_default_timeout(180_000)
        page.add_init_script(FEW_FRAMES)
        page.on("request", lambda request: fetched.append(request.url))
        page.goto(f"{url}?token={TOKEN}")

        def press(name):
            page.get_by_role("button", name=name, exact=True).click()

        def send(text):
            page.locator("textarea").first.fill(text)
            page.keyboard.press("Enter")

        start = centers(agent)
        send(MARKUP)
        eventually(lambda: session.consent)
        page.locator(".question", has_text=f"Approve? {MARKUP}").wait_for()
        assert page.locator(".you").inner_text() == MARKUP
        press("Stop")
        page.get_by_text("stopped: Stopped on request").wait_for()
        assert agent.stopped and np.allclose(centers(agent), start, atol=1e-3)

        press("Reset")
        page.get_by_text("Reset. Nothing moves").wait_for()
        for button, outcome in (("Reject", "was not approved"), ("Approve", "Waved.")):
            send("wave")
            press(button)
            page.get_by_text(outcome).wait_for()
        assert len(waves) == 1
        assert page.evaluate("window.ran") is None and not page.locator("img[src=x]").count()
        assert all(address.startswith((url, "blob:", "data:")) for address in fetched)
