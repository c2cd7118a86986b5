"""Pictures out of bags: each format and encoding, the choice of topics, and what is refused."""

import struct
from dataclasses import replace

import numpy as np
import pytest
from hardware.devices import realsense
from hardware.devices.bags import FORMATS, START_S, compressed, image, info, transforms, write_bag

from sofar_agent.errors import InputError
from sofar_agent.hardware.recordings import Excerpt, read_shot
from sofar_agent.hardware.ros.camera_topics import CameraFinder, CameraTopics
from sofar_agent.hardware.ros.messages import pixels_of
from sofar_agent.hardware.ros.shots import Shot
from sofar_agent.spatial.camera import Intrinsics, depth_in_metres
from sofar_agent.spatial.poses import make_pose, spin
from sofar_agent.spatial.sensor_model import SensorModel

LENS = Intrinsics(64, 48, 60.0, 60.0, 31.5, 23.5)
COLOR = np.full((48, 64, 3), (200, 100, 20), np.uint8)
METRES = np.linspace(0.5, 1, 48 * 64, dtype=np.float32).reshape(48, 64)
MILLIMETRES = np.rint(1000 * METRES).astype(np.uint16)
ANY = Excerpt(CameraTopics())


def camera(name="/cam", frame="eye", time_s=START_S, color=COLOR):
    return [
        (f"{name}/color/image_raw", image(color, "bgr8", frame, time_s)),
        (f"{name}/color/camera_info", info(LENS, frame, time_s)),
        (f"{name}/aligned_depth_to_color/image_raw", image(MILLIMETRES, "16UC1", frame, time_s + 0.001)),
        (f"{name}/aligned_depth_to_color/camera_info", info(LENS, frame, time_s)),
    ]


UNALIGNED = [
    ("/cam/depth/image_rect_raw", image(MILLIMETRES, "16UC1", "infrared")),
    ("/cam/depth/camera_info", info(replace(LENS, fx=40.0), "infrared")),
]


def finder(messages):
    return CameraFinder({topic: values for topic, (_, values) in messages})


@pytest.mark.parametrize("name", FORMATS)
def test_each_format_is_read_as_a_whole_or_as_its_one_file(tmp_path, name):
    path = write_bag(tmp_path / name, camera())
    for source in (path, *path.glob("*.db3"), *path.glob("*.mcap")):
        shot, _ = read_shot(source, ANY)
        assert np.array_equal(shot.color, COLOR) and np.array_equal(shot.depth, MILLIMETRES)
        assert shot.camera["camera_matrix"][0] == LENS.fx


@pytest.mark.parametrize(
    "message",
    [
        image(COLOR, "rgb8", padding=5),
        image(COLOR, "bgr8"),
        compressed(COLOR, "rgb8; jpeg compressed bgr8"),
        compressed(COLOR, "png"),
    ],
)
def test_colour_comes_out_as_rgb(message):
    assert pixels_of(message[1]).astype(int) == pytest.approx(COLOR, abs=2)


@pytest.mark.parametrize(
    "message",
    [
        image(MILLIMETRES.astype(">u2"), "16UC1", padding=4),
        image(METRES, "32FC1"),
        compressed(MILLIMETRES, "16UC1; compressedDepth png", prefix=bytes(12)),
        compressed(
            np.rint(10100 / METRES - 1009).astype(np.uint16),
            "32FC1; compressedDepth png",
            prefix=struct.pack("<iff", 0, 10100, -1009),
        ),
    ],
)
def test_depth_keeps_its_lengths(message):
    assert np.abs(depth_in_metres(pixels_of(message[1])) - METRES).max() < 0.0006


def test_the_one_set_that_fits_is_found_among_a_drivers_many_topics():
    others = [
        ("/cam/color/image_raw/compressed", compressed(COLOR, "jpeg")),
        ("/cam/infra1/image_rect_raw", image(COLOR[..., 0], "mono8", "infrared")),
        ("/webcam/image_raw", image(COLOR, "rgb8", "webcam")),
    ]
    assert finder([*UNALIGNED, *others[:2], *camera()]).cameras(CameraTopics()) == [
        CameraTopics(*(camera()[index][0] for index in (0, 2, 1)))
    ]
    assert len(finder([*others, *camera()]).cameras(CameraTopics())) == 1


def test_two_cameras_are_listed_and_one_topic_chooses():
    both = finder([*camera("/left", "left"), *camera("/right", "right")])
    with pytest.raises(InputError, match=r"Several cameras .*/left/color/image_raw.*/right/.* with a flag"):
        both.only_camera(CameraTopics(), "the bag", "a flag")
    chosen = both.only_camera(CameraTopics(color="/right/color/image_raw"), "the bag", "a flag")
    assert chosen.depth.startswith("/right/") and chosen.info == "/right/color/camera_info"


@pytest.mark.parametrize(
    ("messages", "wanted", "cause"),
    [
        ([*camera()[:2], *UNALIGNED], CameraTopics(), "align depth to colour"),
        (UNALIGNED, CameraTopics(), "no colour picture.*/cam/depth/image_rect_raw"),
        (camera(), CameraTopics(color="/cam/color/image"), "Did you mean '/cam/color/image_raw'"),
        ([("/a", image(COLOR, "yuv422"))], CameraTopics(color="/a"), "yuv422"),
        ([("/a", ("", image(COLOR, "rgb8")[1] | {"height": 99}))], CameraTopics(), "too few"),
        ([("/a", ("", image(COLOR, "rgb8")[1] | {"height": 10**7}))], CameraTopics(), "million pixels"),
    ],
)
def test_topics_that_make_no_camera_are_refused_with_the_cause(messages, wanted, cause):
    with pytest.raises(InputError, match=cause):
        finder(messages).only_camera(wanted, "the bag", "a flag")


def test_a_later_picture_is_placed_by_the_transforms_of_its_time(tmp_path):
    mount = make_pose(spin((1, 0, 0), 2.0), (0, 0, 0.1))
    messages = [("/tf_static", transforms(("hand", "eye", mount)))]
    for second in range(3):
        hand = transforms(("base", "hand", make_pose(None, (second, 0, 0))), time_s=START_S + second)
        messages += [("/tf", hand), *camera(time_s=START_S + second, color=COLOR + second)]
    path = write_bag(tmp_path / "mcap", messages)
    shot, _ = read_shot(path, replace(ANY, at_s=0.5, frame="base"))
    assert shot.color[0, 0, 0] == 201
    assert shot.camera["camera_to_world"] == pytest.approx(make_pose(None, (1, 0, 0)) @ mount)
    with pytest.raises(InputError, match="Did you mean 'base'"):
        read_shot(path, replace(ANY, frame="bas"))
    with pytest.raises(InputError, match=r"It is 2\.0 s long"):
        read_shot(path, replace(ANY, at_s=9))


def test_a_bag_that_is_missing_cut_off_or_out_of_step_is_refused(tmp_path):
    whole = write_bag(tmp_path / "whole.bag", camera())
    (tmp_path / "cut.bag").write_bytes(whole.read_bytes()[:6000])
    write_bag(tmp_path / "late.bag", [*camera()[:2], *camera(time_s=START_S + 5)[2:]])
    for name in ("text.mcap", "text.db3"):
        (tmp_path / name).write_text("not a bag")
    causes = {"none.bag": "does not exist", ".": "no metadata.yaml", "late.bag": "never stamped within"}
    for name, cause in (causes | dict.fromkeys(("cut.bag", "text.mcap", "text.db3"), "reindex")).items():
        with pytest.raises(InputError, match=cause):
            read_shot(tmp_path / name, ANY)


def test_a_lens_that_bends_is_straightened_unless_the_topic_is_rectified():
    bent, color, depth = info(LENS, distortion=(0.3, 0, 0, 0, 0)), camera()[0][1], camera()[2][1]
    shots = [
        Shot.of(CameraTopics(name), color[1], depth[1], bent[1]) for name in ("/image_raw", "/image_rect")
    ]
    raw, rectified = (shot.as_frame("eye", np.eye(4), SensorModel(), None).intrinsics for shot in shots)
    assert rectified == LENS and raw.width < LENS.width


def test_a_cell_plays_a_bag_in_order_and_for_ever(make_bench):
    bench = make_bench("fr3")
    messages = [line for n in range(2) for line in camera(time_s=START_S + n, color=COLOR + n)]
    write_bag(bench.path.with_name("sqlite"), [*messages, *camera("/other", "other", START_S + 1)])
    wrist = {"mount": "wrist", "recording": "sqlite", "pose": {}, "min_range_m": 0.2}
    bench.content["cameras"] = {"wrist": wrist}
    with pytest.raises(InputError, match="Choose with its `topics`"):
        bench.open(cameras=True)
    wrist["topics"] = {"color": "/cam/color/image_raw"}
    played = bench.open(cameras=True).cameras["wrist"]
    frames = [played.capture(32) for _ in range(3)]
    assert [frame.color[0, 0, 0] for frame in frames] == [200, 201, 200]
    assert frames[0].intrinsics.fx == 30 and frames[0].sensor.min_range_m == 0.2
    assert frames[0].depth == pytest.approx(METRES[::2, ::2], abs=0.001)


def test_realsenses_own_recording_is_left_to_its_library(tmp_path):
    shot, _ = read_shot(realsense.record(tmp_path / "a.db3", COLOR, METRES, LENS), ANY)
    assert np.array_equal(shot.color, COLOR) and shot.depth[24, 32] == pytest.approx(0.75, abs=0.02)
