import json

import pytest
import torch
from safetensors import safe_open
from safetensors.torch import load_file, save_file

from sofar_agent.errors import InputError
from sofar_agent.perception.orientation.loading import load_orientation_model
from sofar_agent.perception.orientation.scorer.checkpoint import SHIPPED, load_scorer, save_scorer
from sofar_agent.perception.orientation.scorer.model import ScorerModel


def test_a_saved_scorer_loads_unchanged_under_any_file_name(tmp_path):
    shipped = load_scorer(SHIPPED)
    save_scorer(tmp_path / "copy.pth", shipped)
    model = load_orientation_model(tmp_path / "copy.pth")
    assert isinstance(model, ScorerModel)
    assert model.checkpoint.calibration == shipped.calibration
    assert model.checkpoint.phrases["top"] == pytest.approx(shipped.phrases["top"])
    assert torch.equal(model.checkpoint.network.read.weight.cpu(), shipped.network.read.weight)


@pytest.mark.parametrize("length", [0, 5, 200, 1_000_000])
@pytest.mark.parametrize("name", ["cut.safetensors", "cut.pth"])
def test_a_cut_off_file_is_refused(tmp_path, name, length):
    (tmp_path / name).write_bytes(SHIPPED.read_bytes()[:length])
    with pytest.raises(InputError, match="cut off"):
        load_orientation_model(tmp_path / name)


@pytest.mark.parametrize(
    ("header", "tensors", "message"),
    [
        ({"format_version": 99}, {}, "format version 99"),
        ({"config": {"width": 2048, "layers": 48}}, {}, "too few weights"),
        ({"calibration": [1]}, {}, "calibration"),
        ({"names": []}, {}, "vocabulary"),
        ({}, {"read.bias": torch.tensor([torch.nan])}, "NaN"),
        ({}, {"read.bias": torch.zeros(3)}, "damaged"),
        (None, {}, "some other model"),
    ],
)
def test_a_wrong_file_is_refused_with_its_fault(tmp_path, header, tensors, message):
    with safe_open(SHIPPED, "pt") as file:
        ((key, text),) = file.metadata().items()
    metadata = None if header is None else {key: json.dumps(json.loads(text) | header)}
    save_file(load_file(SHIPPED) | tensors, tmp_path / "wrong.safetensors", metadata)
    with pytest.raises(InputError, match=message):
        load_orientation_model(tmp_path / "wrong.safetensors")


def test_a_missing_file_is_refused(tmp_path):
    with pytest.raises(InputError, match="no checkpoint file"):
        load_orientation_model(tmp_path / "absent.safetensors")
