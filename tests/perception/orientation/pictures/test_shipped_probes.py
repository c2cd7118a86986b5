"""The shipped probes on the real pretrained models, with objects that they were not fitted to."""

import numpy as np
import pytest

import sofar_agent as sofar
from sofar_agent.errors import InputError
from sofar_agent.evals.datasets.corruptions import random_rotation
from sofar_agent.evals.datasets.labelled import FIRST_EVALUATION_SEED, Generated
from sofar_agent.perception.models.dino import Dino
from sofar_agent.perception.orientation.pictures.probes import SHIPPED, load_probes, save_probes


def test_a_cans_label_and_top_are_told_by_its_print_and_not_without_it():
    can = Generated(1, FIRST_EVALUATION_SEED, ["can"], by_texture=True)[0]
    turn = random_rotation(np.random.default_rng(0))
    points, colors = can.cloud[:, :3] @ turn.T, can.cloud[:, 3:]
    found = sofar.orient(points, ["top", "the labels", "handle"], name="can", colors=colors)
    assert found["top"].sure and not found["top"].equivalents and found["top"].vector @ turn[:, 2] > 0.99
    assert found["the labels"].sure and found["the labels"].vector @ turn[:, 0] > np.cos(np.radians(25))
    assert not found["handle"].sure

    for plain in ({}, {"colors": colors, "read_print": False}):
        found = sofar.orient(points, ["top", "label"], name="can", **plain)
        assert len(found["top"].options) == 2 and not found["label"].sure


def test_the_probes_file_is_small_and_survives_saving(tmp_path):
    probes = load_probes()
    save_probes(tmp_path / "copy", probes)
    copy = load_probes(tmp_path / "copy")
    assert SHIPPED.stat().st_size < 5 * 2**20
    assert copy.labels == probes.labels and np.array_equal(copy.places, probes.places)
    (tmp_path / "cut").write_bytes(SHIPPED.read_bytes()[:5000])
    with pytest.raises(InputError, match="cannot be read"):
        load_probes(tmp_path / "cut")


def test_the_patch_model_computes_what_transformers_does(tmp_path, monkeypatch):
    import torch
    from transformers import Dinov2Config, Dinov2Model

    from sofar_agent.perception.models import dino

    torch.manual_seed(0)
    theirs = Dinov2Model(
        Dinov2Config(hidden_size=16, num_attention_heads=2, image_size=70, patch_size=14)
    ).eval()
    theirs.save_pretrained(tmp_path)
    monkeypatch.setattr(dino, "fast_dtype", lambda device: torch.float32)
    picture = np.random.default_rng(0).integers(0, 255, (56, 56, 3), np.uint8)
    pixels = torch.tensor((picture - dino.MEAN) / dino.SPREAD).permute(2, 0, 1)[None].float()
    with torch.no_grad():
        expected = theirs(pixels).last_hidden_state[0, 1:]
    ours = Dino(str(tmp_path), "cpu").features([picture], [np.arange(16)])[0, :, 16:]
    assert ours == pytest.approx(expected.numpy(), abs=1e-3)
