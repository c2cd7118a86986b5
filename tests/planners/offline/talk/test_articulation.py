import pytest

from sofar_agent.planners.offline.talk.articulation import read_articulation, spelled_out
from sofar_agent.planners.offline.talk.words import Context, bare, plain


@pytest.mark.parametrize(
    ("text", "action", "which", "part", "owner"),
    [
        ("Please open the top drawer.", "open", "top", "drawer", None),
        ("Open the cabinet's upper drawer", "open", "top", "drawer", "cabinet"),
        ("pull out the lowest drawer of the dresser", "open", "bottom", "drawer", "dresser"),
        ("push the middle drawer back in", "close", "middle", "drawer", None),
        ("shut the microwave", "close", None, None, "microwave"),
        ("open the left cupboard door", "open", "left", "door", "cupboard"),
        ("lift the lid of the chest open", "open", None, "lid", "chest"),
        ("open it again", "open", None, None, "object 3"),
        ("close it", "close", None, None, None),
    ],
)
def test_a_clause_becomes_one_call(text, action, which, part, owner):
    wanted = {"action": action, "which": which, "part": part, "object": owner and {"name": owner}}
    call = read_articulation(bare(plain(text)), Context(3))
    assert call == ("articulate", {key: value for key, value in wanted.items() if value})


@pytest.mark.parametrize("text", ["slide the can left", "close to the mug", "lift the lid", "open"])
def test_other_clauses_are_left_alone(text):
    assert read_articulation(text, Context(3)) is None


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        (
            "put the can in the top drawer and close it",
            "open the top drawer , then put the can in the open top drawer and close the top drawer",
        ),
        ("open the drawer and put the can in it", "open the drawer and put the can in the open drawer"),
        (
            "open the drawer , close it , put the can into the drawer",
            "open the drawer , close it , open the drawer , then put the can in the open drawer",
        ),
        ("open the drawer and put the can inside", "open the drawer and put the can in the open drawer"),
        ("find the box and put the can inside", "find the box and put the can inside"),
        ("move the bowl left and put the can in it", "move the bowl left and put the can in it"),
    ],
)
def test_a_drawer_is_opened_once_before_anything_goes_in(text, wanted):
    assert spelled_out(text) == wanted == spelled_out(wanted)
