import numpy as np
import pytest

from sofar_agent.evals.benchmarks.orientation.accuracy import Answer, metrics
from sofar_agent.evals.datasets.corruptions import CONDITIONS, corrupt, on_table, resting_up, seen_from
from sofar_agent.spatial.poses import UP, unit


def answer(error_deg, confidence, trained=True, paraphrase_of=None):
    return Answer("mug", trained, "rotate", "top", paraphrase_of, error_deg, confidence, confidence > 0.8)


def test_an_unsure_answer_counts_as_a_guess_but_not_as_a_success():
    answers = [answer(2, 1), answer(20, 0.5), answer(170, 1, trained=False), answer(90, 0.5, trained=False)]
    found = metrics([*answers, answer(None, 1), answer(100, 0, paraphrase_of="top")])
    assert found["success"] == 0.25
    overall, groups = found["overall"], found["conditions"]["rotate"]
    assert [overall[f"within_{degrees}"] for degrees in (45, 30, 15, 5)] == [0.5, 0.5, 0.25, 0.25]
    assert (overall["right_when_sure"], overall["calibration_error"]) == (0.5, 0.25)
    assert (groups["trained"]["sure_and_wrong"], groups["unseen"]["sure_and_wrong"]) == (0, 0.5)
    assert found["absent_parts"] == {"answers": 1, "sure": 1}
    assert [found["paraphrases"][key]["within_45"] for key in ("original", "reworded")] == [0.5, 0]


@pytest.mark.parametrize("seed", range(5))
def test_a_camera_sees_the_near_side_of_a_ball(seed):
    rng = np.random.default_rng(seed)
    ball, camera = unit(rng.standard_normal((10_000, 3))), unit(rng.standard_normal(3))
    seen = seen_from(ball, camera, rng)
    assert seen[ball @ camera > 0.7].mean() > 0.95
    assert seen[ball @ camera < -0.1].mean() < 0.01


@pytest.mark.parametrize("seed", range(5))
def test_a_slab_rests_on_a_face_and_hides_its_underside(seed):
    rng = np.random.default_rng(seed)
    slab = rng.standard_normal((10_000, 3))
    slab = slab / np.abs(slab).max(axis=1, keepdims=True) * [1, 0.8, 0.3]
    assert np.abs(resting_up(slab, rng)).max() > 0.97
    assert on_table(slab, UP, 5, rng)[:, 2].min() > -0.29


@pytest.mark.parametrize("condition", CONDITIONS)
def test_a_corrupted_cloud_keeps_its_colours_and_reports_its_rotation(condition):
    points = unit(np.random.default_rng(0).standard_normal((3000, 3)))
    cloud, rotation = corrupt(np.hstack([points, points]), CONDITIONS[condition], np.random.default_rng(1))
    noise = cloud[:, :3] @ rotation - cloud[:, 3:]
    assert noise.std() == pytest.approx(0.01 if "jitter" in CONDITIONS[condition] else 0, abs=0.001)
