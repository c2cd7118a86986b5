"""Camera files as OpenCV, ROS and Open3D write them."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from photo_support import EYE, LENS

from sofar_agent.errors import InputError
from sofar_agent.perception.photo.camera_file import read_camera
from sofar_agent.perception.photo.distortion import Distortion
from sofar_agent.spatial.camera import Intrinsics

K = [300, 0, 159.5, 0, 300, 119.5, 0, 0, 1]
D = [-0.2, 0.05, 0.001, 0, 0]
OPENCV_YAML = """%YAML:1.0
calibration_time: "Thu 10:00"
cameraMatrix: !!opencv-matrix
   rows: 3
   cols: 3
   dt: d
   data: [ 3.0e+02, 0., 159.5, 0.,
       300., 119.5, 0., 0., 1. ]
dist_coeffs: !!opencv-matrix
   data: [ -2.0e-01, 5.0e-02, 1.0e-03, 0., 0. ]
"""
OPENCV_XML = """<?xml version="1.0"?>
<opencv_storage><image_width>320</image_width><!-- flags --><fisheye_model>0</fisheye_model>
<Camera_Matrix type_id="opencv-matrix"><rows>3</rows><data>
  300. 0. 159.5 0. 300. 119.5 0. 0. 1.</data></Camera_Matrix>
<Distortion_Coefficients><data>-0.2 0.05 1e-3 0. 0.</data></Distortion_Coefficients></opencv_storage>"""
ROS_ECHO = f"header:\n  seq: 4\nheight: 240\nwidth: 320\ndistortion_model: plumb_bob\nd: {D}\nk: {K}\n---\n"
OPEN3D = {"width": 320, "height": 240, "intrinsic_matrix": np.reshape(K, (3, 3)).T.ravel().tolist()}


def read(folder, name, text):
    (folder / name).write_bytes(text.encode())
    return read_camera(folder / name, 320, 240)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("c.yml", OPENCV_YAML),
        ("c.yml", "\ufeff" + OPENCV_YAML.replace("1.0\n", "1.0\n---\n", 1).replace("\n", "\r\n")),
        ("c.xml", OPENCV_XML),
        ("c.txt", 3 * ROS_ECHO + "header:\n  se"),
        ("c.json", json.dumps({"mtx": np.reshape(K, (3, 3)).tolist(), "dist": [D]})),
    ],
    ids=["yaml", "windows", "xml", "echo", "tutorial"],
)
def test_every_form_gives_the_same_lens(tmp_path, name, text):
    camera = read(tmp_path, name, text)
    assert (camera.intrinsics, camera.distortion) == (LENS, Distortion("plumb_bob", tuple(D)))


@given(
    suffix=st.sampled_from(["yaml", "xml", "json"]),
    focal=st.floats(100, 2000),
    values=st.tuples(*[st.floats(-0.5, 0.5)] * 4),
)
def test_what_opencv_writes_is_read_back(tmp_path_factory, suffix, focal, values):
    cv2, path = pytest.importorskip("cv2"), tmp_path_factory.getbasetemp() / f"opencv.{suffix}"
    storage = cv2.FileStorage(str(path), cv2.FILE_STORAGE_WRITE)
    storage.write("fisheye_model", 1)
    storage.writeComment("flags: +fix_skew")
    storage.write("camera_matrix", np.array([[focal, 0, 160], [0, focal, 120], [0, 0, 1]]))
    storage.write("distortion_coefficients", np.array([values]))
    storage.release()
    camera = read_camera(path, 320, 240)
    assert camera.intrinsics == Intrinsics(320, 240, focal, focal, 160, 120)
    assert camera.distortion == Distortion("equidistant", values)


def test_open3d_writes_its_matrices_by_columns_and_its_pose_inverted():
    extrinsic = np.linalg.inv(EYE).T.ravel().tolist()
    camera = read_camera({"intrinsic": OPEN3D, "extrinsic": extrinsic}, 320, 240)
    assert camera.intrinsics == LENS
    np.testing.assert_allclose(camera.pose.camera_to_world, EYE, atol=1e-9)
    assert read_camera({"intrinsic": OPEN3D, "extrinsic": np.eye(4).ravel()}, 320, 240).pose is None


@pytest.mark.parametrize("scale", [10000, 0.0001])
def test_a_depth_scale_is_read_either_way_up(scale):
    assert read_camera(OPEN3D | {"depth_scale": scale}, 320, 240).depth_unit_m == pytest.approx(0.0001)


def test_a_rectified_picture_takes_the_projection_matrix_and_no_distortion():
    keys = {"K": K, "D": D, "P": [280, 0, 158, 0, 0, 281, 121, 0, 0, 0, 1, 0], "rectified": True}
    camera = read_camera(keys, 320, 240)
    assert (camera.intrinsics, camera.distortion) == (Intrinsics(320, 240, 280, 281, 158, 121), None)


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"D": D[:3]}, "3 distortion coefficients"),
        ({"D": [0.1, 0.02, -0.08, 0.03]}, "may be a fisheye's"),
        ({"D": [0.1] * 5, "distortion_model": "equidistant"}, "k1 to k4"),
        ({"D": [0.1] * 14}, "tilted sensor"),
        ({"D": D, "distortion_model": "omni"}, "distortion model"),
        ({"D": D, "dist": D}, "both `D` and `dist`"),
        ({"k1": 0.1}, "distortion_coefficients"),
        ({"K": [0] * 9}, "Calibrate the camera"),
        ({"K": [K] * 9}, "more than 16"),
        ({"depth_scale": 0.1}, "depth_unit_m"),
        ({"camera_to_world": EYE, "world_to_camera": EYE}, "Keep one"),
        ({"camera_to_world": np.diag([1, 1, -1, 1])}, "right-handed"),
        ({"class_name": "PinholeCameraTrajectory"}, "trajectory"),
    ],
)
def test_unusable_keys_name_their_fault(keys, cause):
    with pytest.raises(InputError, match=cause):
        read_camera({"K": K} | keys, 320, 240)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (OPENCV_XML[:200], "XML.*line"),
        ("\n", "is empty"),
        ("<robot/>", "not OpenCV's"),
        ('<!DOCTYPE a [<!ENTITY b "c">]><opencv_storage/>', "DOCTYPE"),
        ("<opencv_storage>" + "<a>" * 5000 + "</a>" * 5000 + "</opencv_storage>", "no intrinsics"),
        ("%YAML:1.0\nK: " + "[" * 20 + "]" * 20, "nests deeper than 16"),
        ("%YAML:1.0\nM1: 1\nM2: 2", r"no intrinsics among its keys \(M1, M2\)"),
        ("#" * 2**20 + "\n", "1 MB"),
    ],
    ids=lambda value: value[:16],
)
def test_an_unusable_file_names_its_fault(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, "camera.yml", text)


@given(st.sampled_from([OPENCV_YAML, OPENCV_XML, ROS_ECHO]), st.integers(0, 330), st.text(max_size=3))
def test_a_damaged_file_is_read_or_refused_by_name(tmp_path_factory, text, place, typed):
    try:
        camera = read(tmp_path_factory.getbasetemp(), "damaged.yml", text[:place] + typed + text[place + 2 :])
    except InputError as error:
        assert "damaged.yml" in str(error)
    else:
        assert camera.intrinsics.fx > 0


VALUES = st.recursive(
    st.none() | st.floats() | st.integers() | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=5) | st.dictionaries(st.sampled_from(["data", 1]), inner),
    max_leaves=12,
)


@given(st.dictionaries(st.sampled_from(["K", "D", "P", "intrinsic", "world_to_camera", "width", 3]), VALUES))
def test_any_dictionary_is_read_or_refused_by_name(keys):
    try:
        camera = read_camera({"K": K} | keys, 320, 240)
    except InputError as error:
        assert "`camera`" in str(error)
    else:
        assert camera.intrinsics == LENS
