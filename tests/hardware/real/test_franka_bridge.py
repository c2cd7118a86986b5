"""The real child process, with a library that hangs while it holds the interpreter's lock."""

import time
from pathlib import Path

import pytest
from hardware.devices.plant import eventually

from sofar_agent.errors import TrackingError
from sofar_agent.hardware.child import ChildEndedError
from sofar_agent.hardware.real import franka, link
from sofar_agent.hardware.real.link import Link, Timeouts
from sofar_agent.motion.robots.panda import JAW


@pytest.fixture(autouse=True)
def hanging_sdk(monkeypatch):
    # First on the child's path, so that a real panda_py is never the one that it imports.
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[1] / "devices/panda_sdk"))
    monkeypatch.setattr(franka, "require_sdk", lambda module, extra: None)
    monkeypatch.setattr(franka, "MAX_BRAKING_S", 0.1)
    monkeypatch.setattr(link, "CLOSING_S", 0.05)


def test_a_silent_hand_holds_up_no_caller_and_is_then_lost():
    line = Link("the hand", Timeouts(read_s=5))
    hand = franka.FrankaHand(line, "none.invalid", JAW, 40, fr3=False)
    try:
        assert hand.state().holding
        began = time.monotonic()
        assert all(hand.state().holding for _ in range(3))
        assert time.monotonic() - began < 1
        line.timeouts = Timeouts(read_s=0.1)
        with pytest.raises(TrackingError, match="Lost the hand"):
            eventually(lambda: not hand.state())
    finally:
        hand.close()


def test_a_stop_that_deadlocks_ends_the_process_and_so_the_control_stream():
    servo = franka.PandaServo().connect("none.invalid")
    with pytest.raises(ChildEndedError) as ended:
        servo.halt()
    assert ended.value.hung
