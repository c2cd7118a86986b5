import numpy as np
import pytest

from sofar_agent.perception.orientation.pictures.colours import colour_of, coloured_side
from sofar_agent.perception.orientation.pictures.weighing import (
    Candidates,
    is_in_doubt,
    resting_log_odds,
    weigh,
)
from sofar_agent.spatial.directions import Direction
from sofar_agent.spatial.shapes import Shape

X, Y, Z = np.eye(3)
EITHER_END = Direction(Z, 0.98, True, (-Z,))


def weighed(by_shape, pull, known_share=1.0):
    candidates = Candidates.of(by_shape, [X, Y, Z, -X, -Y, -Z])
    return weigh(by_shape, candidates, candidates.vectors @ pull, known_share)


def test_two_doubtful_opinions_that_agree_are_sure():
    assert weighed(Direction(X, 0.6, False), 1.5 * X).sure
    assert not weighed(Direction(X, 0.0, False), 1.5 * X).sure


def test_pictures_that_contradict_a_sure_shape_leave_it_unsure_until_they_are_clear():
    assert not weighed(Direction(X, 0.9, True), -2 * X).sure
    overruled = weighed(Direction(X, 0.9, True), -6 * X)
    assert overruled.sure and overruled.vector @ X == -1


def test_standing_is_not_taken_for_granted_against_the_pictures():
    by_shape = Direction(Z, 0.6, False)
    candidates = Candidates.of(by_shape, [X, Y, -X, -Y, -Z])
    at_rest = resting_log_odds(candidates.vectors)
    assert weigh(by_shape, candidates, candidates.vectors @ (1.4, 0, 1.5), 1.0, at_rest).sure
    assert not weigh(by_shape, candidates, candidates.vectors @ (1.6, 0, 1.5), 1.0, at_rest).sure


def test_like_ends_stay_alike_until_the_print_tells_them_apart():
    assert weighed(EITHER_END, np.zeros(3)) is EITHER_END
    leaning = weighed(EITHER_END, -0.6 * Z)
    assert leaning.sure and leaning.vector @ Z == -1 and len(leaning.equivalents) == 1
    told = weighed(EITHER_END, -4 * Z)
    assert told.sure and told.vector @ Z == -1 and not told.equivalents
    assert not weighed(EITHER_END, 1.5 * X).sure


def test_a_part_that_few_such_things_have_needs_more_evidence():
    absent = Direction(X, 0.0, False)
    assert weighed(absent, 3 * Y, 0.2).confidence < weighed(absent, 3 * Y, 1.0).confidence


def test_only_a_doubt_or_one_of_a_pair_calls_for_pictures():
    assert is_in_doubt("top", EITHER_END) and is_in_doubt("handle", Direction(X, 0.5, False))
    assert not is_in_doubt("flat end", EITHER_END) and not is_in_doubt("top", EITHER_END, has_print=False)


def test_things_stand_more_often_than_they_lie_lean_or_stand_on_their_heads():
    standing, lying, inverted, leaning = resting_log_odds(np.array([Z, X, -Z, (0.7, 0, 0.7)]))
    assert standing > lying > inverted > leaning


@pytest.mark.parametrize(
    ("phrase", "colour"), [("red side", "red"), ("gray end", "grey"), ("blue", "blue"), ("red button", None)]
)
def test_a_colour_names_a_side(phrase, colour):
    assert colour_of(phrase) == colour


def test_a_coloured_side_is_sure_only_if_no_other_side_has_that_colour():
    points = np.random.default_rng(0).uniform(-1, 1, (6000, 3))
    points /= np.abs(points).max(axis=1, keepdims=True)
    colors = np.where(np.abs(points[:, 1:2]) == 1, (0, 40, 200), 240)
    colors[points[:, 0] == -1] = (200, 20, 20)
    red, blue, green = (
        coloured_side(one, points, colors, Shape.of(points)) for one in ("red", "blue", "green")
    )
    assert red.sure and red.vector @ -X > 0.99
    assert not blue.sure and not green.sure
