import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from sofar_agent.spatial.filters import local_max, local_min, opened

SIDES = st.integers(1, 24)


@given(SIDES, SIDES, st.integers(0, 6))
def test_the_least_and_greatest_values_are_scipys(height, width, reach_px):
    image = np.random.default_rng(height).random((height, width))
    assert np.array_equal(local_min(image, reach_px), ndimage.minimum_filter(image, 2 * reach_px + 1))
    assert np.array_equal(local_max(image, reach_px), ndimage.maximum_filter(image, 2 * reach_px + 1))


@given(SIDES, SIDES, st.integers(1, 6))
def test_an_opening_is_scipys_for_odd_and_even_squares(height, width, side_px):
    mask = np.random.default_rng(width).random((height, width)) < 0.9
    assert np.array_equal(opened(mask, side_px), ndimage.binary_opening(mask, np.ones((side_px, side_px))))
