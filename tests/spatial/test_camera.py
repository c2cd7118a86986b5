import numpy as np
import pytest

from sofar_agent.errors import InputError
from sofar_agent.spatial.camera import Frame, Intrinsics
from sofar_agent.spatial.poses import look_at
from sofar_agent.spatial.words import Viewer

LENS = Intrinsics.from_field_of_view(64, 48, 1.0)
ABOVE = look_at((0, 0, 0.8), (0, 0, 0))


def frame(depth):
    return Frame("top", np.zeros((48, 64, 3), np.uint8), depth, LENS, ABOVE)


def test_millimetres_and_metres_give_one_scene():
    assert frame(np.full((48, 64), 800, np.uint16)).depth == pytest.approx(
        frame(np.full((48, 64), 0.8)).depth
    )


@pytest.mark.parametrize("depth", [np.full((48, 64), 800.0), np.full((48, 64), 1, np.uint16)])
def test_an_absurd_range_is_refused_with_a_hint_about_units(depth):
    with pytest.raises(InputError, match="units"):
        frame(depth)


def test_a_frame_tells_surface_from_empty_and_hidden_space():
    points, seen = (
        np.array([[0, 0, 0.0], [0, 0, 0.1], [0, 0, -0.1], [5, 0, 0.0]]),
        frame(np.full((48, 64), 0.8)),
    )
    assert seen.sees(points).tolist() == [True, False, False, False]
    assert seen.sees_through(points).tolist() == [False, True, False, False]


@pytest.mark.parametrize("height", [0.0, 0.7, 5.0])
def test_the_viewers_axes_are_level_however_steeply_it_looks(height):
    viewer = Viewer.from_camera(look_at((1, 0, height), (0, 0, 0)))
    assert viewer.axis("front") == pytest.approx([1, 0, 0])
    assert viewer.axis("right") == pytest.approx([0, 1, 0])


def test_unprojected_pixels_project_back_to_themselves():
    seen, rows, columns = frame(np.full((48, 64), 0.8)), np.array([0, 47, 20]), np.array([63, 5, 20])
    assert seen.unproject(rows, columns)[:, 2] == pytest.approx(0, abs=1e-6)
    pixels, depths = seen.project(seen.unproject(rows, columns, np.array([0.3, 0.5, 2.0])))
    assert pixels == pytest.approx(np.column_stack([columns, rows]), abs=1e-6)
    assert depths == pytest.approx([0.3, 0.5, 2.0])
