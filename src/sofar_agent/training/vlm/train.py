"""Tuning a VLM's language model with LoRA, on a CPU, a GPU or several machines."""

import hashlib
import json
import math
import tempfile
from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors import safe_open
from safetensors.torch import save_file

from sofar_agent.errors import InputError
from sofar_agent.evals.datasets.dialogues import Row
from sofar_agent.evals.draws import shuffled
from sofar_agent.files import write_whole
from sofar_agent.planners.tuned.folder import ADAPTER_FILES, CARD_FILE, Card
from sofar_agent.planners.tuned.model import LocalVlm, require_extra
from sofar_agent.training.trainer import Outcome, Progress, Trainer, Validation
from sofar_agent.training.vlm.config import Recipe
from sofar_agent.training.vlm.packing import check_packing, make_pass, packs

MAX_VALIDATION_SHARE = 0.2
FORMAT_VERSION = "1"
MOMENTS = ("step", "exp_avg", "exp_avg_sq")


@dataclass(frozen=True)
class Record(Validation):
    tokens: int
    """All that the model has been trained on so far, pictures included."""
    held_out_loss: float | None
    held_out_right: float | None
    """The share of the kept-back dialogues whose replies it would give word for word."""

    def __str__(self) -> str:
        tested = (
            "" if self.held_out_right is None else f", {self.held_out_right:.0%} of kept-back dialogues right"
        )
        return f"loss {self.loss:.3f}{tested}"


def train(
    recipe: Recipe,
    rows: Sequence[Row],
    out: Path,
    *,
    device: str = "auto",
    stop_after: int | None = None,
    progress: Progress | None = None,
) -> Outcome | None:
    """Start or resume the run in `out`. Only the first of several processes gets the outcome."""
    require_extra()
    state = _Trainer.STATE_FILE
    if (out / ADAPTER_FILES[1]).exists() and not (out / state).exists():
        raise InputError(f"{out} holds an adapter, and no {state} to go on from. Choose another --out.")
    return _Trainer(recipe, rows, out, device).run(progress, stop_after)


class _Trainer(Trainer):
    STATE_FILE = "state.safetensors"
    EXPORTED_FILES = (CARD_FILE, *ADAPTER_FILES)
    MAX_GRADIENT_NORM = 1.0
    FREE_ON_RESUME = ("save_every", "kept_pictures")

    def __init__(self, recipe: Recipe, rows: Sequence[Row], out: Path, device: str) -> None:
        super().__init__(recipe, out, device, "pack")
        self._recipe = recipe
        self._rows, self._kept_back = _split(rows, recipe)
        self._packs = lru_cache(maxsize=1)(self._shuffle)
        self._passes = recipe.batch_size // recipe.pack
        local = Path(recipe.model).expanduser()
        self._base = str(local.resolve()) if local.is_dir() else recipe.model
        with self.accelerator.main_process_first():
            self._vlm = LocalVlm(self._base, recipe.picture_px, self.accelerator.device, recipe.kept_pictures)
        if len(largest := max(self._packs(0), key=len)) > 1:
            check_packing(self._vlm, largest[:2])
        self._per_epoch = len(self._packs(0))
        torch.manual_seed(recipe.seed)
        self._adapted = _with_lora(self._vlm.model, recipe)
        self._weights = {name: w for name, w in self._adapted.named_parameters() if w.requires_grad}
        optimizer = torch.optim.AdamW(
            self._weights.values(), recipe.learning_rate, weight_decay=recipe.weight_decay
        )
        digest = hashlib.sha256(json.dumps([(row.picture.name, row.turns) for row in rows]).encode())
        self.prepare(self._adapted, optimizer, self._per_epoch / self._passes, digest.hexdigest())
        self._tokens = self.history[-1].tokens if self.history else 0

    def _shuffle(self, epoch: int) -> list[list[Row]]:
        return packs(self._rows, self._recipe.pack, np.random.default_rng([self._recipe.seed, epoch]))

    def batches(self, steps: range) -> Iterable[list[list[Row]]]:
        for step in steps:
            numbers = range(step * self._passes, (step + 1) * self._passes)
            mine = numbers[self.accelerator.process_index :: self.accelerator.num_processes]
            yield [self._packs(number // self._per_epoch)[number % self._per_epoch] for number in mine]

    def backward(self, batch: list[list[Row]]) -> float:
        totals = torch.zeros(2, device=self.accelerator.device)
        for number, rows in enumerate(batch, 1):
            one = make_pass(self._vlm, rows)
            with nullcontext() if number == len(batch) else self.accelerator.no_sync(self.network):
                loss = one.losses(self.network)[0].mean()
                self.accelerator.backward(loss / len(batch))
            totals[0] += loss.detach() / self._passes
            totals[1] += one.inputs["input_ids"].numel()
        mean, tokens = self.accelerator.reduce(totals, "sum").tolist()
        self._tokens += round(tokens)
        return mean

    @torch.no_grad()
    def validate(self, seconds: float, loss: float | None) -> Record:
        groups = packs(self._kept_back, self._recipe.pack, np.random.default_rng(0))
        results = [make_pass(self._vlm, group).losses(self._adapted) for group in groups]
        if not results:
            return Record(self.step, seconds, loss, self._tokens, None, None)
        losses, right = (torch.cat(column).float() for column in zip(*results, strict=True))
        return Record(self.step, seconds, loss, self._tokens, float(losses.mean()), float(right.mean()))

    def size(self) -> dict[str, Any]:
        return {
            "dialogues": len(self._rows),
            "pictures": len({row.picture for row in self._rows}),
            "step": self.step,
            "steps": self.steps,
            "tokens": self._tokens,
            "trained_weights": sum(weight.numel() for weight in self._weights.values()),
            "seconds": round(self.history[-1].seconds),
            "processes": self.accelerator.num_processes,
        }

    def save_state(self, path: Path, history: list[dict[str, Any]]) -> None:
        """Store the adapter, AdamW's moments and the history in one safetensors file."""
        tensors = {name: weight.detach() for name, weight in self._weights.items()}
        for name, weight in self._weights.items():
            tensors |= {f"{name}/{key}": self.optimizer.state[weight][key] for key in MOMENTS}
        about = {"identity": json.dumps(self.identity), "history": json.dumps(history)}
        save_file(tensors, path, about | {"format_version": FORMAT_VERSION})

    def load_state(self, path: Path) -> None:
        with safe_open(path, "pt") as stored:
            about = stored.metadata()
            if about["format_version"] != FORMAT_VERSION:
                raise InputError(f"{path} is from another version of SoFar. Choose another --out.")
            self.check_identity(json.loads(about["identity"]))
            moments = {}
            for number, (name, weight) in enumerate(self._weights.items()):
                weight.data.copy_(stored.get_tensor(name))
                moments[number] = {key: stored.get_tensor(f"{name}/{key}").clone() for key in MOMENTS}
        self.optimizer.load_state_dict(self.optimizer.state_dict() | {"state": moments})
        self.history = [Record(**row) for row in json.loads(about["history"])]

    def export(self, *, final: bool) -> Path:
        with tempfile.TemporaryDirectory(dir=self.folder) as draft:
            self._adapted.save_pretrained(draft, save_embedding_layers=False)
            for name in ADAPTER_FILES:
                (Path(draft) / name).replace(self.folder / name)
        card = Card(base=self._base, picture_px=self._recipe.picture_px, training=self.size())
        write_whole(self.folder / CARD_FILE, card.model_dump_json(indent=1))
        return self.folder


def _with_lora(model: Any, recipe: Recipe) -> Any:
    """Add adapters to every linear layer of the language model. The vision tower stays as it is."""
    from peft import LoraConfig, get_peft_model

    language = set(model.get_decoder().modules()) - {model.get_output_embeddings()}
    if (tower := model.get_encoder(modality="image")) is not model:
        language -= set(tower.modules())
    names = [name for name, m in model.named_modules() if m in language and isinstance(m, torch.nn.Linear)]
    # It stays in evaluation mode: without dropout, a resumed run is the same as an unbroken one.
    config = LoraConfig(r=recipe.rank, lora_alpha=recipe.alpha, target_modules=names)
    return get_peft_model(model, config).eval()


def _split(rows: Sequence[Row], recipe: Recipe) -> tuple[list[Row], list[Row]]:
    pictures = list(dict.fromkeys(row.picture for row in rows))
    wanted = math.ceil(recipe.validation_rows * len(pictures) / len(rows))
    count = min(wanted, int(MAX_VALIDATION_SHARE * len(pictures)))
    kept = set(shuffled(pictures, np.random.default_rng(recipe.seed))[:count])
    return [row for row in rows if row.picture not in kept], [row for row in rows if row.picture in kept]
