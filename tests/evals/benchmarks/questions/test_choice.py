import pytest
from hypothesis import given
from hypothesis import strategies as st

from sofar_agent.evals.benchmarks.questions.choice import Choice, chosen_option
from sofar_agent.planners.offline.questions.options import split_options

OPTIONS = ("a mug", "front left", "left", "1.5 m")


@pytest.mark.parametrize(
    ("reply", "index"),
    [
        ("Answer: C", 2),
        ("answer: c", 2),
        ("**Answer:** (B)", 1),
        ("C", 2),
        ("d.", 3),
        ("A. a mug. The mug is 3 cm from B.", 0),
        ("Option B", 1),
        ("Based on the picture, the correct answer is D.", 3),
        ("A is too near, and B too far.\nFinal answer: C", 2),
        ("The answer is A because it is nearer", 0),
        ("I measured 1.4 m, so it is **D**", 3),
        ("\\boxed{B}", 1),
        ('{"answer": "D"}', 3),
        ("A chair stands at the front left.", 1),
        ("The answer is a bit over 1.5 m", 3),
        ("It is on the left.", 2),
        ("Answer: E", None),
        ("Either (A) or (B).", None),
        ("Apologies, I cannot tell.", None),
        ("It is 11.5 m away", None),
        ("", None),
    ],
)
def test_a_reply_means_the_option_that_a_reader_would_take(reply, index):
    assert chosen_option(reply, OPTIONS) == index


@given(st.text(max_size=60))
def test_any_reply_gives_an_option_or_none(reply):
    assert chosen_option(reply, OPTIONS) in (None, 0, 1, 2, 3)


def test_the_planner_reads_the_options_as_they_were_put():
    assert split_options(Choice("Which?", OPTIONS, 0).text)[1] == list(OPTIONS)
