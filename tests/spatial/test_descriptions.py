import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import block, graph_of

from sofar_agent.spatial.descriptions import Description, fitting, read_description


@pytest.mark.parametrize(
    ("phrase", "expected"),
    [
        ("the Mug", Description("the mug")),
        ("mug on the left", Description("mug on the left")),
        ("mug on the table", Description("mug")),
        ("mug nearest the camera", Description("mug nearest the camera")),
        ("mug on the book", Description("mug", "on", ("the book",))),
        ("red mug that is next to object 3", Description("red mug", "near", ("object 3",))),
        ("can between the jar and the box", Description("can", "between", ("the jar", "the box"))),
        ("spoon in the top drawer of the chest", Description("spoon", "in", ("the chest",))),
        ("can in the middle of the table", Description("can", "centre")),
    ],
)
def test_reads(phrase, expected):
    assert read_description(phrase) == expected


@given(st.lists(st.sampled_from(["the", "mug", "on", "in", "of", "and", "between", "left", "is", "that"])))
def test_any_words_give_one_noun_for_each_name(words):
    description = read_description(" ".join(words))
    assert len(description.nouns) == 1 + len(description.references)
    assert bool(description.references) == (description.relation not in (None, "centre"))


GRAPH = graph_of(
    block((0.3, -0.3)),
    block((0.5, 0.0)),
    block((0.7, 0.3), bottom=0.03),
    block((0.7, 0.3), size=(0.2, 0.2, 0.03)),
    block((0.3, -0.2)),
)


@pytest.mark.parametrize(
    ("relation", "references", "expected"),
    [
        ("on", [[4]], [3]),
        ("on", [[5]], []),
        ("near", [[5]], [1]),
        ("farthest", [[5]], [3]),
        ("between", [[4], [5]], [2]),
        ("right", [[5]], [2, 3]),
        ("centre", [], [2]),
        ("near", [[]], []),
    ],
)
def test_picks_what_fits_best_and_all_that_tie(relation, references, expected):
    assert fitting(relation, [1, 2, 3], references, GRAPH) == expected
