import pytest

from sofar_agent.errors import InputError
from sofar_agent.perception.orientation.scorer.wording import bare_phrase, known_name, plain

NAMES = {"mug", "can", "carton", "milk carton", "cap", "bottle"}
PHRASES = {"handle", "top", "cap", "bottle cap", "bottom"}


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("The blue oat MILK carton", "milk carton"),
        ("can of soup", "can"),
        ("two mugs", "mug"),
        ("can opener", "can opener"),
        ("bottle with a red cap", "bottle"),
    ],
)
def test_a_name_is_reduced_to_the_known_noun_that_it_ends_in(typed, name):
    assert known_name(typed, NAMES) == name


@pytest.mark.parametrize(
    ("typed", "phrase"),
    [
        ("the mug’s handle", "handle"),
        ("handle of the red mug", "handle"),
        ("mug handle", "handle"),
        ("top of the gizmo", "top"),
        ("bottle cap", "bottle cap"),
        ("bottom of the handle", "bottom of the handle"),
    ],
)
def test_a_phrase_loses_its_owner_and_nothing_else(typed, phrase):
    assert bare_phrase(typed, "gizmo", PHRASES, NAMES) == phrase


@pytest.mark.parametrize("text", ["", " _ ", "x" * 301])
def test_empty_and_overlong_phrases_are_refused(text):
    with pytest.raises(InputError):
        plain(text)
