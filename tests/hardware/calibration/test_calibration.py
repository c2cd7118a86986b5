import io
import json
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image
from scipy.spatial.transform import Rotation

from sofar_agent.app.cli import main
from sofar_agent.errors import InputError
from sofar_agent.evals.benchmarks.calibration import GOOD_M, GOOD_RAD, true_error
from sofar_agent.hardware.calibration.board import Board, Sighting
from sofar_agent.hardware.calibration.solve import View, solve
from sofar_agent.hardware.calibration.stored import camera_pose, save_calibration
from sofar_agent.hardware.cell_file import read_cell
from sofar_agent.sim.robots.cell import simulated_cell
from sofar_agent.spatial.camera import Frame, Intrinsics
from sofar_agent.spatial.poses import invert, make_pose, shifted, transform

pytest.importorskip("cv2")
LENS, BOARD = Intrinsics(1280, 720, 920.0, 920.0, 640.0, 360.0), Board()
CORNERS = np.array([(x, y, 0) for y in range(1, 6) for x in range(1, 8)]) * BOARD.square_m


def jolt(rng, size_m, size_rad):
    return make_pose(Rotation.from_rotvec(rng.normal(0, size_rad, 3)).as_matrix(), rng.normal(0, size_m, 3))


def survey(seed=0, *, on_wrist=True, count=20, turns=(0.35, 0.35, 0.4), noise=1.0, printed=1.0):
    """Views of a board from random sides, and the camera's true pose."""
    rng = np.random.default_rng(seed)
    camera, board, views = jolt(rng, 0.1, 2), jolt(rng, 0.2, 2), []
    for _ in range(count):
        place = rng.uniform((-0.05, -0.05, 0.3), (0.05, 0.05, 0.5))
        board_to_camera = make_pose(Rotation.from_rotvec(rng.normal(0, turns)).as_matrix(), place)
        board_to_camera = board_to_camera @ make_pose(None, -BOARD.center)
        mount = board @ invert(camera @ board_to_camera)
        tool = (mount if on_wrist else invert(mount)) @ jolt(rng, noise * 2e-4, noise * 3e-4)
        seen = make_pose(board_to_camera[:3, :3], board_to_camera[:3, 3] / printed)
        views.append(View(tool, Sighting(CORNERS, LENS.pixels(transform(seen, CORNERS)), LENS, seen)))
    return views, camera


@settings(max_examples=4)
@given(st.integers(0, 10**6), st.booleans())
def test_any_mounting_is_found_exactly_without_noise(seed, on_wrist):
    views, truth = survey(seed, on_wrist=on_wrist, count=9, noise=0)
    assert solve(views, BOARD, on_wrist=on_wrist).camera_to_mount == pytest.approx(truth, abs=1e-6)


def test_a_view_taken_after_a_knock_is_left_out_and_the_reported_error_covers_the_true_one():
    views, truth = survey()
    views[4] = replace(views[4], tcp_to_world=shifted(views[4].tcp_to_world, (0.02, 0, 0)))
    solution = solve(views, BOARD, on_wrist=True)
    miss_m, miss_rad = true_error(solution, truth)
    assert (
        solution.left_out == 1
        and miss_m < solution.error_m < GOOD_M
        and miss_rad < solution.error_rad < GOOD_RAD
    )


@pytest.mark.parametrize(
    ("conditions", "cause"),
    [
        ({"count": 5}, "8 are needed"),
        ({"turns": (0, 0, 0)}, "too alike"),
        ({"turns": (0, 0, 0.6)}, "too alike"),
        ({"turns": (0.02, 0.02, 0.02)}, "too alike"),
        ({"turns": (0.11, 0.11, 0.11), "noise": 8, "count": 10}, "too alike: they fix the camera only to"),
        ({"printed": 0.96}, r"measure 28\.8 mm"),
        ({"on_wrist": False}, "camera's `mount`"),
    ],
)
def test_views_that_cannot_settle_it_are_refused(conditions, cause):
    with pytest.raises(InputError, match=cause):
        solve(survey(**conditions)[0], BOARD, on_wrist=True)


def test_a_board_is_found_where_it_was_drawn_and_a_sliver_of_one_is_not():
    def frame(grey):
        lens = Intrinsics(*grey.shape[::-1], 600.0, 600.0, 279.5, 219.5)
        return Frame("eye", np.dstack([grey] * 3), np.ones(grey.shape), lens, np.eye(4))

    picture = np.pad(BOARD.pattern(60), 40, constant_values=255)
    centre = transform(BOARD.find(frame(picture)).board_to_camera, BOARD.center)
    assert centre == pytest.approx((0, 0, 0.3), abs=2e-4)
    picture[230:] = 255
    assert BOARD.find(frame(picture)) is None


def test_the_board_is_written_on_an_a4_page_at_true_size(tmp_path, monkeypatch):
    pages, save = [], Image.Image.save
    monkeypatch.setattr(Image.Image, "save", lambda page, *a, **k: pages.append(page) or save(page, *a, **k))
    assert main(["calibrate", "--board", str(tmp_path / "board.png")]) == 2
    assert main(["calibrate", "--board", str(tmp_path / "board.pdf")]) == 0
    assert b"/MediaBox [ 0 0 841.8" in (tmp_path / "board.pdf").read_bytes()
    # At two pixels to the millimetre, this lens is half a metre from the page.
    color = np.asarray(pages[0].convert("RGB").reduce(5))
    lens = Intrinsics(594, 420, 1000.0, 1000.0, 296.5, 209.5)
    seen = BOARD.find(Frame("eye", color, np.ones((420, 594)), lens, np.eye(4)))
    assert transform(seen.board_to_camera, BOARD.center) == pytest.approx((0, 0, 0.5), abs=5e-4)


def test_a_simulated_wrist_camera_is_calibrated_through_noise_and_then_used(tmp_path, capsys):
    (path := tmp_path / "cell.yaml").write_text(
        "{arm: ur5, effector: suction, cameras: {eye: {mount: wrist}}}"
    )
    assert main(["calibrate", str(path), "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert report["true_error_m"] < GOOD_M and report["true_error_rad"] < GOOD_RAD
    assert report["board_z_m"] == pytest.approx(0.001, abs=0.002)
    mount = simulated_cell(read_cell(path), []).cameras["eye"].camera_to_tcp
    assert mount[:3, 3].tolist() == report["pose"]["position"]


def test_a_calibration_is_refused_once_what_it_rests_on_has_changed(tmp_path):
    views, truth = survey(noise=0, count=9)
    (path := tmp_path / "cell.yaml").write_text("{arm: panda, cameras: {eye: {mount: wrist}}}")
    with pytest.raises(InputError, match="sofar calibrate"):
        camera_pose(read_cell(path), "eye")
    save_calibration(read_cell(path), "eye", solve(views, BOARD, on_wrist=True))
    assert camera_pose(read_cell(path), "eye") == pytest.approx(truth, abs=1e-6)
    assert [file.name for file in tmp_path.glob("*.json")] == ["cell.eye.sim.json"]
    path.write_text("{arm: panda, effector: suction, cameras: {eye: {mount: wrist}}}")
    with pytest.raises(InputError, match="before the effector changed"):
        camera_pose(read_cell(path), "eye")


@pytest.mark.parametrize(("flags", "typed", "status"), [([], "\n\ndone\n", 2), (["--auto"], "y\n", 1)])
def test_a_real_arm_is_not_moved_unless_that_is_approved(
    make_bench, monkeypatch, capsys, flags, typed, status
):
    from hardware.devices.realsense import record

    bench, grey = make_bench("panda"), np.pad(BOARD.pattern(60), 40, constant_values=255)
    lens = Intrinsics(560, 440, 600.0, 600.0, 279.5, 219.5)
    record(bench.path.with_name("a.db3"), np.dstack([grey] * 3), np.ones(grey.shape), lens)
    bench.content["cameras"] = {"wrist": {"mount": "wrist", "recording": "a.db3"}}
    monkeypatch.setattr("sys.stdin", io.StringIO(typed))
    assert main(["calibrate", str(bench.write()), *flags]) == status
    said = capsys.readouterr()
    assert "View 1: 35 corners" in said.out and ("not approved" if flags else "8 are needed") in said.err
    assert bench.plant.commands == [] and not list(bench.path.parent.glob("*.json"))
