import pytest
from hypothesis import given
from hypothesis import strategies as st

from sofar_agent.language.furniture import parse_open_part
from sofar_agent.language.phrases import parse_referent, plain_name
from sofar_agent.language.referent import Referent


def outline(referent: Referent) -> str:
    """Such as "leftmost:mug* on(tray)", where a star marks a plural and "of[...]" an owner."""
    text = f"{referent.selector}:" * bool(referent.selector) + referent.singular + "*" * referent.plural
    if referent.owner:
        text += f" of[{outline(referent.owner)}]"
    if referent.relation:
        text += f" {referent.relation}({', '.join(map(outline, referent.references))})"
    return text


@pytest.mark.parametrize(
    ("phrase", "expected"),
    [
        ("the Mug", "mug"),
        ("The Left One.", "leftmost:one"),
        ("the left-most mug", "leftmost:mug"),
        ("The rightmost Red mug", "rightmost:red mug"),
        ("mug on the right", "rightmost:mug"),
        ("the tallest box", "tallest:box"),
        ("the tallest", "tallest:one"),
        ("the tallest of the bottles", "tallest:bottle"),
        ("upper drawer", "top:drawer"),
        ("the can in the middle", "middle:can"),
        ("the can in the middle of the picture", "middle:can"),
        ("second from the left", "second leftmost:one"),
        ("the 3rd cup from the right", "third rightmost:cup"),
        ("the cup that is second from the top", "second top:cup"),
        ("second tallest bottle", "second tallest:bottle"),
        ("the chair closest to me", "nearest:chair"),
        ("mug nearest the camera", "nearest:mug"),
        ("top hat", "top hat"),
        ("all the knives", "knife*"),
        ("all mug", "mug*"),
        ("cans of soup", "can of soup*"),
        ("scissors", "scissors"),
        ("wine glass on the table", "wine glass"),
        ("cups in this picture", "cup*"),
        ("Rubik’s cube", "rubik's cube"),
        ("the left mug's handle", "handle of[leftmost:mug]"),
        ("handle of the top drawer", "handle of[top:drawer]"),
        ("the top of the cabinet", "top of[cabinet]"),
        ("bottle cap", "cap of[bottle]"),
        ("left bottle cap", "leftmost:cap of[leftmost:bottle]"),
        ("red cap", "red cap"),
        ("tabletop", "top of[table]"),
        ("mug on the book", "mug on(book)"),
        ("apple in the bowl on the table", "apple in(bowl)"),
        ("the cup to the left of the laptop", "cup left(laptop)"),
        ("cup in front of the laptop", "cup front(laptop)"),
        ("the pen closest to the cup", "pen nearest(cup)"),
        ("left can on top of the box", "leftmost:can on(box)"),
        ("mug on the left on the tray", "leftmost:mug on(tray)"),
        ("mug on the left plate", "mug on(leftmost:plate)"),
        ("cup behind the mug on the right", "cup behind(rightmost:mug)"),
        ("red mug that is next to object 3", "red mug near(object 3)"),
        ("can between the jar and the box", "can between(jar, box)"),
        ("can between the mugs", "can between(mug*, mug*)"),
        ("spoon in the top drawer of the chest", "spoon in(top:drawer of[chest])"),
        ("can in the middle of the table", "can centre()"),
    ],
)
def test_phrases_as_people_type_them(phrase, expected):
    assert outline(parse_referent(phrase)) == expected


@pytest.mark.parametrize(
    ("phrase", "name"),
    [
        ("all the Red Mugs on the tray", "red mugs"),
        ("the left mug's handle", "mug's handle"),
        ("handle of the top drawer", "handle of the drawer"),
        ("the left bottle cap", "bottle cap"),
        ("WD-40 can", "wd-40 can"),
    ],
)
def test_the_name_is_as_it_was_written(phrase, name):
    assert parse_referent(phrase).name == name


def test_attributes_come_before_the_kind():
    assert parse_referent("small red cans of soup").attributes == ("small", "red")
    assert parse_referent("the orange") == Referent("orange", "orange")


def test_an_object_may_be_named_by_its_number():
    assert parse_referent("the object 12").id == 12
    assert parse_referent("object twelve").id is None


def test_only_a_compound_implies_its_owner():
    assert parse_referent("bottle cap").owner_is_implied
    assert not parse_referent("the bottle's cap").owner_is_implied


WORDS = "the left of on in top mug mug's mugs second from one ' a all to object 3 and between that is cap"


@given(st.lists(st.sampled_from(WORDS.split()) | st.text(max_size=4), max_size=12).map(" ".join))
def test_any_words_give_a_referent(phrase):
    referent = parse_referent(f"{phrase} x")
    assert referent.name.strip() and referent.kind.strip()
    assert len(referent.references) == {None: 0, "centre": 0, "between": 2}.get(referent.relation, 1)


@pytest.mark.parametrize("phrase", ["", " ", "'", "the", "of", "the mug on " * 500])
def test_odd_phrases_raise_nothing(phrase):
    assert parse_referent(phrase).relation is None


def test_an_open_part_is_read_with_or_without_its_place():
    assert parse_open_part("The open top drawer") == ("top", "drawer")
    assert parse_open_part("open door") == (None, "door")
    assert parse_open_part("top drawer") is None


def test_a_taught_name_loses_its_case_and_article():
    assert plain_name("The  Blue One") == "blue one"
