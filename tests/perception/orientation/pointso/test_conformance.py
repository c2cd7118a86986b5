import json
import zlib
from pathlib import Path

import numpy as np
import pytest
import torch

from sofar_agent.perception.orientation.pointso.config import PointSOConfig
from sofar_agent.perception.orientation.pointso.model import PointSO
from sofar_agent.perception.orientation.pointso.patches import farthest_points, normalise

CASE = Path(__file__).resolve().parents[5] / "shared/data/pointso"
pytestmark = pytest.mark.skipif(not CASE.is_dir(), reason="needs the conformance case")


def case_weights():
    weights = {}
    for key, spec in json.loads((CASE / "tensors.json").read_text()).items():
        noise = np.random.RandomState(zlib.crc32(key.encode())).standard_normal(spec["shape"])
        weights[key] = torch.from_numpy(np.asarray(spec["mean"] + spec["std"] * noise).astype(spec["dtype"]))
    return weights


def test_patch_centres_are_the_authors():
    expected = json.loads((CASE / "expected.json").read_text())["patch_centre_indices"]
    assert farthest_points(normalise(np.load(CASE / "points.npy"))[:, :3], 512).tolist() == expected


def test_a_file_in_the_released_layout_gives_the_authors_outputs(tmp_path):
    pytest.importorskip("open_clip")
    path = tmp_path / "small.pth"
    optimizer = torch.optim.AdamW([torch.zeros(1, requires_grad=True)]).state_dict()
    weights = {f"module.{key}": value for key, value in case_weights().items()}
    extras = {"optimizer": optimizer, "epoch": 300, "metrics": {"acc": torch.tensor(80.0)}}
    torch.save({"base_model": weights, **extras}, path)
    model = PointSO.load(path, device="cpu", raw=True)
    path.unlink()
    expected = json.loads((CASE / "expected.json").read_text())
    phrases, outputs = list(expected["output"]), np.array(list(expected["output"].values()))
    points, colors = np.hsplit(np.load(CASE / "points.npy"), 2)

    assert model.network.config == PointSOConfig.named("small")
    text = [expected["text_feature_first_4"][phrase] for phrase in phrases]
    np.testing.assert_allclose(model.tower.encode(phrases)[:, :4], text, atol=1e-3)
    np.testing.assert_allclose(model.raw_outputs(points, phrases, colors=colors), outputs, atol=1e-3)
    (direction,) = model.predict(points, phrases[:1], colors=colors)
    np.testing.assert_allclose(direction.vector, outputs[0] / np.linalg.norm(outputs[0]), atol=1e-3)
