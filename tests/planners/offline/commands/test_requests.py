"""Model-written sentences about groups and follow-ups."""

from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sofar_agent.errors import NotUnderstoodError
from sofar_agent.planners.local import Turn
from sofar_agent.planners.offline.commands.command import Command
from sofar_agent.planners.offline.commands.grammar.goals import read_goals
from sofar_agent.planners.offline.commands.requests import read_request
from sofar_agent.planners.offline.commands.steps import Step
from sofar_agent.planners.offline.context import Context
from sofar_agent.skills.place.goal_spec import GoalSpec
from sofar_agent.tools.arranging import ArrangeArguments

TALKING = Context(focus=3, focus_name="mug", heading="left", names={"my cup": 5})


def calls(text, context=TALKING):
    """The first call of each step, as if "it" meant the same object throughout."""
    steps = read_request(context.words(text))
    return [Command([step], context).respond(Turn({})).calls[0] for step in steps]


def gist(call):
    tool, arguments = call
    if tool == "arrange":
        given = ArrangeArguments.model_validate(arguments)
        members = [*(ref.name for ref in given.objects), *(f"*{kind}" for kind in given.kinds)]
        members += [f"-{ref.name}" for ref in given.leave_out]
        extras = given.model_dump(exclude_defaults=True, include={"order", "along", "columns"}).values()
        return " ".join([given.pattern, ",".join(members), *map(str, extras)])
    goal = GoalSpec.model_validate(arguments)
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
    "rotate the mug clockwise by 45 degrees": "mug: -45.0°",
    "a bit further left": "object 3: offset left 0.05",
    "A little more, please": "object 3: offset left 0.05",
    "move it 3 cm further to the right": "object 3: offset right 0.03",
    "move it back": "object 3: offset back 0.1",
    "put it back": "object 3: back",
    "undo that": "object 3: back last_move",
    "Put the mug back where it started": "mug: back start",
    "put the mug where the can was": "mug: back can",
    "now turn its handle to the left": "object 3: handle left",
    "its handle to the left, then put the apple in it": "object 3: handle left; apple: in object 3",
    "put this on the plate": "object 3: on plate",
    "return it. slightly closer": "object 3: back; object 3: offset front 0.05",
    "Move object 4 aside to leave 12 cm free": "object 4: aside 0.12",
    "Put the object 4 in the box": "object 4: in box",
    "put the cans of soup in the box": "list *can of soup,-box",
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
    "put the can behind the box, then turn it round": "can: behind box; object 3: 180.0°",
}


@pytest.mark.parametrize(("text", "meaning"), READINGS.items())
def test_what_is_read(text, meaning):
    assert "; ".join(map(gist, calls(text))) == meaning


@pytest.mark.parametrize(
    "text",
    [
        "don't put all the cans in the box",
        "put all the cans in the box unless they are red",
        "put all the cans that are red in the box",
        "put two cans in the box",
        "put some apples in the bowl",
        "rotate the mug clockwise",
        "clear the desk",
        "put the apple in the bowl and the banana next to it",
        "put the apple in it and the pear in it",
        "get the cup next to the bowl and flip it",
        "move the mug a bit more",
        "swap the mug and the can, then wash the bowl",
    ],
)
def test_what_is_not_wholly_understood_is_refused(text):
    with pytest.raises(NotUnderstoodError):
        calls(text)


@pytest.mark.parametrize("text", ["put it back", "turn it round", "a bit further left"])
def test_it_needs_something_to_stand_for(text):
    with pytest.raises(NotUnderstoodError, match='"it"'):
        calls(text, Context())


def test_every_single_goal_keeps_its_reading():
    lines = (Path(__file__).parent / "grammar/readings.txt").read_text(encoding="utf-8").splitlines()
    sentences = [line.strip() for line in lines if line.startswith(" ") and "drawer" not in line]
    words = [Context().words(sentence) for sentence in sentences]
    differing = [one for one in words if read_request(one) != list(map(Step.of, read_goals(one)))]
    assert len(sentences) > 300 and differing == []


WORDS = "put all the cans in box it back swap and , then mug row line up a further left stack except 2 round"


@given(st.lists(st.sampled_from(WORDS.split()), max_size=12).map(" ".join) | st.text(max_size=40))
def test_any_text_is_read_or_refused(text):
    with suppress(NotUnderstoodError):
        for tool, arguments in calls(text):
            assert tool == "articulate" or gist((tool, arguments))


@pytest.mark.parametrize(
    ("text", "phrase", "target"),
    [
        ("Turn the cans so that their labels face me", "label", "front"),
        ("turn the mugs so their handles point left", "handle", "left"),
        ("turn the boxes so they face me", "front", "front"),
    ],
)
def test_what_is_said_of_their_parts_is_asked_of_each(text, phrase, target):
    (step,) = read_request(TALKING.words(text))
    assert step.each["directions"] == [{"phrase": phrase, "target": target}]
