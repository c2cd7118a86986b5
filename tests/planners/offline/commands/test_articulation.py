import pytest

from sofar_agent.language.tokens import tokenise
from sofar_agent.planners.offline.commands.articulation import read_articulation
from sofar_agent.planners.offline.commands.requests import read_request


@pytest.mark.parametrize(
    ("text", "action", "which", "part", "owner"),
    [
        ("Please open the top drawer.", "open", "top", "drawer", None),
        ("Open the cabinet's upper drawer", "open", "top", "drawer", "cabinet"),
        ("pull out the lowest drawer of the dresser", "open", "bottom", "drawer", "dresser"),
        ("push the middle drawer back in", "close", "middle", "drawer", None),
        ("slide in the top drawer", "close", "top", "drawer", None),
        ("shut the microwave", "close", None, None, "microwave"),
        ("open the left cupboard door", "open", "left", "door", "cupboard"),
        ("lift the lid of the chest open", "open", None, "lid", "chest"),
        ("open it again", "open", None, None, "it"),
        ("close it", "close", None, None, None),
    ],
)
def test_a_clause_becomes_one_call(text, action, which, part, owner):
    wanted = {"action": action, "which": which, "part": part, "object": owner and {"name": owner}}
    [step] = read_request(tokenise(text))
    assert (step.tool, step.arguments) == (
        "articulate",
        {key: value for key, value in wanted.items() if value},
    )


@pytest.mark.parametrize("text", ["slide the can left", "close to the mug", "lift the lid", "open"])
def test_other_clauses_are_left_alone(text):
    assert read_articulation(tokenise(text)) is None


def gist(step):
    if step.tool == "articulate":
        return " ".join(step.arguments[key] for key in ("action", "which", "part") if key in step.arguments)
    return " > ".join(step.names)


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        (
            "put the can in the top drawer and close it",
            "open top drawer; can > open top drawer; close top drawer",
        ),
        (
            "pick up the can and put it in the middle drawer of the chest",
            "open middle drawer; can > open middle drawer",
        ),
        ("open the drawer and put the can in it", "open drawer; can > open drawer"),
        ("open the drawer and put the can inside", "open drawer; can > open drawer"),
        (
            "open the drawer, put the can in it and put the apple in it",
            "open drawer; can > open drawer; apple > open drawer",
        ),
        (
            "open the drawer, close it, put the can into the drawer",
            "open drawer; close drawer; open drawer; can > open drawer",
        ),
        ("put the can in the open drawer", "can > open drawer"),
        ("put the can in the drawer organizer", "can > drawer organizer"),
        ("find the box and put the can inside", "can > box"),
        ("open the drawer, move the bowl left and put the can in it", "open drawer; bowl; can > bowl"),
    ],
)
def test_a_drawer_is_opened_once_before_anything_goes_in(text, wanted):
    assert "; ".join(map(gist, read_request(tokenise(text)))) == wanted
