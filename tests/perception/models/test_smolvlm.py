"""SmolVLM's wrapper, on a tiny model with random weights."""

from types import SimpleNamespace

import numpy as np
import pytest
from transformers import Idefics3Config, Idefics3ForConditionalGeneration

from sofar_agent.perception.models import smolvlm
from sofar_agent.perception.naming.detection import Proposal
from sofar_agent.perception.naming.smolvlm_detector import SmolVLMDetector

SIZES = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}


@pytest.fixture
def detector(tmp_path, monkeypatch):
    config = Idefics3Config(
        vision_config={**SIZES, "image_size": 512, "patch_size": 16},
        text_config={**SIZES, "model_type": "llama", "vocab_size": 128, "num_key_value_heads": 2},
        scale_factor=4,
        image_token_id=1,
        pad_token_id=0,
    )
    Idefics3ForConditionalGeneration(config).save_pretrained(tmp_path)
    letters = SimpleNamespace(encode=lambda text, **_: list(text.encode()), pad_token_id=0)
    monkeypatch.setattr(smolvlm.AutoTokenizer, "from_pretrained", lambda folder: letters)
    return SmolVLMDetector(str(tmp_path), "cpu")


def test_it_names_a_picture_and_encodes_it_once(detector):
    picture = np.random.default_rng(0).integers(0, 255, (40, 40, 3), np.uint8)
    chances = detector.score(["mug", "soup can"], [Proposal(1, (picture,), np.zeros((1, 3)))], None)
    assert chances.shape == (2, 1) and np.all((chances > 0) & (chances < 1))
    assert detector._model.encode(picture, 64) is detector._model.encode(picture.copy(), 64)
