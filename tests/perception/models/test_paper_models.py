"""The paper's models through their real classes, with tiny random weights."""

from functools import partial

import numpy as np
import pytest
import torch
import transformers as hf
from photo_support import DESK, EYE, LENS, ColourSam, save, shoot
from PIL import Image
from tokenizers import Tokenizer, models, pre_tokenizers

from sofar_agent.agent import assembly
from sofar_agent.agent.library import perceive
from sofar_agent.errors import InputError
from sofar_agent.perception.models.sam import Sam
from sofar_agent.perception.naming.boxes import BoxDetector, Found
from sofar_agent.perception.naming.detection import Proposal
from sofar_agent.perception.naming.dino import DinoDetector
from sofar_agent.perception.naming.florence import TASK, FlorenceDetector
from sofar_agent.perception.photo.monocular import estimate_depth
from sofar_agent.perception.photo.reading import read_photo
from sofar_agent.spatial.camera import Frame

COLOR, DEPTH = shoot(DESK)
WORDS = ["Locate", "can", "box", "in", "the", "image", "."]


def tokenizer(special, **roles):
    core = Tokenizer(models.WordLevel({word: n for n, word in enumerate([*special, *WORDS])}, special[3]))
    core.pre_tokenizer = pre_tokenizers.Whitespace()
    core.add_tokens(special)
    return hf.PreTrainedTokenizerFast(tokenizer_object=core, **roles)


def count_calls(module):
    calls = []
    module.register_forward_hook(lambda *_: calls.append(1))
    return calls


def test_florence_encodes_once_and_answers_as_the_library_would(tmp_path, monkeypatch):
    torch.manual_seed(0)
    places = [f"<loc_{n}>" for n in (100, 250, 500, 750)]
    roles = {"bos_token": "<s>", "pad_token": "<pad>", "eos_token": "</s>"}
    words = tokenizer(
        [*roles.values(), "<unk>", "<image>", *places],
        extra_special_tokens={"image_token": "<image>"},
        **roles,
    )
    layers = {
        f"{end}_{key}": n
        for end in ("encoder", "decoder")
        for key, n in (("layers", 1), ("ffn_dim", 16), ("attention_heads", 2))
    }
    vision = {
        "depths": [1] * 4,
        "embed_dim": [8] * 4,
        "num_heads": [1] * 4,
        "num_groups": [1] * 4,
        "projection_dim": 16,
    }
    text = {"model_type": "bart", "vocab_size": len(words), "d_model": 16, **layers}
    config = hf.Florence2Config(text_config=text, vision_config=vision, image_token_id=4)
    hf.Florence2ForConditionalGeneration(config).save_pretrained(tmp_path)
    pictures = hf.CLIPImageProcessor(
        size={"height": 64, "width": 64}, do_center_crop=False, image_seq_length=5
    )
    hf.Florence2Processor(pictures, words).save_pretrained(tmp_path)
    monkeypatch.setattr("sofar_agent.perception.naming.florence.MAX_TOKENS", 3)
    detector = FlorenceDetector(str(tmp_path), "cpu")
    (model, processor), read = detector._loaded, []
    model.get_encoder().register_forward_hook(lambda _, __, output: read.append(output.last_hidden_state[:1]))
    model.generate(**processor(Image.fromarray(COLOR), f"{TASK}can", return_tensors="pt"), max_new_tokens=1)
    encodings = count_calls(model.model.vision_tower)
    detector.locate(COLOR, "can")
    torch.testing.assert_close(read[1], read[0])
    reply = words.convert_tokens_to_ids(["</s>", "<s>", "box", *places, "</s>"])
    monkeypatch.setattr(model, "generate", lambda **_: torch.tensor([reply]))
    (found,) = detector.locate(COLOR, "box")
    assert (found.box.tolist(), len(encodings)) == (pytest.approx([32, 60, 160, 180], abs=0.5), 1)


def test_grounding_dino_encodes_once_and_answers_as_the_library_would(tmp_path):
    torch.manual_seed(0)
    words = tokenizer(["[PAD]", "[CLS]", "[SEP]", "[UNK]"], pad_token="[PAD]")
    swin = hf.SwinConfig(embed_dim=8, depths=[1] * 3, num_heads=[1] * 3, window_size=2, out_indices=[1, 2, 3])
    bert = hf.BertConfig(
        vocab_size=len(words),
        hidden_size=16,
        num_hidden_layers=1,
        num_attention_heads=1,
        intermediate_size=16,
    )
    sizes = {"encoder_layers": 1, "decoder_layers": 2, "encoder_ffn_dim": 32, "decoder_ffn_dim": 32}
    config = hf.GroundingDinoConfig(
        backbone_config=swin, text_config=bert, d_model=64, num_queries=6, **sizes
    )
    hf.GroundingDinoForObjectDetection(config).save_pretrained(tmp_path)
    pictures = hf.GroundingDinoImageProcessor(size={"shortest_edge": 48, "longest_edge": 64})
    hf.GroundingDinoProcessor(pictures, words).save_pretrained(tmp_path)
    detector = DinoDetector(str(tmp_path), "cpu")
    model, processor = detector._loaded
    with torch.no_grad():
        output = model(**processor(Image.fromarray(COLOR), "box.", return_tensors="pt"))
    (expected,) = processor.image_processor.post_process_object_detection(output, 0.25, [COLOR.shape[:2]])
    encodings = count_calls(model.model.backbone.conv_encoder.model)
    detector.locate(COLOR, "can")
    boxes = sorted(found.box.tolist() for found in detector.locate(COLOR, "Box"))
    assert boxes and len(encodings) == 1
    np.testing.assert_allclose(
        boxes, sorted(expected["boxes"].numpy().clip(0, [320, 240] * 2).tolist()), atol=0.01
    )
    with pytest.raises(InputError, match=r"grounding-dino model.*SOFAR_FLORENCE_MODEL"):
        FlorenceDetector(str(tmp_path)).locate(COLOR, "can")


def test_monocular_depth_must_be_metric(tmp_path):
    backbone = hf.Dinov2Config(
        hidden_size=8,
        num_hidden_layers=4,
        num_attention_heads=1,
        image_size=28,
        out_indices=[1, 2, 3, 4],
        reshape_hidden_states=False,
    )
    sizes = {
        "reassemble_hidden_size": 8,
        "neck_hidden_sizes": [4] * 4,
        "fusion_hidden_size": 4,
        "head_hidden_size": 4,
    }
    for kind in ("metric", "relative"):
        config = hf.DepthAnythingConfig(
            backbone_config=backbone, depth_estimation_type=kind, max_depth=4, **sizes
        )
        hf.DepthAnythingForDepthEstimation(config).save_pretrained(tmp_path / kind)
        hf.DPTImageProcessor(size={"height": 56, "width": 56}).save_pretrained(tmp_path / kind)
    image = save(tmp_path)[0]
    estimated = read_photo(image, estimate=partial(estimate_depth, str(tmp_path / "metric"), "cpu"))
    np.testing.assert_allclose(estimated.depth, np.full((240, 320), 2), atol=0.1)
    assert "rough" in estimated.notes[0] and "28 mm" in estimated.notes[1]
    with pytest.raises(InputError, match="relative depth"):
        estimate_depth(str(tmp_path / "relative"), "cpu", COLOR)


def test_an_original_sam_checkpoint_is_loaded_as_plain_weights(tmp_path, monkeypatch):
    library = pytest.importorskip("segment_anything")
    tiny = partial(library.build_sam.__globals__["_build_sam"], 16, 2, 1, [1])
    monkeypatch.setitem(library.sam_model_registry, "tiny", tiny)
    monkeypatch.setattr("sofar_agent.perception.models.sam.VARIANT_BY_WIDTH", {16: "tiny"})
    torch.save(tiny().state_dict(), tmp_path / "sam.pth")
    sam = Sam(str(tmp_path / "sam.pth"), "cpu")
    embedding = sam.encode(Image.fromarray(COLOR), 224)
    for prompts in ([[50, 50], [9, 90]], [[10, 10, 90, 90], [0, 0, 50, 50]]):
        logits, quality = sam.decode(embedding, np.array(prompts))
        assert (logits.shape, quality.shape) == ((2, 3, 56, 56), (2, 3))
        assert not np.allclose(logits[0], logits[1])
    torch.save({"code": tmp_path}, tmp_path / "other.pth")
    with pytest.raises(InputError, match="plain weights"):
        Sam(str(tmp_path / "other.pth"), "cpu")


class BlueBoxes(BoxDetector):
    def _encode(self, picture):
        return np.argwhere(np.asarray(picture)[..., 2] == 220)[:, ::-1] / picture.size

    def _ground(self, encoded, phrase):
        return [Found(np.append(encoded.min(axis=0), encoded.max(axis=0)), 0.9)] if phrase == "box" else []


def test_a_box_detector_serves_a_robots_scene_and_a_photo(tmp_path, monkeypatch):
    frame, rng = Frame("front", COLOR, DEPTH, LENS, EYE), np.random.default_rng(0)
    proposals = [
        Proposal(n, (), rng.uniform(low, high, (500, 3)), frame) for n, (_, low, high) in enumerate(DESK[2:])
    ]
    np.testing.assert_allclose(BlueBoxes().score(["box"], proposals, None), [[0, 0, 0, 0.9]], atol=0.01)
    monkeypatch.setattr(assembly, "sam_loader", lambda _: ColourSam)
    monkeypatch.setattr("photo_support.BlueBoxes", BlueBoxes, raising=False)
    scene = perceive(*save(tmp_path), find=["box", "can"], detector="photo_support:BlueBoxes")
    assert (scene.objects[0].center, scene.missing) == (pytest.approx((0.12, 0.1, 0.725), abs=0.012), ["can"])
