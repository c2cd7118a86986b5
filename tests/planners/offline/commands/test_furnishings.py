import pytest

from sofar_agent.errors import NotUnderstoodError
from sofar_agent.language.tokens import tokenise
from sofar_agent.planners.offline.commands.requests import read_request
from sofar_agent.skills.articulate.arguments import ArticulateArguments


def calls(text):
    return [step.arguments for step in read_request(tokenise(text))]


@pytest.mark.parametrize(
    ("words", "relation", "holder", "region"),
    [
        ("on the top shelf", "on", "shelf", "upper"),
        ("on the middle shelf of the bookcase", "on", "bookcase", "middle"),
        ("on top of the shelves", "on", "shelves", "top"),
        ("under the wooden shelf", "on", "wooden shelf", "lower"),
        ("in the back compartment of the caddy", "in", "caddy", "back"),
        ("in the caddy's left compartment", "in", "caddy", "left"),
        ("in the front compartment", "in", "organiser", "front"),
        ("on the right half of the tray", "on", "tray", "right"),
    ],
)
def test_a_part_of_a_holder_is_a_region(words, relation, holder, region):
    (goal,) = calls(f"Put the can {words}")
    assert goal["position"] == [{"relation": relation, "references": [{"name": holder}], "region": region}]


@pytest.mark.parametrize(
    ("text", "arguments"),
    [
        ("Turn the stove off", {"action": "turn_off", "object": {"name": "stove"}}),
        ("Turn the knob a quarter turn clockwise", {"action": "turn", "part": "knob", "turn_deg": -90}),
        (
            "Twist the left dial 45 degrees to the left",
            {"action": "turn", "part": "knob", "which": "left", "turn_deg": 45},
        ),
        (
            "Push the red button on the box",
            {"action": "press", "part": "button", "colour": "red", "object": {"name": "box"}},
        ),
    ],
)
def test_controls_are_worked_by_articulate(text, arguments):
    assert calls(text) == [arguments]
    ArticulateArguments.model_validate(arguments)


@pytest.mark.parametrize(
    "text", ["Hang the mug up", "Put the mug on the hook", "Hang the mug on the hook by its handle"]
)
def test_what_goes_on_a_hook_is_hung(text):
    assert calls(text) == [{"object": {"name": "mug"}, "use": {"action": "hang", "target": {"name": "hook"}}}]


def test_a_microwave_is_opened_first():
    opening, _ = calls("Get the mug out of the microwave")
    assert opening == {"action": "open", "object": {"name": "microwave"}, "part": "door"}


def test_a_button_that_only_its_print_tells_is_refused():
    with pytest.raises(NotUnderstoodError):
        calls("Press the power button")
