"""Model-written sentences that teach a direction, and some that only sound as if they did."""

import pytest

from sofar_agent.errors import NotUnderstoodError
from sofar_agent.planners.offline.commands.command import Command
from sofar_agent.planners.offline.context import Context
from sofar_agent.planners.offline.lessons import pointed_phrase, read_lesson
from sofar_agent.planners.offline.planner import mode_of, read

REVERSE = {"reverse": True}


def after_showing(phrase):
    return Context(focus=3, has_arm=True, shown={"key": 2, "phrases": [phrase], "is_latest": True})


def lesson(phrase, how, name="object 2"):
    return "teach_direction", {"object": {"name": name}, "phrase": phrase, **how}


@pytest.mark.parametrize(
    ("shown", "text", "calls"),
    [
        ("head", "no, the other end is the head", [lesson("head", REVERSE)]),
        ("head", "No, that end is the head.", [lesson("head", REVERSE)]),
        ("head", "wrong end", [lesson("head", REVERSE)]),
        ("head", "That's wrong, the head is at the other end", [lesson("head", REVERSE)]),
        ("head", "yes, that's the head", [lesson("head", {"arrow_of": "head"})]),
        ("head", "no, that's the tail", [lesson("tail", {"arrow_of": "head"}), lesson("head", REVERSE)]),
        ("head", "the head of the toy points left", [lesson("head", {"points": ["left"]}, "toy")]),
        ("top", "no, the head of the toy points left", [lesson("head", {"points": ["left"]}, "toy")]),
        ("top", "that's the bottom, not the top", [lesson("top", REVERSE)]),
        ("top", "that's the front, not the top", [lesson("front", {"arrow_of": "top"})]),
        ("top", "no, it's upside down", [lesson("top", {"points": ["down"]})]),
        ("top", "its front is facing me", [lesson("front", {"points": ["front"]})]),
        (
            "top",
            "its business end is pointing left and up",
            [lesson("business end", {"points": ["left", "up"]})],
        ),
        (
            "top",
            "The tip of object 4 is at (0.5, -0.1, 0)",
            [lesson("tip", {"at": [0.5, -0.1, 0]}, "object 4")],
        ),
        ("top", "What have I taught you?", [("taught_directions", {})]),
        (
            "top",
            "forget what I taught you about the toy's head",
            [("taught_directions", {"phrase": "head", "name": "toy", "forget": True})],
        ),
    ],
)
def test_a_lesson_is_read(shown, text, calls):
    assert read(text, "chat", after_showing(shown)).calls == calls


@pytest.mark.parametrize(
    "text",
    [
        "no, the other one",
        "no, the other side",
        "the can is on the left",
        "that is the mug",
        "its head points left?",
        "make sure its head points left",
        "the head of the toy should point left",
    ],
)
def test_what_may_mean_something_else_teaches_nothing(text):
    assert read_lesson(text, after_showing("head")) is None


def test_a_bare_statement_is_still_a_goal_unless_that_arrow_was_just_shown():
    text = "the mug's handle faces me"
    assert isinstance(read(text, "chat", after_showing("head")), Command)
    assert isinstance(read(text, "run", after_showing("handle")), Command)
    assert (mode_of(text), mode_of(f"remember that {text}")) == ("run", "chat")


def test_that_end_needs_a_click_or_a_no():
    with pytest.raises(NotUnderstoodError, match="which end you mean"):
        read("that end is the head", "chat", after_showing("head"))
    texts = ["this is the head", "No, that end is the business end.", "this is the mug", "this is my cup"]
    assert [pointed_phrase(text) for text in texts] == ["head", "business end", None, None]
