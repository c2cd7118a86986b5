import pytest
from hypothesis import given
from hypothesis import strategies as st

from sofar_agent.language.names import kind_of, one_object, read_referent
from sofar_agent.language.patterns import Cursor
from sofar_agent.language.phrases import parse_referent
from sofar_agent.language.tokens import tokenise


@pytest.mark.parametrize(
    ("text", "name", "rest"),
    [
        ("the red mug upright", "red mug", "upright"),
        ("the cake stand next to me", "cake stand", "next to me"),
        ("the cup closest to me on the plate", "nearest cup", "on the plate"),
        ("the third can from the right back", "third rightmost can", "back"),
        ("object number 4 left", "object 4", "left"),
        ("that thing over", "it", "over"),
    ],
)
def test_a_name_ends_where_the_sentence_goes_on(text, name, rest):
    cursor = Cursor(tokenise(text))
    assert (str(read_referent(cursor)), " ".join(cursor.rest)) == (name, rest)


def test_a_plural_names_a_kind_unless_it_is_one_object():
    assert one_object(tokenise("the wine glasses")) is None
    assert str(kind_of(tokenise("wine glasses"))) == "wine glass"
    assert str(one_object(tokenise("the tongs"))) == "tongs"


@given(
    st.sampled_from(["", "left", "far right", "biggest", "upper", "middle", "second tallest"]),
    st.sampled_from(["mug", "small red mug", "can of soup", "rubik's cube", "9v battery", "scissors"]),
)
def test_the_name_that_a_tool_is_given_means_the_same_referent(selector, name):
    referent = one_object(tokenise(f"the {selector} {name}"))
    assert parse_referent(str(referent)) == referent
