import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import block

from sofar_agent.spatial.lengths import (
    Spot,
    dimensions,
    distance_m,
    gap_m,
    is_between,
    own_axes,
    viewer_axes,
    words_for,
)
from sofar_agent.spatial.poses import UP, make_pose, spin
from sofar_agent.spatial.words import Viewer

VIEWER = Viewer(np.eye(3)[0])
yaws = st.floats(-np.pi, np.pi)
places = st.tuples(st.floats(-1, 1), st.floats(-1, 1))


def spot(center_xy, **shape):
    body = block(center_xy, **shape)
    return Spot(body.points, body.shape.center)


def test_distances_and_gaps_along_each_axis():
    low, high = spot((0, 0)), spot((0.3, 0.4), bottom=0.2)
    ways = ("front_back", "left_right", "vertical", "level")
    assert [distance_m(low, high, VIEWER, way) for way in ways] == pytest.approx([0.3, 0.4, 0.2, 0.5])
    assert [gap_m(low, high, VIEWER, way) for way in ways] == pytest.approx([0.25, 0.35, 0.1, 0.43], abs=1e-3)
    assert gap_m(low, spot((0, 0.3)), VIEWER, "vertical") == 0


@given(places, yaws)
@settings(max_examples=10)
def test_a_gap_is_under_the_distance_whoever_looks(place, yaw):
    one, other, turned = spot((0, 0)), spot(place), Viewer(spin(UP, yaw)[0])
    assert distance_m(one, other, turned) == pytest.approx(np.hypot(*place), abs=1e-6)
    assert gap_m(one, other, turned) == pytest.approx(gap_m(other, one, VIEWER))
    assert gap_m(one, other, turned) <= distance_m(one, other, turned) + 1e-6


@pytest.mark.parametrize(
    ("size", "length", "width"),
    [((2.0, 0.9, 0.8), 2.0, 2.0), ((0.21, 0.02, 0.015), 0.21, 0.02), ((0.16, 0.06, 0.21), 0.21, 0.16)],
    ids=["sofa", "knife", "standing box"],
)
@pytest.mark.parametrize("yaw", [0, 0.6, 2.3])
def test_width_is_the_side_that_people_mean(size, length, width, yaw):
    found = dimensions(block((0, 0), size).shape.moved(make_pose(spin(UP, yaw))))
    assert (found["length"], found["width"], found["height"]) == pytest.approx(
        (length, width, size[2]), abs=0.008
    )


def test_what_faces_the_viewer_has_its_right_on_the_viewers_left():
    assert own_axes(VIEWER.front)[0] == pytest.approx(-viewer_axes(VIEWER)[0])


def test_a_diagonal_takes_two_words():
    assert words_for(np.array([-1, 0.2, 0])) == ["left"]
    assert words_for(np.array([0.6, -1, 0.1])) == ["back", "right"]


def test_an_end_lies_on_the_outline():
    assert spot((1, 2)).end(UP).center == pytest.approx((1, 2, 0.1))


def test_between_is_along_the_way_and_near_it():
    ends = spot((0, 0)), spot((0, 0.4))
    assert [is_between(spot(xy), *ends) for xy in ((0.05, 0.1), (0.2, 0.2), (0, 0.5))] == [True, False, False]
