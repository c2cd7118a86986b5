import numpy as np
import pytest

from sofar_agent.agent.settings import load_settings
from sofar_agent.perception.orientation.pictures.probes import load_probes
from sofar_agent.training.pictures.build import build_probes
from sofar_agent.training.pictures.calibration import fit_cue_weights
from sofar_agent.training.pictures.fitting import ridge
from sofar_agent.training.pictures.objects import DESIGNS, PACKAGES, pictured_object


@pytest.mark.parametrize("family", [*DESIGNS, *PACKAGES])
def test_each_pictured_family_gives_a_coloured_cloud_with_a_top(family):
    item = pictured_object(family, 0)
    assert len(item.cloud) > 10_000 and np.isfinite(item.cloud).all()
    assert item.cloud[:, 3:].min() >= 0 and item.cloud[:, 3:].max() <= 255
    assert item.directions["top"].tolist() == [[0, 0, 1]]


def test_a_ridge_regression_finds_weights_and_bias():
    features = np.random.default_rng(0).normal(2, 1, (400, 3))
    assert ridge(features, features @ (1, -2, 0) + 5, 1e-6)[:, 0] == pytest.approx((1, -2, 0, 5), abs=1e-2)


def test_only_a_cue_that_is_right_gets_weight():
    cues = np.random.default_rng(0).standard_normal((300, 6, 4))
    cues[:, 0, 1] += 2
    cues[:, 0, 2] -= 2
    noise, right, wrong, _ = fit_cue_weights(cues)
    assert right > 1.5 and wrong == 0 and noise < 0.3


@pytest.mark.episodes
def test_a_small_build_gives_probes_that_load(tmp_path):
    done = []
    probes = load_probes(
        build_probes(tmp_path, load_settings(), 0.03, 1, lambda *counts: done.append(counts))
    )
    assert len(probes.families) > 30 and max(probes.cue_weights) > 0
    assert done[-1][0] == done[-1][1]
