import io
import json
import os
import select
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from support import can_and_box, oracle_agent

from sofar_agent.app.cli import main

MARKUP = "[red]cup[/red] [/oops] :smile: <b>"


@pytest.fixture
def chat(small_cell, monkeypatch, capsys):
    def run(lines, *flags):
        typed = lines if isinstance(lines, bytes) else "\n".join(lines).encode()
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(typed)))
        status = main(["chat", "--json", *flags])
        out, err = capsys.readouterr()
        return status, json.loads(out), err

    return run


def test_piped_lines_are_turns_and_the_folder_reopens(chat, small_cell):
    question = "How far is the can from the box?"
    lines = ["\ufeff/help\r", "", "/resme", "/stop", "never run", "/reset", question, "/quit", "never read"]
    status, fields, shown = chat(lines, *small_cell, "--out", "talk")
    assert status == 0 and [turn["text"] for turn in fields["turns"]] == [question]
    assert fields["turns"][0]["value"] == pytest.approx(0.22, abs=0.02) and "a" in fields["truth"]
    assert all(
        words in shown for words in ("/resume  go on", "Did you mean '/resume'", "is stopped", "[measure]")
    )

    status, fields, shown = chat(["/resume", "Sing a song"], "talk")
    assert status == 1 and [turn["status"] for turn in fields["turns"]] == ["success", "refused"]
    assert f"you> {question}\nsuccess: The can is" in shown and "nothing to resume" in shown


def test_an_endpoint_error_leaves_the_chat_open_and_markup_stays_text(chat, small_cell, endpoint):
    endpoint.replies.append((404, {"error": "no such model"}))
    endpoint.call(("answer", {"text": f"{MARKUP}\x1b[2J"}))
    usage = {"prompt_tokens": 120, "completion_tokens": 7, "total_tokens": 127}
    endpoint.replies[1] = (200, {"choices": [{"message": endpoint.replies[1]}], "usage": usage})
    status, fields, shown = chat(
        [f"{MARKUP}\x1b]0;title\x07", "/resume", "Again"], *small_cell, "--base-url", endpoint.url
    )
    assert status == 0 and "status 404" in shown and "\x1b" not in shown
    assert f"you> {MARKUP}" in shown and f"success: {MARKUP}" in shown
    assert "120 in, 7 out (in all 240 in, 14 out)" in shown and fields["tokens"] == {
        "input": 240,
        "output": 14,
    }


def test_a_pipe_cannot_approve(chat, small_cell):
    _, fields, _ = chat(["Put the can left of the box", "y"], *small_cell, "--approval")
    assert fields["turns"][0]["status"] == "stopped" and "nobody to ask" in fields["turns"][0]["message"]
    assert fields["truth"]["a"]["end"] == fields["truth"]["a"]["start"]


def test_a_reopened_chat_is_still_stopped_and_still_asks(chat, small_cell):
    chat(["/stop"], *small_cell, "--approval", "--out", "talk")
    _, fields, shown = chat(["Put the can left of the box"], "talk")
    assert (fields["status"], fields["turns"]) == ("stopped", []) and "still stopped" in shown
    assert "Limits: no fence; no speed limit but the robot's own; each motion needs approval" in shown
    _, fields, _ = chat(["/reset", "Put the can left of the box"], "talk")
    assert fields["status"] == "stopped" and "nobody to ask" in fields["message"]


def test_a_picture_takes_the_robots_place(chat, small_cell, endpoint):
    with oracle_agent(can_and_box()) as agent:
        frame = agent.robot.cameras["front"].capture(480)
    Image.fromarray(frame.color).save("color.png")
    np.save("depth.npy", frame.depth)
    Path("camera.json").write_text(json.dumps(vars(frame.intrinsics)))
    endpoint.call(("answer", {"text": "Two things."}))
    picture = ["--image", "color.png", "--depth", "depth.npy", "--camera", "camera.json"]
    status, fields, _ = chat(["What is there?"], *picture, "--base-url", endpoint.url)
    offered = [tool["function"]["name"] for tool in endpoint.requests[0]["tools"]]
    assert (status, fields["message"]) == (0, "Two things.") and "truth" not in fields
    assert "measure" in offered and "execute_motion" not in offered


@pytest.mark.parametrize(
    ("typed", "flags", "words"),
    [(b"", ["absent"], "no conversation"), (b"", ["--port", "1"], "--web"), (b"caf\xe9\n", [], "UTF-8")],
)
def test_bad_input_is_refused(chat, small_cell, typed, flags, words):
    status, fields, _ = chat(typed, *small_cell, *flags)
    assert status == 2 and words in fields["message"]


class Terminal:
    def __init__(self, *words):
        self.keys, screen = os.openpty()
        command, env = [sys.executable, "-m", "sofar_agent", *words], {"PROMPT_TOOLKIT_NO_CPR": "1"}
        env |= {"SOFAR_SENSORS": "ideal"}
        self.process = subprocess.Popen(command, stdin=screen, stdout=screen, env=os.environ | env)
        os.close(screen)
        self.unread = ""

    def type(self, keys, then):
        os.write(self.keys, keys.encode())
        deadline = time.monotonic() + 120
        for words in then:
            while words not in self.unread:
                assert select.select([self.keys], [], [], max(deadline - time.monotonic(), 0))[0], self.unread
                self.unread += os.read(self.keys, 4096).decode(errors="replace")
            self.unread = self.unread.partition(words)[2]


@pytest.mark.skipif(not hasattr(os, "openpty"), reason="there are no pseudo-terminals")
def test_at_a_keyboard_ctrl_c_stops_and_an_early_yes_approves_nothing(small_cell):
    terminal = Terminal("chat", *small_cell, "--approval")
    try:
        terminal.type("", ["you>"])
        terminal.type("Put the can left of the box\ry\r", ["Approve? can: left of the box", "[y/N]"])
        terminal.type("\x03", ["stopped: Stopped on request", "you>"])
        terminal.type("\x1b[A\r", ["The robot is stopped", "you>"])
        terminal.type("/reset\r", ["Reset.", "you>"])
        terminal.type("/resume\r", ["[y/N]"])
        terminal.type("n\r", ["was not approved", "you>"])
        terminal.type("/resume\r", ["[y/N]"])
        terminal.type("y\r", ["Picking up the can"])
        terminal.process.send_signal(signal.SIGINT)
        terminal.type("", ["stopped: Stopped on request", "you>"])
        terminal.type("/reset\r", ["Reset.", "you>"])
        terminal.type("/resume\r", ["Resuming"])
        terminal.type("stop\r", ["stopped: Stopped on request", "you>"])
        terminal.type("\x04", ["To go on"])
        assert terminal.process.wait(60) == 1
    finally:
        terminal.process.kill()
        os.close(terminal.keys)


@pytest.mark.skipif(not hasattr(os, "openpty"), reason="there are no pseudo-terminals")
def test_in_a_run_a_yes_that_was_typed_ahead_approves_nothing(small_cell):
    terminal = Terminal("run", "Put the can left of the box", *small_cell, "--approval")
    try:
        terminal.type("y\ry", ["Approve? can: left of the box", "[y/N]"])
        terminal.type("\r", ["was not approved", "Report"])
        assert terminal.process.wait(60) == 1
    finally:
        terminal.process.kill()
        os.close(terminal.keys)
