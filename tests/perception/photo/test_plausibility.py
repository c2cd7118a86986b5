"""A depth unit or a pose convention that makes the scene absurd is named, and a right one passes."""

from dataclasses import asdict

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from photo_support import DESK, EYE, FLOOR, LENS, WALL, shoot
from scipy.spatial.transform import Rotation
from support import SHARED

from sofar_agent.errors import InputError
from sofar_agent.perception.photo.reading import read_photo
from sofar_agent.spatial.poses import invert, look_at, make_pose, shifted

COLOR, DEPTH = shoot(DESK)
OPENGL = np.diag([1.0, -1, -1, 1])
Z_TO_Y_UP = make_pose(Rotation.from_euler("x", -90, degrees=True).as_matrix())
LINK_TO_OPTICAL = make_pose(np.array([[0.0, -1, 0], [0, 0, -1], [1, 0, 0]]))
MISTAKES = [
    (EYE @ OPENGL, "ceiling.*OpenGL", "camera_to_world", {"camera_axes": "opengl"}),
    (EYE @ LINK_TO_OPTICAL, "ros_body", "camera_to_world", {"camera_axes": "ros_body"}),
    (Z_TO_Y_UP @ EYE, "world_up: y", "camera_to_world", {"world_up": "y"}),
    (invert(EYE), "inverted", "world_to_camera", {}),
    (
        invert(Z_TO_Y_UP @ EYE @ OPENGL),
        "inverted.*OpenGL.*y up",
        "world_to_camera",
        {"camera_axes": "opengl", "world_up": "y"},
    ),
]


def read(depth=DEPTH, **keys):
    return read_photo(COLOR, depth, asdict(LENS) | keys)


def tenths_of_a_millimetre(metres):
    return np.rint(metres * 10000).astype(np.uint16)


@pytest.mark.parametrize(("pose", "cause", "key", "mend"), MISTAKES)
def test_another_convention_is_named_and_the_suggested_keys_mend_it(pose, cause, key, mend):
    with pytest.raises(InputError, match=cause):
        read(camera_to_world=pose)
    photo = read(**{key: pose}, **mend)
    np.testing.assert_allclose(photo.camera_to_world, EYE, atol=1e-9)
    assert photo.notes == ()


@pytest.mark.parametrize(
    ("pose", "cause"), [(make_pose(EYE[:3, :3], 1000 * EYE[:3, 3]), "millimetres"), (np.eye(4), "identity")]
)
def test_an_absurd_pose_is_refused_unless_the_file_names_its_axes(pose, cause):
    with pytest.raises(InputError, match=cause):
        read(camera_to_world=pose)
    assert cause in read(camera_to_world=pose, camera_axes="opencv").notes[0]


def test_an_inverted_pose_that_leaves_the_table_level_is_told_by_the_tables_height():
    eye = look_at((0, 0.6, 1.3), (0, 0, 0.7))
    photo = read(shoot(DESK, eye)[1], camera_to_world=invert(shifted(eye, np.array([0, 0, -0.7]))))
    assert "inverted" in photo.notes[0]


def test_without_depth_an_opengl_pose_earns_a_note():
    assert "OpenGL" in read(None, camera_to_world=EYE @ OPENGL).notes[0]


def test_an_open3d_pose_with_y_up_is_left_out():
    matrix = [LENS.fx, 0, 0, 0, LENS.fy, 0, LENS.cx, LENS.cy, 1]
    camera = {"intrinsic": {"intrinsic_matrix": matrix}, "extrinsic": invert(Z_TO_Y_UP @ EYE).T.ravel()}
    photo = read_photo(COLOR, DEPTH, camera)
    assert photo.camera_to_world is None and "world_up: y" in photo.notes[0]


@settings(max_examples=20)
@given(st.floats(0, 360), st.floats(20, 89), st.floats(0, 360))
def test_a_true_pose_over_a_table_raises_no_doubt_however_the_camera_is_turned(bearing, elevation, roll):
    back = Rotation.from_euler("yz", (-elevation, bearing), degrees=True).apply((0.7, 0, 0))
    eye = look_at(back + np.array([0, 0, 0.7]), (0, 0, 0.7))
    eye = eye @ make_pose(Rotation.from_euler("z", roll, degrees=True).as_matrix())
    assert read(shoot(DESK, eye)[1], camera_to_world=eye).notes == ()


@pytest.mark.parametrize("target_z", [0.8, 1.2, 1.4])
def test_a_true_pose_before_a_near_wall_raises_no_doubt(target_z):
    eye = look_at((-0.6, 0, 1.2), (-1.5, 0, target_z))
    assert read(shoot([FLOOR, WALL], eye)[1], camera_to_world=eye).notes == ()


def test_tenths_of_a_millimetre_are_named_and_read_once_they_are_stated():
    tenths = tenths_of_a_millimetre(DEPTH)
    with pytest.raises(InputError, match=r"6\.0 m above.*0\.1 mm.*D405"):
        read(tenths)
    assert "D405" in read(tenths, depth_unit_m=0.001).notes[0]
    photo = read(tenths, depth_unit_m=0.0001)
    np.testing.assert_allclose(photo.depth, DEPTH, atol=1e-4)
    assert photo.notes == ()


def test_a_close_camera_in_tenths_of_a_millimetre_is_told_by_its_pose():
    eye = look_at((0.25, 0, 0.85), (0.2, 0, 0.7))
    tenths = tenths_of_a_millimetre(shoot(DESK[:2], eye)[1])
    assert "D405" in read(tenths, camera_to_world=shifted(eye, np.array([0, 0, -0.7]))).notes[0]


def test_millimetres_that_are_stated_to_be_tenths_earn_a_note():
    assert "cm of the camera" in read(tenths_of_a_millimetre(DEPTH / 12), depth_unit_m=0.0001).notes[0]


@pytest.mark.skipif(not (SHARED / "data/frames").is_dir(), reason="needs the shared frames")
def test_no_real_frame_raises_a_doubt():
    cameras = [*SHARED.glob("data/frames/*/camera.json"), *SHARED.glob("data/rgbd/*/camera.json")]
    notes = [
        read_photo(next(path.parent.glob("color.*")), next(path.parent.glob("depth.*")), path).notes
        for path in cameras
    ]
    assert set(notes) == {()}
