"""Training and using tiny random models of the real classes."""

import json
import shutil
from dataclasses import replace

import pytest
import torch
import transformers as hf
from safetensors.torch import load_file
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers

from sofar_agent import InputError
from sofar_agent.app.cli import main
from sofar_agent.evals.datasets.dialogues import open_picture, read_rows
from sofar_agent.planners.tuned.model import LocalVlm
from sofar_agent.planners.tuned.planner import load_tuned
from sofar_agent.training.vlm.config import load_recipe
from sofar_agent.training.vlm.packing import check_packing, make_pass
from sofar_agent.training.vlm.train import train

pytest.importorskip("peft")

SPECIAL = ["<s>", "<end_of_utterance>", "<image>", "<fake_token_around_image>", "<global-img>"]
TEMPLATE = (
    "<s>{% for m in messages %}{{ m.role }}:{% for p in m.content %}"
    "{{ '<image>' if p.type == 'image' else ' ' + p.text }}{% endfor %}END{{ '\n' }}{% endfor %}"
    "{{ 'assistant:' if add_generation_prompt }}"
)
SIZE = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 1, "num_attention_heads": 2}


def save_tiny(kind, rows, folder):
    core = Tokenizer(models.BPE())
    core.pre_tokenizer, core.decoder = pre_tokenizers.ByteLevel(add_prefix_space=False), decoders.ByteLevel()
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(special_tokens=SPECIAL, initial_alphabet=alphabet, show_progress=False)
    core.train_from_iterator([f" {turn}" for row in rows for turn in row.turns], trainer)
    tokenizer = hf.PreTrainedTokenizerFast(tokenizer_object=core, bos_token=SPECIAL[0], eos_token=SPECIAL[1])
    text = {"model_type": "llama", "vocab_size": len(tokenizer), "eos_token_id": 1, "initializer_range": 0.3}
    parts = {"text_config": SIZE | text, "vision_config": SIZE | {"image_size": 64, "patch_size": 16}}
    torch.manual_seed(0)
    if kind == "smolvlm":
        config = hf.Idefics3Config(**parts, image_token_id=2, scale_factor=2, pad_token_id=0)
        pictures = hf.Idefics3ImageProcessor(max_image_size={"longest_edge": 64})
        template = TEMPLATE.replace("END", SPECIAL[1])
        processor = hf.Idefics3Processor(pictures, tokenizer, image_seq_len=4, chat_template=template)
    else:  # As LLaVA-1.5's, this template ends a reply with no stop token.
        config = hf.LlavaConfig(**parts, image_token_index=2, vision_feature_layer=-1)
        pictures = hf.CLIPImageProcessor(size={"shortest_edge": 64}, crop_size=64)
        template = TEMPLATE.replace("END", "")
        processor = hf.LlavaProcessor(
            pictures, tokenizer, 16, "default", template, num_additional_image_tokens=1
        )
    hf.AutoModelForImageTextToText.from_config(config).save_pretrained(folder)
    processor.save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="module")
def rows(dialogues):
    return read_rows(dialogues)


@pytest.fixture(scope="module")
def tiny(rows, tmp_path_factory):
    return {kind: save_tiny(kind, rows, tmp_path_factory.mktemp(kind)) for kind in ("smolvlm", "llava")}


def changes(model, *more):
    return [f"model={model}", "picture_px=32", "pack=2", "batch_size=2", "learning_rate=0.01", *more]


@pytest.mark.parametrize(("kind", "ending"), [("smolvlm", SPECIAL[1]), ("llava", f"\n{SPECIAL[1]}")])
def test_only_replies_have_a_loss_and_packing_leaves_it_as_it_is(tiny, rows, kind, ending):
    vlm = LocalVlm(tiny[kind], 32, torch.device("cpu"))
    packed, singles = make_pass(vlm, rows[:2]), [make_pass(vlm, [row]) for row in rows[:2]]
    replies = "".join(f" {reply}{ending}" for row in rows[:2] for reply in row.turns[1::2])
    assert vlm.processor.decode(packed.targets) == replies
    assert packed.inputs["input_ids"].numel() < sum(one.inputs["input_ids"].numel() for one in singles) - 20
    alone = torch.cat([one.losses(vlm.model)[0] for one in singles])
    torch.testing.assert_close(packed.losses(vlm.model)[0], alone, atol=1e-4, rtol=0)
    other = make_pass(vlm, [replace(rows[0], picture=rows[2].picture)]).losses(vlm.model)[0]
    assert not torch.equal(other, singles[0].losses(vlm.model)[0])


def test_a_model_that_ignores_positions_may_not_be_packed(tiny, rows):
    vlm = LocalVlm(tiny["smolvlm"], 32, torch.device("cpu"))
    vlm.model.register_forward_pre_hook(
        lambda _, a, named: (a, named | {"position_ids": None}), with_kwargs=True
    )
    with pytest.raises(InputError, match="pack=1"):
        check_packing(vlm, rows[:2])


def test_a_resumed_run_ends_as_an_unbroken_one(tiny, rows, tmp_path):
    recipe = load_recipe("smolvlm", changes(tiny["llava"], "epochs=2"))
    train(recipe, rows, tmp_path / "whole", device="cpu")
    assert train(recipe, rows, tmp_path / "parts", device="cpu", stop_after=1).size["step"] == 1
    train(recipe, rows, tmp_path / "parts", device="cpu")
    whole, parts = (load_file(tmp_path / name / "adapter_model.safetensors") for name in ("whole", "parts"))
    torch.testing.assert_close(whole, parts)
    assert not any("vision" in name for name in whole)
    with pytest.raises(InputError, match="different data"):
        train(recipe, rows[::-1], tmp_path / "parts", device="cpu")
    (tmp_path / "parts/state.safetensors").write_bytes(b"damaged")
    with pytest.raises(InputError, match="damaged"):
        train(recipe, rows, tmp_path / "parts", device="cpu")


def test_a_tuned_model_gives_the_replies_that_it_was_taught(tiny, rows, dialogues, tmp_path, capsys):
    data, out = shutil.copytree(dialogues, tmp_path / "data"), tmp_path / "tuned"
    for name in ("dialogues.json", "held-out.json"):
        (data / name).write_text(json.dumps(json.loads((dialogues / "dialogues.json").read_text())[:2]))
    sets = [f"--set={change}" for change in changes(tiny["smolvlm"], "epochs=40")]
    assert main(["train", "vlm", "--data", str(data), "--out", str(out), "--device", "cpu", *sets]) == 0
    assert {path.suffix for path in out.iterdir()} == {".json", ".jsonl", ".safetensors"}
    capsys.readouterr()
    assert main(["eval", "goals", "--model", str(out), "--data", str(data), "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert (report["metrics"]["success"], report["metrics"]["untuned"]["success"]) == (1, 0)
    assert report["settings"]["training"]["step"] == 40
    assert load_tuned(out, "cpu")(open_picture(rows[0].picture), rows[0].turns[:1]) == rows[0].turns[1]


def test_the_papers_recipe_is_table_14():
    recipe = load_recipe("sofar-llava")
    assert (recipe.learning_rate, recipe.weight_decay, recipe.schedule) == (2e-5, 0, "cosine")
    assert (recipe.epochs, recipe.warmup_epochs, recipe.batch_size) == (2, 0.03, 128)
