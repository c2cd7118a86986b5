"""Lens models agree with OpenCV's, and a corrected picture has the scene's true geometry."""

from dataclasses import asdict

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from photo_support import COLOURS, DESK, EYE, LENS, shoot

from sofar_agent.errors import InputError
from sofar_agent.perception.photo import reading
from sofar_agent.perception.photo.distortion import Distortion
from sofar_agent.perception.photo.planes import point_map
from sofar_agent.perception.photo.reading import read_photo
from sofar_agent.spatial.poses import transform

POINTS = np.vstack([[0, 0], np.random.default_rng(0).uniform(-0.55, 0.55, (200, 2))])


def lenses(model, *limits):
    return st.tuples(*(st.floats(-limit, limit) for limit in limits)).map(lambda k: Distortion(model, k))


LENSES = (
    lenses("plumb_bob", 0.25, 0.05, 0.005, 0.005, 0.02)
    | lenses("plumb_bob", 0.15, 0.03, 0.005, 0.005, 0.01, 0.1, 0.02, 0.01, *[0.003] * 4)
    | lenses("equidistant", 0.1, 0.03, 0.01, 0.005)
)
BARREL, PINCUSHION = (
    Distortion("plumb_bob", (-0.3, 0.1, 0.002, -0.001)),
    Distortion("plumb_bob", (0.2, 0, 0, 0)),
)


def camera_with(lens):
    return asdict(LENS) | {"distortion_model": lens.model, "distortion_coefficients": lens.coefficients}


@given(lens=LENSES)
def test_points_are_bent_as_opencv_bends_them(lens):
    cv2 = pytest.importorskip("cv2")
    project = cv2.fisheye.projectPoints if lens.model == "equidistant" else cv2.projectPoints
    rays = np.c_[POINTS, np.ones(len(POINTS))][None]
    expected = project(rays, np.zeros(3), np.zeros(3), np.eye(3), np.array(lens.coefficients))[0]
    np.testing.assert_allclose(lens.distort(POINTS), expected.reshape(-1, 2), atol=1e-9)


@given(LENSES)
def test_undistorting_undoes_distorting(lens):
    np.testing.assert_allclose(lens.undistort(lens.distort(POINTS)), POINTS, atol=1e-5)


@pytest.mark.parametrize("lens", [BARREL, PINCUSHION, Distortion("equidistant", (0, 0, 0, 0))])
def test_a_corrected_table_is_flat_and_no_depth_hangs_beside_it(lens):
    photo = read_photo(*shoot(DESK, distortion=lens), camera_with(lens))
    heights = transform(EYE, point_map(photo.depth, photo.intrinsics)[photo.depth > 0])[:, 2]
    on_table = np.all(photo.color == COLOURS["table"], axis=-1)[photo.depth > 0]
    assert np.quantile(np.abs(heights[on_table] - 0.7), 0.9) < 0.0002
    assert not np.any((heights > 0.02) & (heights < 0.64))
    assert lens.model in photo.notes[0] and "left out" not in photo.notes[0]


@pytest.mark.parametrize("working_px", [1280, 200])
@pytest.mark.parametrize("lens", [BARREL, PINCUSHION])
def test_masks_and_boxes_come_back_in_the_files_pixels(lens, working_px, monkeypatch):
    monkeypatch.setattr(reading, "WORKING_PX", working_px)
    color, expected = np.zeros((240, 320, 3), np.uint8), np.zeros((240, 320), bool)
    color[10:60, 250:320] = 255
    expected[10:60, 250:320] = True
    photo = read_photo(color, camera=camera_with(lens))
    mask = photo.color[..., 0] > 127
    assert max(mask.shape) <= working_px
    assert photo.file_box(mask) == pytest.approx([250, 10, 320, 60], abs=2)
    assert (photo.file_mask(mask) ^ expected).sum() < 0.06 * expected.sum()


def test_what_lies_beyond_a_models_fold_is_left_out_with_a_note():
    photo = read_photo(*shoot(DESK), camera_with(Distortion("plumb_bob", (0, 0, 0, 0, -2))))
    kept = photo.file_mask(photo.depth > 0)
    assert "left out" in photo.notes[0]
    assert kept[120, 160] and not kept[-1, 0]


@given(st.lists(st.floats(-1e4, 1e4), min_size=8, max_size=8))
def test_any_coefficients_give_a_picture_or_a_cause(values):
    camera = {"fx": 40, "fy": 40, "cx": 24, "cy": 20, "D": values}
    try:
        photo = read_photo(np.zeros((40, 48, 3), np.uint8), camera=camera)
    except InputError as error:
        assert "distortion coefficients" in str(error)
    else:
        assert photo.color.shape == (photo.intrinsics.height, photo.intrinsics.width, 3)
