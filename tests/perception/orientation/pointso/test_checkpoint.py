from dataclasses import replace
from pathlib import Path

import huggingface_hub
import numpy as np
import pytest
import torch

from sofar_agent.errors import InputError
from sofar_agent.perception.orientation.pointso.checkpoint import (
    checkpoint_path,
    load_checkpoint,
    save_checkpoint,
)
from sofar_agent.perception.orientation.pointso.config import FUSIONS
from sofar_agent.perception.orientation.pointso.model import PointSO
from sofar_agent.perception.orientation.pointso.network import PointSONetwork


@pytest.fixture
def saved(tmp_path, network, tower):
    save_checkpoint(tmp_path / "tiny.pth", network, tower)
    return tmp_path / "tiny.pth"


@pytest.fixture(autouse=True)
def hub_calls(monkeypatch):
    """A hub that holds nothing, and records what it is asked for."""
    calls = []

    def download(repo, filename):
        calls.append((repo, filename))
        raise OSError("offline")

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    monkeypatch.setattr(huggingface_hub, "try_to_load_from_cache", lambda *args: None)
    return calls


@pytest.mark.parametrize("fusion", FUSIONS)
def test_a_saved_model_answers_the_same_when_loaded(tmp_path, tiny, tower, points, fusion):
    model = PointSO(PointSONetwork(replace(tiny, fusion=fusion)), tower, device="cpu")
    save_checkpoint(tmp_path / "new/model.pth", model.network, tower)
    loaded = PointSO.load(tmp_path / "new/model.pth", device="cpu")

    assert loaded.network.config == model.network.config
    np.testing.assert_array_equal(*(m.predict(points, ["top"])[0].vector for m in (model, loaded)))


@pytest.mark.parametrize("share", [0, 0.001, 0.5, 0.9999])
def test_a_cut_off_file_is_refused(saved, share):
    saved.write_bytes(saved.read_bytes()[: int(share * saved.stat().st_size)])
    with pytest.raises(InputError, match="cut off"):
        load_checkpoint(saved)


def test_code_in_a_file_is_not_run(tmp_path):
    class Touches:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    torch.save({"base_model": Touches()}, tmp_path / "code.pth")
    with pytest.raises(InputError, match="Python objects"):
        load_checkpoint(tmp_path / "code.pth")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda c: c.pop("base_model"), "no `base_model`"),
        (lambda c: c.pop("format_version"), "cls_token"),
        (lambda c: c.update(format_version=2), "Upgrade"),
        (lambda c: c.update(config=7), "Not a PointSO config"),
        (lambda c: c["config"].update(width=4096), "has shape"),
        (lambda c: c["config"]["text"].update(depth=64), "lacks a text tower"),
        (lambda c: c["base_model"].pop("text_encoder.ln_final.bias"), "ln_final.bias` is missing"),
        (lambda c: c["base_model"].update(extra=torch.zeros(1)), "`extra` is not one"),
        (lambda c: c["base_model"]["norm.bias"].fill_(torch.nan), "NaN"),
    ],
)
def test_a_wrong_file_is_refused_with_its_fault(saved, spoil, message):
    content = torch.load(saved, weights_only=True)
    spoil(content)
    torch.save(content, saved)
    with pytest.raises(InputError, match=message):
        load_checkpoint(saved)


@pytest.mark.parametrize(("name", "file"), [("a/b", "small.pth"), ("a/b/base.pth", "base.pth")])
def test_a_hub_name_is_downloaded_unless_cached(hub_calls, monkeypatch, name, file):
    with pytest.raises(InputError, match="Could not download"):
        checkpoint_path(name)
    monkeypatch.setattr(huggingface_hub, "try_to_load_from_cache", lambda repo, file: f"/cache/{file}")
    assert checkpoint_path(name) == Path("/cache", file)
    assert hub_calls == [("a/b", file)]


@pytest.mark.parametrize("name", ["", "x.pth", "weights/x.pth", "runs/one/x.pth", "runs", "/no/such/x.pth"])
def test_a_mistyped_path_is_not_sent_to_the_hub(tmp_path, monkeypatch, hub_calls, name):
    (tmp_path / "runs").mkdir()
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match="no checkpoint file"):
        load_checkpoint(name)
    assert not hub_calls
