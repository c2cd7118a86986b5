"""Model-written sentences about groups, follow-ups and the past."""

from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sofar_agent.errors import NotUnderstoodError
from sofar_agent.planners.offline.commands import parse
from sofar_agent.planners.offline.talk.groups import Group
from sofar_agent.planners.offline.talk.remarks import read_choice, read_recall, read_teaching
from sofar_agent.planners.offline.talk.requests import read_request
from sofar_agent.planners.offline.talk.words import Context

TALKING = Context(3, "left", {"my cup": 5}, "mug")


def gist(piece):
    if isinstance(piece, Group):
        given = piece.arguments
        members = [*(ref.name for ref in given.objects), *(f"*{kind}" for kind in given.kinds)]
        members += [f"-{ref.name}" for ref in given.leave_out]
        extras = given.model_dump(exclude_defaults=True, include={"order", "along", "columns"}).values()
        return " ".join([given.pattern, ",".join(members), *map(str, extras)])
    goal = piece.goal
    parts = [
        " ".join(
            map(
                str,
                [
                    *p.model_dump(exclude_defaults=True, exclude={"references"}).values(),
                    *(r.name for r in p.references),
                ],
            )
        )
        for p in goal.position
    ]
    parts += [f"{d.phrase} {d.target}" for d in goal.directions] + [f"{goal.turn_deg}°"] * bool(goal.turn_deg)
    return f"{goal.object.name}: {', '.join(parts)}"


READINGS = {
    "now turn it round": "object 3: 180.0°",
    "rotate the mug 90 degrees clockwise": "mug: -90.0°",
    "a bit further left": "object 3: offset left 0.05",
    "A little more, please": "object 3: offset left 0.05",
    "move it 3 cm further to the right": "object 3: offset right 0.03",
    "move it back": "object 3: offset back 0.1",
    "put it back": "object 3: back",
    "undo that": "object 3: back last_move",
    "Put the mug back where it started": "mug: back start",
    "put the mug where the can was": "mug: back can",
    "now turn its handle to the left": "object 3: handle left",
    "put the apple in it": "apple: in object 3",
    "put my cup left of the cup": "object 5: left cup",
    "move the can out of the way": "can: aside",
    "put all the cans in the box": "list *can,-box",
    "put the knives on the plate": "list *knife,-plate",
    "put the scissors on the plate": "scissors: on plate",
    "pack everything except the mug into the box": "list *everything,-mug,-box",
    "clear the desk into the box": "list *everything,-box",
    "put the apple and the lemon in the bowl": "list apple,lemon,-bowl",
    "turn all the cups upside down": "list *cup",
    "sort the fruit into the bowl and the cans into the box": "list *fruit,-bowl; list *can,-box",
    "line up the apple, the mug and the can": "row apple,mug,can given",
    "sort the cups by height": "row *cup shortest_first",
    "arrange all the objects in a row from largest to smallest": "row *everything largest_first",
    "put the boxes in a 2x3 grid": "grid *box 3",
    "stack the blocks": "stack *block",
    "stack the red block on the blue block": "red block: on blue block",
    "swap the mug with the can, then put the apple in the bowl": "swap mug,can; apple: in bowl",
    "put everything back": "restore *everything",
    "put the can behind the box, then turn it round": "can: behind box; object 999: 180.0°",
}


@pytest.mark.parametrize(("text", "meaning"), READINGS.items())
def test_what_is_read(text, meaning):
    pieces = read_request(text, TALKING)
    assert "; ".join(map(gist, pieces)) == meaning
    again = [gist(read_request(piece.text, TALKING)[0]) for piece in pieces]
    assert again == meaning.replace("999", "3").split("; ")


@pytest.mark.parametrize(
    "text",
    [
        "don't put all the cans in the box",
        "put all the cans in the box unless they are red",
        "put all the cans that are red in the box",
        "put two cans in the box",
        "put some apples in the bowl",
        "rotate the mug 90 degrees",
        "clear the desk",
        "swap the mug and the can, then wash the bowl",
    ],
)
def test_what_is_not_wholly_understood_is_refused(text):
    with pytest.raises(NotUnderstoodError):
        read_request(text, TALKING)


@pytest.mark.parametrize("text", ["put it back", "turn it round", "a bit further left"])
def test_it_needs_something_to_stand_for(text):
    with pytest.raises(NotUnderstoodError, match='"it"'):
        read_request(text, Context())


def test_every_single_goal_keeps_its_reading():
    lines = (Path(__file__).parents[1] / "commands/readings.txt").read_text(encoding="utf-8").splitlines()
    sentences = [line.strip() for line in lines if line.startswith(" ") and "drawer" not in line]
    differing = [
        s for s in sentences if list(map(gist, read_request(s, Context()))) != list(map(gist, parse(s)))
    ]
    assert len(sentences) > 300 and differing == []


WORDS = "put all the cans in box it back swap and , then mug row line up a further left stack except 2 round"


@given(st.lists(st.sampled_from(WORDS.split()), max_size=12).map(" ".join) | st.text(max_size=40))
def test_any_text_is_read_or_refused(text):
    with suppress(NotUnderstoodError):
        assert read_request(text, TALKING)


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
    assert read_teaching(text, TALKING) == ("remember", {"name": name, "object": {"name": thing}})


def test_questions_about_the_past_go_to_recall():
    assert read_recall("What did you do?", TALKING) == ("recall", {})
    assert read_recall("where was the mug before?", TALKING) == ("recall", {"object": {"name": "mug"}})
    assert read_recall("Where did you put my cup?", TALKING) == ("recall", {"object": {"name": "object 5"}})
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
    assert read_choice(reply, {"phrase": "can", "ids": [1, 3]}, Context()) == name
