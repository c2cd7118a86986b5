import pytest
from hypothesis import given
from hypothesis import strategies as st

from sofar_agent.perception.photo.phrases import Query, read_phrase


@pytest.mark.parametrize(
    ("phrase", "query"),
    [
        ("The Left One.", Query("one", "leftmost")),
        ("the left-most mug", Query("mug", "leftmost")),
        ("mug on the right", Query("mug", "rightmost")),
        ("the tallest box", Query("box", "tallest")),
        ("upper drawer", Query("drawer", "top")),
        ("the can in the middle", Query("can", "middle")),
        ("second from the left", Query("one", "second leftmost")),
        ("the 3rd cup from the right", Query("cup", "third rightmost")),
        ("second tallest bottle", Query("bottle", "second tallest")),
        ("the chair closest to me", Query("chair", "nearest")),
        ("top hat", Query("top hat")),
        ("all the knives", Query("knife", plural=True)),
        ("cans of soup", Query("can of soup", plural=True)),
        ("scissors", Query("scissors")),
        ("wine glass on the table", Query("wine glass")),
        ("Rubik’s cube", Query("rubik's cube")),
        ("the left mug's handle", Query("handle", owner=Query("mug", "leftmost"))),
        ("handle of the top drawer", Query("handle", owner=Query("drawer", "top"))),
        ("the top of the cabinet", Query("top", owner=Query("cabinet"))),
        ("bottle cap", Query("cap", owner=Query("bottle"))),
        ("the cup to the left of the laptop", Query("cup", relation="left", reference=Query("laptop"))),
        ("cup in front of the laptop", Query("cup", relation="front", reference=Query("laptop"))),
        ("the pen closest to the cup", Query("pen", relation="nearest", reference=Query("cup"))),
        ("left can on top of the box", Query("can", "leftmost", relation="on", reference=Query("box"))),
    ],
)
def test_phrases_as_people_type_them(phrase, query):
    assert read_phrase(phrase) == query


WORDS = [
    "the",
    "left",
    "of",
    "on",
    "top",
    "mug's",
    "mugs",
    "second",
    "from",
    "one",
    "'",
    "a",
    "all",
    "to",
    "object",
]


@given(
    st.lists(st.sampled_from(WORDS) | st.text(min_size=1, max_size=4), min_size=1, max_size=8).map(" ".join)
)
def test_any_words_give_a_noun(phrase):
    query = read_phrase(f"{phrase} x")
    assert query.noun.strip() and all(name.strip() for name in query.names)
