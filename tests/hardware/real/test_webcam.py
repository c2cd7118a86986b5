"""The webcam's driver and the calibration of its lens. OpenCV itself reads a video file in its place."""

import io
import json

import numpy as np
import pytest
from commands import sofar

from sofar_agent.errors import InputError, TrackingError
from sofar_agent.hardware.calibration.board import SQUARES, Board
from sofar_agent.hardware.calibration.lens import solve_lens
from sofar_agent.hardware.real import webcam
from sofar_agent.perception.photo.distortion import Distortion
from sofar_agent.spatial.camera import Intrinsics
from sofar_agent.spatial.poses import make_pose, shifted, spin, transform

cv2 = pytest.importorskip("cv2")

LENS, BARREL = Intrinsics(640, 480, 520, 520, 322, 236), Distortion("plumb_bob", (-0.2, 0.05))
SQUARE_PX = 60


def board_poses(tilt_rad=0.5):
    for turn in np.linspace(0, 2 * np.pi, 12, endpoint=False):
        place = (0.14 * np.cos(turn), 0.1 * np.sin(turn), 0.48)
        yield make_pose(spin((np.cos(3 * turn), np.sin(3 * turn), 0), tilt_rad), place) @ shifted(
            np.eye(4), -Board().center
        )


def pictures_of_the_board(poses):
    """Through the lens, in red ink."""
    bent = LENS.rays(*np.meshgrid(np.arange(LENS.width), np.arange(LENS.height)))[..., :2]
    rays = np.dstack([BARREL.undistort(bent), np.ones(bent.shape[:2])])
    for pose in poses:
        on_board = rays @ np.linalg.inv(pose[:3, [0, 1, 3]]).T
        at = (on_board[..., :2] / on_board[..., 2:] * SQUARE_PX / Board().square_m - 0.5).astype(np.float32)
        grey = cv2.remap(Board().pattern(SQUARE_PX), at, None, cv2.INTER_LINEAR, borderValue=255)
        yield np.dstack([np.maximum(grey, 120), grey, grey])


@pytest.fixture
def filmed(bench, monkeypatch, tmp_path):
    """Give the bench a webcam that shows some pictures in turn, after the one that it is opened with."""
    monkeypatch.setattr(webcam, "WARM_UP_FRAMES", 0)
    monkeypatch.setattr(webcam, "STALE_FRAMES", 0)

    def filmed(pictures, **keys):
        path = str(tmp_path / "webcam.avi")
        video = cv2.VideoWriter(path, cv2.VideoWriter.fourcc(*"MJPG"), 30, (640, 480))
        for picture in [pictures[0], *pictures]:
            video.write(np.ascontiguousarray(picture[..., ::-1]))
        video.release()
        camera = {"mount": "fixed", "device": path, "size": [640, 480], "pose": {"position": [0, 0, 1]}}
        bench.content["cameras"] = {"front": camera | keys}
        return bench.write()

    return filmed


@pytest.fixture
def bench(make_bench):
    return make_bench("ur")


def test_a_calibrated_lens_gives_straight_pictures_until_the_camera_is_lost(bench, filmed, monkeypatch):
    poses = list(board_poses())
    path = filmed(list(pictures_of_the_board(poses)))
    with pytest.raises(InputError, match="--camera front --lens"):
        bench.open(True)
    monkeypatch.setattr("sys.stdin", io.StringIO("\ndone\n" + "\n" * (len(poses) - 1)))
    assert sofar(f"calibrate {path} --lens")["intrinsics"]["fx"] == pytest.approx(LENS.fx, rel=0.01)
    camera = bench.open(True).cameras["front"]
    frame = camera.capture()
    assert not camera.sensor.has_depth and not frame.depth.any()
    assert frame.color[..., 0].mean() > frame.color[..., 2].mean() + 5
    assert Board().find(frame).board_to_camera[:3, 3] == pytest.approx(poses[0][:3, 3], abs=0.005)
    with pytest.raises(TrackingError, match="Lost the camera 'front'"):
        for _ in poses:
            camera.capture(160)


@pytest.mark.parametrize(
    ("keys", "cause"), [({"size": [320, 240]}, "gives 640×480"), ({"device": "unplugged"}, "no webcam at")]
)
def test_a_webcam_that_is_not_as_described_is_named(bench, filmed, keys, cause):
    path = filmed([np.zeros((480, 640, 3), np.uint8)], lens="lens.json", **keys)
    width, height = keys.get("size", (640, 480))
    path.with_name("lens.json").write_text(
        json.dumps({"fx": 500, "fy": 500, "cx": width / 2, "cy": height / 2})
    )
    with pytest.raises(InputError, match=cause):
        bench.open(True)


def test_views_that_all_face_the_board_settle_no_lens():
    corners = np.array([(x, y, 0) for x in range(1, SQUARES[0]) for y in range(1, SQUARES[1])]) * 0.03
    rng = np.random.default_rng(0)
    pixels = (LENS.pixels(transform(pose, corners)) for pose in board_poses(tilt_rad=0))
    with pytest.raises(InputError, match="Tilt the board"):
        solve_lens([(corners, one + rng.normal(0, 0.2, one.shape)) for one in pixels], (640, 480))
