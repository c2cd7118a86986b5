"""Tuning a VLM's language model with LoRA, on a CPU, a GPU or several machines."""

import hashlib
import json
import math
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import torch

from sofar_agent.errors import InputError
from sofar_agent.evals.datasets.dialogues import Row
from sofar_agent.files import write_whole
from sofar_agent.perception.models.hub import resolve_device
from sofar_agent.planners.tuned.folder import ADAPTER_FILES, CARD_FILE, Card
from sofar_agent.planners.tuned.model import LocalVlm, require_extra
from sofar_agent.training.orientation.loop import HISTORY_FILE, learning_rate
from sofar_agent.training.vlm.config import Recipe
from sofar_agent.training.vlm.packing import check_packing, make_pass, packs
from sofar_agent.training.vlm.state import STATE_FILE, load_state, save_state

if TYPE_CHECKING:
    from accelerate import Accelerator

MAX_GRADIENT_NORM = 1.0
MAX_VALIDATION_SHARE = 0.2
FREE_ON_RESUME = {"save_every", "kept_pictures"}


@dataclass(frozen=True)
class Record:
    step: int
    seconds: float
    tokens: int
    """All that the model has been trained on so far, pictures included."""
    loss: float
    """The mean over training steps since the last record."""
    held_out_loss: float | None
    held_out_right: float | None
    """The share of the kept-back dialogues whose replies it would give word for word."""


@dataclass(frozen=True)
class Outcome:
    card: Card
    history: list[Record]


Progress = Callable[[int, int, Record | None], None]
"""Hears the step, the number of steps, and any new validation."""


def train(
    recipe: Recipe,
    rows: Sequence[Row],
    out: Path,
    *,
    device: str = "auto",
    stop_after: int | None = None,
    progress: Progress = lambda *_: None,
) -> Outcome | None:
    """Starts or resumes the run in `out`. Only the first of several processes gets the outcome."""
    require_extra()
    from accelerate import Accelerator

    if (out / ADAPTER_FILES[1]).exists() and not (out / STATE_FILE).exists():
        raise InputError(f"{out} holds an adapter, and no {STATE_FILE} to go on from. Choose another --out.")
    place = resolve_device(device)
    if place.type == "cuda" and place.index is not None:
        torch.cuda.set_device(place)
    accelerator = Accelerator(cpu=place.type == "cpu")
    if recipe.batch_size % (accelerator.num_processes * recipe.pack):
        raise InputError(
            f"The batch size {recipe.batch_size} must be a multiple of processes times pack "
            f"({accelerator.num_processes} × {recipe.pack}). Change it with --set."
        )
    out.mkdir(parents=True, exist_ok=True)
    is_first = accelerator.is_main_process
    outcome = _Trainer(recipe, rows, out, accelerator).run(
        progress if is_first else lambda *_: None, stop_after
    )
    accelerator.end_training()
    return outcome if is_first else None


class _Trainer:
    def __init__(self, recipe: Recipe, rows: Sequence[Row], folder: Path, accelerator: "Accelerator") -> None:
        self._recipe, self._folder, self._accelerator = recipe, folder, accelerator
        self._rows, self._kept_back = _split(rows, recipe)
        self._order = (0, self._shuffled(0))
        self._passes = recipe.batch_size // recipe.pack
        self._steps = max(1, round(recipe.epochs * len(self._order[1]) / self._passes))
        local = Path(recipe.model).expanduser()
        self._base = str(local.resolve()) if local.is_dir() else recipe.model
        with accelerator.main_process_first():
            self._vlm = LocalVlm(self._base, recipe.picture_px, accelerator.device, recipe.kept_pictures)
        if len(largest := max(self._order[1], key=len)) > 1:
            check_packing(self._vlm, largest[:2])
        torch.manual_seed(recipe.seed)
        self._adapted = _with_lora(self._vlm.model, recipe)
        self._weights = {name: w for name, w in self._adapted.named_parameters() if w.requires_grad}
        self._optimizer = torch.optim.AdamW(
            self._weights.values(), recipe.learning_rate, weight_decay=recipe.weight_decay
        )
        digest = hashlib.sha256(json.dumps([(row.picture.name, row.turns) for row in rows]).encode())
        self._identity = recipe.model_dump(mode="json", exclude=FREE_ON_RESUME) | {"data": digest.hexdigest()}
        self._history = [
            Record(**r) for r in load_state(folder, self._weights, self._optimizer, self._identity)
        ]
        self._network, self._stepper = accelerator.prepare(self._adapted, self._optimizer)

    def run(self, progress: Progress, stop_after: int | None) -> Outcome:
        last = self._history[-1] if self._history else Record(0, 0, 0, 0, None, None)
        end, tokens = min(self._steps, last.step + (stop_after or self._steps)), last.tokens
        losses, started = [], time.monotonic() - last.seconds
        for step in range(last.step + 1, end + 1):
            loss, read = self._train_step(step - 1)
            losses.append(loss)
            tokens, record = tokens + read, None
            if step % self._recipe.save_every == 0 or step == end:
                seconds = round(time.monotonic() - started, 1)
                record, losses = Record(step, seconds, tokens, float(np.mean(losses)), *self._validate()), []
                self._history.append(record)
                self._save()
            progress(step, self._steps, record)
        if last.step == end:  # A kill may have come between the last state and its adapter.
            self._save()
        return Outcome(self._card(), self._history)

    def _shuffled(self, epoch: int) -> list[list[Row]]:
        return packs(self._rows, self._recipe.pack, np.random.default_rng([self._recipe.seed, epoch]))

    def _pack(self, number: int) -> list[Row]:
        """It follows from its number alone, so resuming changes nothing."""
        epoch, place = divmod(number, len(self._order[1]))
        if self._order[0] != epoch:
            self._order = epoch, self._shuffled(epoch)
        return self._order[1][place]

    def _train_step(self, step: int) -> tuple[float, int]:
        accelerator = self._accelerator
        numbers = range(step * self._passes, (step + 1) * self._passes)
        mine = numbers[accelerator.process_index :: accelerator.num_processes]
        for group in self._optimizer.param_groups:
            group["lr"] = learning_rate(self._recipe, step, self._steps)
        totals = torch.zeros(2, device=accelerator.device)
        for number in mine:
            one = make_pass(self._vlm, self._pack(number))
            with nullcontext() if number == mine[-1] else accelerator.no_sync(self._network):
                loss = one.losses(self._network)[0].mean()
                accelerator.backward(loss / len(mine))
            totals[0] += loss.detach() / self._passes
            totals[1] += one.inputs["input_ids"].numel()
        mean, tokens = accelerator.reduce(totals, "sum").tolist()
        if not math.isfinite(mean):
            raise InputError(f"The loss is not finite at step {step}. Start anew with a lower learning_rate.")
        accelerator.clip_grad_norm_(self._weights.values(), MAX_GRADIENT_NORM)
        self._stepper.step()
        self._stepper.zero_grad()
        return mean, round(tokens)

    @torch.no_grad()
    def _validate(self) -> tuple[float | None, float | None]:
        groups = packs(self._kept_back, self._recipe.pack, np.random.default_rng(0))
        results = [make_pass(self._vlm, group).losses(self._adapted) for group in groups]
        if not results:
            return None, None
        losses, right = (torch.cat(column).float() for column in zip(*results, strict=True))
        return float(losses.mean()), float(right.mean())

    def _card(self) -> Card:
        last = self._history[-1]
        training = {
            "dialogues": len(self._rows),
            "pictures": len({row.picture for row in self._rows}),
            "step": last.step,
            "steps": self._steps,
            "tokens": last.tokens,
            "trained_weights": sum(weight.numel() for weight in self._weights.values()),
            "seconds": round(last.seconds),
            "processes": self._accelerator.num_processes,
        }
        return Card(base=self._base, picture_px=self._recipe.picture_px, training=training)

    def _save(self) -> None:
        if not self._accelerator.is_main_process:
            return
        folder, history = self._folder, [asdict(record) for record in self._history]
        save_state(folder, self._weights, self._optimizer, self._identity, history)
        with tempfile.TemporaryDirectory(dir=folder) as draft:
            self._adapted.save_pretrained(draft, save_embedding_layers=False)
            for name in ADAPTER_FILES:
                (Path(draft) / name).replace(folder / name)
        write_whole(folder / CARD_FILE, self._card().model_dump_json(indent=1))
        write_whole(folder / "recipe.json", self._recipe.model_dump_json(indent=1))
        write_whole(folder / HISTORY_FILE, "".join(json.dumps(row) + "\n" for row in history))


def _with_lora(model: Any, recipe: Recipe) -> Any:
    """On every linear layer of the language model. The vision tower stays as it is."""
    from peft import LoraConfig, get_peft_model

    language = set(model.get_decoder().modules()) - {model.get_output_embeddings()}
    if (tower := model.get_encoder(modality="image")) is not model:
        language -= set(tower.modules())
    names = [name for name, m in model.named_modules() if m in language and isinstance(m, torch.nn.Linear)]
    # It stays in evaluation mode: without dropout, a resumed run is the same as an unbroken one.
    return get_peft_model(
        model, LoraConfig(r=recipe.rank, lora_alpha=recipe.alpha, target_modules=names)
    ).eval()


def _split(rows: Sequence[Row], recipe: Recipe) -> tuple[list[Row], list[Row]]:
    pictures = list(dict.fromkeys(row.picture for row in rows))
    wanted = math.ceil(recipe.validation_rows * len(pictures) / len(rows))
    count = min(wanted, int(MAX_VALIDATION_SHARE * len(pictures)))
    kept = {
        pictures[index] for index in np.random.default_rng(recipe.seed).permutation(len(pictures))[:count]
    }
    return [row for row in rows if row.picture not in kept], [row for row in rows if row.picture in kept]
