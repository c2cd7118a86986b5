import os
import shutil

import numpy as np
import pytest
from cachetools import LRUCache

from sofar_agent.agent import builtins
from sofar_agent.agent.settings import load_settings
from sofar_agent.errors import InputError
from sofar_agent.perception.models.sharing import KEPT_MODELS, computed_once, loaded_once
from sofar_agent.perception.naming.detection import Proposal
from sofar_agent.perception.orientation.loading import load_orientation_model
from sofar_agent.perception.orientation.scorer.checkpoint import SHIPPED, load_scorer


def test_a_second_detector_loads_no_weights_and_encodes_nothing_again(tmp_path, monkeypatch):
    work = []

    class Counting:
        bias = 0.0

        def __init__(self, source, device):
            work.append("load")

        def texts(self, inputs):
            work.append("encode")
            return np.ones((len(inputs), 2))

        pictures = texts

    monkeypatch.setattr("sofar_agent.perception.models.siglip.Siglip", Counting)
    (tmp_path / "config.json").touch()
    settings = load_settings(naming_model=str(tmp_path))
    proposal = Proposal(1, (np.zeros((8, 8, 3), np.uint8),), np.zeros((1, 3)))
    builtins.siglip(settings).score(["zebra"], [proposal], None)
    assert work.count("load") == 1
    work.clear()
    builtins.siglip(settings).score(["zebra"], [proposal], None)
    assert not work


def test_the_orientation_model_is_shared_until_its_file_changes(tmp_path):
    path = shutil.copy(SHIPPED, tmp_path / "model.safetensors")
    model = load_orientation_model(path)
    assert load_orientation_model(str(path), device=str(model.device)) is model
    assert load_orientation_model(path, raw=True) is not model
    assert load_scorer(path).network is not model.checkpoint.network, "Training needs its own copy."
    os.utime(path, (0, 0))
    assert load_orientation_model(path) is not model


def test_a_folder_is_loaded_again_when_a_file_in_it_changes(tmp_path):
    load = loaded_once(lambda source, device: object())
    (tmp_path / "model.safetensors").write_text("old")
    first = load(str(tmp_path), "cpu")
    assert load(str(tmp_path), "cpu") is first
    (tmp_path / "model.safetensors").write_text("newer")
    assert load(str(tmp_path), "cpu") is not first


def test_only_a_few_models_are_kept_and_a_bad_device_is_refused():
    load = loaded_once(lambda source, device: object())
    first, *_ = [load(f"owner/model-{number}", "cpu") for number in range(KEPT_MODELS + 1)]
    assert load("owner/model-0", "cpu") is not first
    with pytest.raises(InputError, match="Unknown device"):
        load("owner/model-0", "abacus")


def test_a_batch_larger_than_its_cache_is_answered_whole():
    cache = LRUCache(2)
    assert computed_once(cache, "abca", lambda texts: map(str.upper, texts)) == list("ABCA")
    assert len(cache) == 2
