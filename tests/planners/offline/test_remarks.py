"""Model-written sentences that move nothing."""

import pytest

from sofar_agent.planners.offline.context import Context
from sofar_agent.planners.offline.remarks import read_recall, read_reply, read_teaching

TALKING = Context(focus=3, focus_name="mug", names={"my cup": 5})


@pytest.mark.parametrize(
    ("text", "name", "thing"),
    [
        ("this is my cup", "my cup", "cup"),
        ("This is my mug", "my mug", "object 3"),
        ("the red mug is my cup", "my cup", "red mug"),
        ("my bottle is the left bottle", "my bottle", "leftmost bottle"),
        ("call it Bob", "bob", "object 3"),
    ],
)
def test_names_are_taught(text, name, thing):
    assert read_teaching(text, TALKING).calls == [("remember", {"name": name, "object": {"name": thing}})]


@pytest.mark.parametrize(
    ("text", "arguments"),
    [
        ("What did you do?", {}),
        ("where was the mug before?", {"object": {"name": "mug"}}),
        ("Where did you put my cup?", {"object": {"name": "object 5"}}),
    ],
)
def test_questions_about_the_past_go_to_recall(text, arguments):
    assert read_recall(text, TALKING).calls == [("recall", arguments)]


def test_a_side_chooses_among_those_that_the_question_was_about():
    pending = {"question": "Which?", "steps": [], "phrase": "red thing", "ids": [1, 3]}
    remark = read_reply("the left one", Context(pending=pending))
    assert remark.calls[0][1]["object"]["name"] == "leftmost red thing"


def test_a_question_about_two_objects_is_not_about_the_past():
    assert read_recall("where is the mug relative to the bowl?", TALKING) is None


@pytest.mark.parametrize(
    ("reply", "name"),
    [
        ("the left one", "leftmost can"),
        ("the one on the right", "rightmost can"),
        ("the bigger one", "largest can"),
        ("the red one please", "red can"),
        ("3", "object 3"),
        ("put the mug in the box", None),
    ],
)
def test_a_reply_picks_an_object(reply, name):
    pending = {"question": "Which?", "steps": [], "phrase": "can that is on the tray", "ids": [1, 3]}
    remark = read_reply(reply, Context(pending=pending))
    assert (remark and remark.calls[0][1]["object"]["name"]) == name
