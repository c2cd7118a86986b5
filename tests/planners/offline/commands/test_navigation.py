"""Model-written requests to walk somewhere."""

from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sofar_agent.errors import NotUnderstoodError
from sofar_agent.planners.offline.commands.navigation import read_walk
from sofar_agent.planners.offline.context import Context
from sofar_agent.skills.navigate.skill import NavigateArguments

READ = {
    "Go to the front of the microwave.": "microwave front",
    "stand behind the chair": "chair back",
    "Please walk over to the fridge": "fridge",
    "Could you go and stand in front of the TV?": "tv front",
    "go round to the back of the sofa": "sofa back",
    "Walk around behind the red couch, thanks": "red couch back",
    "approach the washing machine from the front": "washing machine front",
    "approach the chair from behind": "chair back",
    "Navigate to the microwave's front": "microwave front",
    "head to the left side of the cabinet": "cabinet left",
    "stand on the chair's right hand side": "chair right",
    "stand to the left of the chair": "chair left",
    "go to the rear of the leftmost chair and face it": "leftmost chair back",
    "wait next to the table": "table any",
    "go to the table": "table",
    "go to the front of the desk": "desk front",
    "go to the fridge door": "fridge door",
    "go to the handle side of the cupboard": "cupboard handle",
    "move to the front of the oven": "oven front",
    "face the bookshelf": "bookshelf",
    "find the microwave and stand in front of it": "microwave front",
    "go to the chair and stand behind it": "chair back",
    "look for the sofa, then go to its back": "sofa back",
    "stand 1.5 m in front of the sofa": "sofa front 1.5",
    "stop one metre behind the chair": "chair back 1.0",
    "go to the front of the fridge, 120 cm away": "fridge front 1.2",
    "go to the microwave and stop 1 m from it": "microwave 1.0",
    "stand 2 m from the sofa": "sofa 2.0",
    "position yourself in front of object 3": "object 3 front",
    "now go behind it": "it back",
    "go to its front": "it front",
    "go back to my desk": "object 5",
    "go to the coffee table": "coffee table",
    "stand 3 ft from the sofa": "sofa 0.914",
    "go to the chest of drawers": "chest of drawers",
    "go to the front of the chest of drawers": "chest of drawers front",
    "go to the microwave from its front": "microwave front",
}
REFUSED = [
    "do not go to the sofa",
    "go to the sofa or the chair",
    "go to the sofa without passing the chair",
    "go to the fridge and open it",
    "walk 1 m towards the sofa",
    "stand 20 cm in front of the sofa",
    "stand 0 m in front of the sofa",
    "stand on the chair",
    "get on the sofa",
    "go under the table",
    "go between the sofa and the chair",
    "go to the chair behind the sofa",
    "stand the bottle upright",
    "move the chair behind the sofa",
    "go left",
    "go to the front",
]


def walk(text):
    return read_walk(Context(names={"my desk": 5}).words(text))


@pytest.mark.parametrize(("text", "gist"), READ.items())
def test_a_request_becomes_one_call(text, gist):
    [step] = walk(text)
    given = step.arguments
    said = [given["object"]["name"], *(str(given[key]) for key in ("side", "distance_m") if key in given)]
    assert (step.tool, " ".join(said)) == ("navigate_to", gist)


@pytest.mark.parametrize("text", REFUSED)
def test_what_is_not_wholly_understood_is_refused(text):
    with pytest.raises(NotUnderstoodError):
        walk(text)


def test_several_places_become_steps():
    text = "First go to the fridge and face it, then behind the sofa's back. Stand by it."
    with pytest.raises(NotUnderstoodError):
        walk(text)
    steps = ["go to the fridge and face it", "go to the sofa's back", "stand by it"]
    assert [step.text for step in walk(text.replace("behind", "to"))] == steps


@given(st.lists(st.sampled_from(sorted({word for text in READ for word in text.split()})), max_size=6))
def test_any_words_give_a_valid_call_or_a_refusal(words):
    with suppress(NotUnderstoodError):
        for step in walk(" ".join(["go to the", *words])):
            NavigateArguments.model_validate(step.arguments)
