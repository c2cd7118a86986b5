"""The real library plays recordings that its software camera made."""

import numpy as np
import pytest
from hardware.devices.realsense import record

from sofar_agent.errors import InputError, TrackingError
from sofar_agent.hardware.real.link import Link, Timeouts
from sofar_agent.hardware.real.realsense import RealSense
from sofar_agent.spatial.camera import Intrinsics

LENS = Intrinsics(320, 240, 200.0, 200.0, 158.0, 121.0)


@pytest.fixture
def play():
    pytest.importorskip("pyrealsense2", exc_type=ImportError)
    made = []

    def play(source):
        made.append(
            RealSense(
                "eye", Link("the camera", Timeouts(30)), source, (640, 480, 15), lambda _: np.eye(4), None
            )
        )
        return made[-1]

    yield play
    for camera in made:
        camera.close()


def patch_at(column, row):
    """A red square at 1 m before a black wall at 2 m."""
    color, depth = np.zeros((240, 320, 3), np.uint8), np.full((240, 320), 2.0)
    (
        color[row - 5 : row + 6, column - 5 : column + 6, 0],
        depth[row - 5 : row + 6, column - 5 : column + 6],
    ) = 255, 1
    return color, depth


def middle(mask):
    return np.argwhere(mask).mean(axis=0)[::-1]


def test_depth_is_in_metres_and_aligned_to_colour_in_rgb_for_ever(play, tmp_path):
    camera = play(record(tmp_path / "a.db3", *patch_at(100, 80), LENS, baseline_m=0.05, bgr=True))
    frame = [camera.capture() for _ in range(6)][-1]
    assert frame.intrinsics == LENS and frame.color[80, 100].tolist() == [255, 0, 0]
    assert middle(frame.depth == 1) == pytest.approx((110, 80), abs=1)
    small = camera.capture(160)
    assert small.depth.shape == (120, 160)
    assert small.intrinsics.rays(*middle(small.color[..., 0] > 0)) == pytest.approx(
        LENS.rays(np.array(100), np.array(80)), abs=0.001
    )


def test_a_lens_that_bends_is_straightened(play, tmp_path):
    # The ray (0.6, 0.3) belongs at (278, 181), and this lens shows it 4.5% further out.
    frame = play(
        record(tmp_path / "a.db3", *patch_at(283, 184), LENS, coefficients=(0.1, 0, 0, 0, 0))
    ).capture()
    assert middle(frame.color[..., 0] > 127) == pytest.approx((278, 181), abs=0.7)


def test_a_camera_that_falls_silent_is_lost(play, tmp_path):
    camera = play(record(tmp_path / "a.db3", *patch_at(100, 80), LENS))
    camera._pipeline.stop()
    with pytest.raises(TrackingError, match="Lost the camera"):
        camera.capture()


def test_a_missing_or_broken_recording_is_refused(play, tmp_path):
    with pytest.raises(InputError, match="does not exist"):
        play(tmp_path / "a.db3")
    (tmp_path / "a.db3").write_text("not a recording")
    with pytest.raises(InputError, match="Record colour and depth"):
        play(tmp_path / "a.db3")
