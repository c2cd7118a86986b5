"""One training loop for both models, on a CPU, a GPU or several machines."""

import json
import math
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import torch
from torch.utils.data import DataLoader, Dataset

from sofar_agent.errors import InputError
from sofar_agent.training.orientation.config import Recipe
from sofar_agent.training.orientation.muon import Muon
from sofar_agent.training.orientation.task import Batch, Task
from sofar_agent.training.recipes import Schedule

if TYPE_CHECKING:
    from accelerate import Accelerator

STATE_FILE = "state.pt"
HISTORY_FILE = "history.jsonl"
MAX_GRADIENT_NORM = 5.0
MAX_VALIDATION_ROWS = 2048
FREE_ON_RESUME = {"workers", "micro_batches", "save_every", "calibration_views"}


@dataclass(frozen=True)
class Record:
    step: int
    seconds: float
    loss: float | None
    """The mean over training steps since the last record."""
    held_out_loss: float
    held_out_error_deg: float
    held_out_within_45: float
    held_out_within_5: float


@dataclass(frozen=True)
class Outcome:
    checkpoint: Path
    step: int
    steps: int
    processes: int
    history: list[Record]


class _Batches(Dataset[list[Batch]]):
    """One process's passes for each step. They follow from the step alone, so resuming changes nothing."""

    def __init__(self, task: Task, recipe: Recipe, process: int, processes: int) -> None:
        self._task, self._recipe, self._process, self._processes = task, recipe, process, processes
        self._order = (-1, task.training_rows)

    def __getitem__(self, step: int) -> list[Batch]:
        recipe, rows = self._recipe, self._task.training_rows
        epoch, place = divmod(step, steps_per_epoch(self._task, recipe))
        if self._order[0] != epoch:
            self._order = epoch, np.random.default_rng([recipe.seed, epoch]).permutation(rows)
        whole = self._order[1].take(np.arange(recipe.batch_size) + place * recipe.batch_size, mode="wrap")
        rng = np.random.default_rng([recipe.seed, step, self._process, 1])
        passes = np.split(whole[self._process :: self._processes], recipe.micro_batches)
        return [self._task.batch(part, rng) for part in passes]


def steps_per_epoch(task: Task, recipe: Recipe) -> int:
    return math.ceil(len(task.training_rows) / recipe.batch_size)


def learning_rate(recipe: Schedule, step: int, steps: int) -> float:
    warmup = steps * recipe.warmup_epochs / recipe.epochs
    if step < warmup:
        return recipe.learning_rate * min((step + 1) / warmup, 1)
    done = (step - warmup) / (steps - warmup)
    return recipe.learning_rate * (
        1 - done if recipe.schedule == "linear" else (1 + math.cos(math.pi * done)) / 2
    )


class Trainer:
    def __init__(self, task: Task, recipe: Recipe, folder: Path, accelerator: "Accelerator") -> None:
        """Carries on from the state in `folder`, if there is one."""
        if recipe.batch_size % (accelerator.num_processes * recipe.micro_batches):
            raise InputError(
                f"The batch size {recipe.batch_size} must be a multiple of processes times micro_batches "
                f"({accelerator.num_processes} × {recipe.micro_batches}). Change it with --set."
            )
        self._task, self._recipe, self._folder, self._accelerator = task, recipe, folder, accelerator
        self.steps = max(1, round(recipe.epochs * steps_per_epoch(task, recipe)))
        self.step = 0
        self.history: list[Record] = []
        self._identity = {
            **recipe.model_dump(mode="json", exclude=FREE_ON_RESUME),
            "data": len(task.training_rows),
        }
        task.network.to(accelerator.device)
        self._optimizer = _optimizer(task.network, recipe)
        if (folder / STATE_FILE).exists():
            self._load()
        self._network, self._stepper = accelerator.prepare(task.network, self._optimizer)

    def run(self, on_step: Callable[[int, Record | None], None], stop_after: int | None = None) -> Outcome:
        """Train to the end, or for `stop_after` more steps."""
        accelerator, recipe = self._accelerator, self._recipe
        end = min(self.steps, self.step + (stop_after or self.steps))
        processes = accelerator.num_processes
        batches = _Batches(self._task, recipe, accelerator.process_index, processes)
        loader = DataLoader(
            batches, batch_size=None, sampler=range(self.step, end), num_workers=recipe.workers
        )
        if not self.history:
            on_step(0, self._record([], 0))
        losses, since = [], time.monotonic()
        for passes in loader:
            losses.append(self._train_step(passes))
            record = None
            if self.step % recipe.save_every == 0 or self.step == end:
                record = self._record(losses, time.monotonic() - since)
                losses, since = [], time.monotonic()
                self._save()
            on_step(self.step, record)
        checkpoint = self._folder
        accelerator.end_training()  # Calibration takes minutes, which the other processes need not wait out.
        if accelerator.is_main_process:
            checkpoint = self._task.export(self._folder, final=self.step == self.steps)
        return Outcome(checkpoint, self.step, self.steps, processes, self.history)

    def _train_step(self, passes: list[Batch]) -> float:
        accelerator = self._accelerator
        seeds = np.random.SeedSequence([self._recipe.seed, self.step, accelerator.process_index])
        torch.manual_seed(int(seeds.generate_state(1)[0]))
        for group in self._optimizer.param_groups:
            group["lr"] = learning_rate(self._recipe, self.step, self.steps)
        self._network.train()
        total = torch.zeros((), device=accelerator.device)
        for batch in passes:
            loss = self._task.loss(self._network, self._on_device(batch))[0] / len(passes)
            accelerator.backward(loss)
            total += loss.detach()
        mean = float(accelerator.reduce(total, "mean"))
        if not math.isfinite(mean):
            raise InputError(
                f"The loss is not finite at step {self.step}. Start anew with a lower learning_rate."
            )
        accelerator.clip_grad_norm_(self._network.parameters(), MAX_GRADIENT_NORM)
        self._stepper.step()
        self._stepper.zero_grad()
        self.step += 1
        return mean

    def _on_device(self, batch: Batch) -> Batch:
        return {key: value.to(self._accelerator.device) for key, value in batch.items()}

    def _record(self, losses: list[float], seconds: float) -> Record:
        """Every process validates on the same rows, which keeps them in step without any exchange."""
        rng, recipe = np.random.default_rng(0), self._recipe
        rows = rng.permutation(self._task.validation_rows)[:MAX_VALIDATION_ROWS]
        size = recipe.batch_size // (self._accelerator.num_processes * recipe.micro_batches)
        self._network.eval()
        with torch.no_grad():
            results = [
                self._task.loss(self._task.network, self._on_device(self._task.batch(part, rng)))
                for part in np.array_split(rows, math.ceil(len(rows) / size))
            ]
        errors = torch.cat([errors for _, errors in results]).rad2deg().cpu()
        record = Record(
            self.step,
            round(seconds + (self.history[-1].seconds if self.history else 0), 1),
            float(np.mean(losses)) if losses else None,
            float(np.mean([float(loss) for loss, _ in results])),
            *(float(values.sum() / max(len(errors), 1)) for values in (errors, errors < 45, errors < 5)),
        )
        self.history.append(record)
        return record

    def _save(self) -> None:
        if not self._accelerator.is_main_process:
            return
        history = [asdict(record) for record in self.history]
        state = {
            "identity": self._identity,
            "history": history,
            "network": self._task.network.state_dict(),
            "optimizer": self._optimizer.state_dict(),
        }
        partial = self._folder / f"{STATE_FILE}.partial"
        torch.save(state, partial)
        partial.replace(self._folder / STATE_FILE)
        (self._folder / HISTORY_FILE).write_text("".join(json.dumps(row) + "\n" for row in history))
        self._task.export(self._folder, final=False)

    def _load(self) -> None:
        path = self._folder / STATE_FILE
        try:
            state: dict[str, Any] = torch.load(path, map_location="cpu", weights_only=True)
            changed = [key for key, value in self._identity.items() if state["identity"].get(key) != value]
            if not changed:
                self._task.network.load_state_dict(state["network"])
                self._optimizer.load_state_dict(state["optimizer"])
                self.history = [Record(**row) for row in state["history"]]
                self.step = self.history[-1].step
        except Exception as error:  # Stray bytes raise nearly any type from inside torch's reader.
            raise InputError(
                f"{path} is damaged. Delete it to start anew, or choose another --out."
            ) from error
        if changed:
            raise InputError(
                f"{self._folder} holds a run with different {', '.join(changed)}. "
                "Repeat its command to resume it, or choose another --out."
            )


def _optimizer(network: torch.nn.Module, recipe: Recipe) -> torch.optim.Optimizer:
    weights = list(network.parameters())
    groups = [
        {"params": [weight for weight in weights if weight.ndim > 1], "weight_decay": recipe.weight_decay},
        {"params": [weight for weight in weights if weight.ndim <= 1], "weight_decay": 0.0},
    ]
    return (Muon if recipe.optimizer == "muon" else torch.optim.AdamW)(groups, lr=recipe.learning_rate)
