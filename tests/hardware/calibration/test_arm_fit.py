"""Calibrating a fixed camera with no board."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from commands import sofar

from sofar_agent.errors import InputError
from sofar_agent.evals.benchmarks.calibration import boardless_rehearsal, error_text, true_error
from sofar_agent.hardware.calibration import arm_fit
from sofar_agent.hardware.calibration.stored import camera_pose, rough_pose
from sofar_agent.hardware.cell_file import read_cell, shipped_cells

GOOD_M, GOOD_RAD = 0.004, np.radians(0.5)
CELLS = {
    "panda": "arm: panda",
    "ur5": "{arm: ur5, effector: robotiq-2f85}",
    "so101": "arm: so101",
}


def toured(path, seed=0):
    calibrator, truth = boardless_rehearsal(read_cell(path), "front", seed=seed, note=lambda line: None)
    calibrator.tour()
    return calibrator, truth


@cache
def short_tour():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("sofar_agent.control.boardless.TOUR_VIEWS", 6)
        return toured(shipped_cells()["own-arm"])


@pytest.fixture
def rehearsed(monkeypatch):
    monkeypatch.setattr(arm_fit, "ROUNDS", ((0.08, 80), (0.03, 80), (0.012, 200)))
    monkeypatch.setattr(arm_fit, "MAX_POINTS", 1000)
    return short_tour()


@pytest.mark.episodes
def test_a_pose_that_is_3_cm_and_3_degrees_off_is_put_right(rehearsed):
    calibrator, truth = rehearsed
    miss_m, miss_rad = true_error(calibrator.solve(), truth)
    assert miss_m < GOOD_M and miss_rad < GOOD_RAD


@pytest.mark.episodes
def test_joints_whose_zeros_are_wrong_are_refused(rehearsed):
    calibrator, _ = rehearsed
    views = [replace(view, joints=view.joints + 0.15) for view in calibrator.views]
    with pytest.raises(InputError, match="calibrate with the board"):
        replace(calibrator, views=views).solve()


def test_it_needs_a_fixed_camera_with_a_rough_pose(tmp_path):
    (path := tmp_path / "cell.yaml").write_text("arm: panda")
    assert "for a fixed camera" in sofar(f"calibrate {path} --camera wrist --no-board", exits=2)["message"]
    with pytest.raises(InputError, match="needs a rough `pose`"):
        rough_pose(read_cell(path), "front")


@pytest.mark.episodes
def test_the_command_saves_a_pose_that_the_cell_then_uses(tmp_path):
    (path := tmp_path / "cell.yaml").write_text("arm: panda")
    fields = sofar(f"calibrate {path} --camera front --no-board")
    assert camera_pose(read_cell(path), "front")[:3, 3] == pytest.approx((1.22, 0, 0.68), abs=GOOD_M)
    assert fields["reprojection_px"] is None


@pytest.mark.episodes
@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("arm", CELLS)
def test_accuracy(tmp_path, arm, seed):
    (path := tmp_path / "cell.yaml").write_text(CELLS[arm])
    calibrator, truth = toured(path, seed)
    miss_m, miss_rad = true_error(calibrator.solve(), truth)
    print(arm, error_text(miss_m, miss_rad))
    assert miss_m < GOOD_M and miss_rad < GOOD_RAD
