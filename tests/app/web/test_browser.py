"""The page in Chromium, used as a person would use it."""

import re
import shutil
import threading
import time
from contextlib import closing, contextmanager, nullcontext
from types import SimpleNamespace

import numpy as np
import pytest
from pydantic import BaseModel
from support import Scripted, calls, can_and_box, centers, move, oracle_agent, simulated_panda

from sofar_agent.app.chat.session import Session
from sofar_agent.app.inside import engine_of
from sofar_agent.app.web import page as pages
from sofar_agent.tools.base import Tool

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
MARKUP = '<img src=x onerror="window.ran=1"> **bold** {window.ran=1}'
DESKTOP, PHONE = {"width": 1000, "height": 600}, {"width": 360, "height": 640}
TIMEOUT_S = 120

playwright = pytest.importorskip("playwright.sync_api")
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="Chromium is not installed")


class Wave(BaseModel):
    pass


def eventually(condition):
    deadline = time.monotonic() + TIMEOUT_S
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@contextmanager
def chatting(monkeypatch, folder, replies):
    """A page on an agent that needs approval. `run_web` has a thread, which cannot take signals."""
    printed, fetched, errors = [], [], []
    monkeypatch.setattr(pages, "on_interrupt", lambda _: nullcontext())
    monkeypatch.setattr(pages, "say", lambda text, *_: printed.append(text))
    robot, model = simulated_panda(can_and_box(), cameras=["front"]), Scripted(replies=replies)
    with (
        oracle_agent(None, robot=robot, model=model, approval=True, sensors="ideal") as agent,
        agent.converse(folder) as conversation,
        playwright.sync_playwright() as driver,
        closing(driver.chromium.launch(executable_path=CHROMIUM, args=QUIET)) as browser,
    ):
        session = Session(agent, conversation, can_approve=True)
        thread = threading.Thread(target=pages.run_web, args=(session, 0))
        thread.start()
        try:
            page = browser.new_page(viewport=DESKTOP)
            page.set_default_timeout(1000 * TIMEOUT_S)
            page.on("request", lambda request: fetched.append(request.url))
            page.on("pageerror", errors.append)
            eventually(lambda: printed)
            address = printed[0].removeprefix("Open ")
            page.goto(address)
            page.get_by_role("status").get_by_text("Ready").wait_for()
            yield SimpleNamespace(page=page, session=session, agent=agent)
        finally:
            session.over = True
            thread.join()
    assert not errors and all(url.startswith((address.partition("?")[0], "data:")) for url in fetched)


def test_a_conversation_by_mouse_and_keyboard_at_a_desk_and_on_a_phone(monkeypatch, tmp_path):
    task = move("can", "left", "box")
    task[0][1]["object"] = {"name": MARKUP, "id": 2}
    wave, waves = calls(("wave", {})), []
    with chatting(monkeypatch, tmp_path, [wave, wave, MARKUP, calls(*task)]) as chat:
        page, agent, start = chat.page, chat.agent, centers(chat.agent)
        tool = Tool("wave", "A motion.", Wave, Wave, lambda _, a: waves.append(a) or a, moves=True)
        engine_of(agent).box.tools["wave"] = tool
        box = page.get_by_role("textbox", name="Message")

        def button(name):
            return page.get_by_role("button", name=name, exact=True)

        def send(text):
            box.fill(text)
            box.press("Enter")

        assert page.title() == "SoFar"
        button("What do you see?").click()
        assert box.input_value() == "What do you see?" and not chat.session.conversation.turns

        page.set_viewport_size(PHONE)
        send("wave")
        button("Approve").wait_for()
        for name in ("Stop", "Approve", "Reject"):
            place = button(name).bounding_box()
            assert place["height"] >= 44 and place["y"] + place["height"] <= PHONE["height"]
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
        button("Reject").click()
        page.get_by_text("was not approved").wait_for()
        send("wave")
        button("Approve").click()
        page.locator(".good .aside", has_text=MARKUP).wait_for()
        assert len(waves) == 1

        page.set_viewport_size(DESKTOP)

        # An object is chosen by keyboard, and Enter is pressed with the cursor inside the text.
        page.get_by_role("button", name=re.compile(r"thing 2$")).press("Enter")
        box.fill(f"Move this one {MARKUP}")
        box.press("Home")
        box.press("ArrowRight")
        box.press("Enter")
        page.locator("#question", has_text=f"Approve? {MARKUP}").wait_for()
        assert chat.session.conversation.turns[-1].text == f"Move object 2 {MARKUP}"
        assert page.locator(".you").last.locator("p").first.inner_text() == f"Move this one {MARKUP}"
        page.locator("#names button", has_text=MARKUP[:10]).wait_for()
        assert len(page.locator(".path").get_attribute("points")) > 100
        assert not page.get_by_text("[execute_motion]").is_visible()

        # Typed while the arm moves, and shown live.
        picture = page.locator("#camera").get_attribute("src")
        button("Approve").click()
        eventually(lambda: np.abs(agent.robot.arm.joints() - agent.robot.arm.model.home).max() > 0.1)
        send("stop")
        page.get_by_text("Stopped on request").wait_for()
        assert agent.stopped and np.allclose(centers(agent), start, atol=1e-3)
        eventually(lambda: page.locator("#camera").get_attribute("src") != picture)

        with page.context.expect_page() as opened:
            page.get_by_role("link", name="Report").last.click()
        with closing(opened.value) as report:
            report.locator(".card", has_text="Approved").wait_for()
            assert MARKUP in report.locator("h1").inner_text()

        button("Reset").click()
        button("Resume").wait_for()
        send("x" * 4001)
        page.get_by_text("at most 4000 characters").wait_for()
        for stop in (lambda: page.keyboard.press("Escape"), button("Stop").click):
            stop()
            eventually(lambda: agent.stopped)
            button("Reset").click()
            button("Resume").wait_for()
        assert page.evaluate("window.ran") is None and not page.locator("img[src=x]").count()

        page.reload()
        page.locator(".good .aside", has_text=MARKUP).wait_for()
        chat.session.over = True
        page.get_by_role("alert").get_by_text("Disconnected from SoFar").wait_for()
        assert button("Stop").is_disabled()


@pytest.mark.episodes
def test_the_3d_view_is_drawn_and_turns_by_keyboard(monkeypatch, tmp_path):
    with chatting(monkeypatch, tmp_path, ["Hello."]) as chat:
        page, name = chat.page, chat.page.locator("#names button").first
        page.get_by_role("radio", name="Camera").press("ArrowRight")
        page.get_by_text("What the robot believes").wait_for()
        before, place = page.locator("#space").screenshot(), name.bounding_box()
        for _ in range(5):
            page.locator("#space").press("ArrowLeft")
        eventually(lambda: name.bounding_box() != place)
        assert page.locator("#space").screenshot() != before


@pytest.mark.episodes
def test_a_click_on_an_end_gives_its_place_to_the_planner(monkeypatch, tmp_path):
    with chatting(monkeypatch, tmp_path, ["Hello."]) as chat:
        page, turns = chat.page, chat.session.conversation.turns
        shapes = {key: one.body.shape for key, one in engine_of(chat.agent).cell.scene.objects.items()}
        key = max(shapes, key=lambda one: shapes[one].top)
        outline = f".outline[data-id='{key}']"
        place = page.wait_for_function(
            f'document.querySelector("{outline}")?.getBoundingClientRect().toJSON()'
        )
        x, y, width, height = (place.json_value()[side] for side in ("x", "y", "width", "height"))
        page.mouse.click(x + width / 2, y + 0.15 * height)
        page.get_by_role("textbox", name="Message").fill("That end is the head")
        page.get_by_role("textbox", name="Message").press("Enter")
        eventually(lambda: turns)
        said = re.fullmatch(rf"The head of object {key} is at \((.*)\)", turns[0].text)
        assert float(said[1].split(",")[2]) == pytest.approx(shapes[key].top, abs=0.03)
