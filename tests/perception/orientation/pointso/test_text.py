import sys

import pytest
import torch

from sofar_agent.errors import InputError
from sofar_agent.perception.orientation.pointso import text


def test_a_missing_open_clip_names_the_extra(tiny, monkeypatch):
    monkeypatch.setitem(sys.modules, "open_clip", None)
    with pytest.raises(InputError, match=r"\[paper\]"):
        text.TextTower(tiny.text)


def test_the_pretrained_tower_encodes_as_the_clip_it_came_from(tiny, monkeypatch):
    open_clip = pytest.importorskip("open_clip")
    vision = {"layers": 1, "width": 64, "patch_size": 8, "image_size": 8}
    clip = open_clip.CLIP(16, vision, {"width": 16, "heads": 2, "layers": 1}, quick_gelu=True).eval()
    monkeypatch.setattr(open_clip, "create_model", lambda *args, **kwargs: clip)
    monkeypatch.setattr(text, "TextConfig", lambda: tiny.text)
    phrases = ["top", "the side that pours", "x " * 149]

    expected = clip.encode_text(open_clip.tokenize(phrases))
    torch.testing.assert_close(text.pretrained_text_tower().encode(phrases), expected, atol=1e-5, rtol=0)


def test_a_failed_download_says_what_to_do(monkeypatch):
    def offline(*args, **kwargs):
        raise RuntimeError("no route")

    monkeypatch.setattr(pytest.importorskip("open_clip"), "create_model", offline)
    with pytest.raises(InputError, match="start from a PointSO checkpoint"):
        text.pretrained_text_tower()
