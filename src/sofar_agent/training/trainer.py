"""The training loop of every model: resumable, on a CPU, a GPU or several machines."""

import json
import math
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from statistics import fmean
from typing import Any, ClassVar

import torch

from sofar_agent.errors import InputError
from sofar_agent.files import drafted, make_folder, write_whole
from sofar_agent.outputs import refuse_to_replace
from sofar_agent.perception.models.hub import resolve_device
from sofar_agent.training.recipes import Schedule

HISTORY_FILE, RECIPE_FILE = "history.jsonl", "recipe.json"


@dataclass(frozen=True)
class Validation:
    """One entry of a run's history. Each model adds its own figures, and a text of them."""

    step: int
    seconds: float
    loss: float | None
    """The mean over training steps since the last entry."""


@dataclass(frozen=True)
class Outcome:
    checkpoint: Path
    step: int
    steps: int
    processes: int
    history: list[Any]
    size: dict[str, Any] = field(default_factory=dict)
    """Any further figures of the run."""


Progress = Callable[[int, int, Any], None]
"""Hears the step, the number of steps, and any new validation."""


class Trainer(ABC):
    """A subclass's constructor builds its model, and ends by calling `prepare`."""

    STATE_FILE: ClassVar[str]
    EXPORTED_FILES: ClassVar[tuple[str, ...]]
    """What `export` may write."""
    MAX_GRADIENT_NORM: ClassVar[float]
    FREE_ON_RESUME: ClassVar[tuple[str, ...]]
    """The recipe's fields that a resumed run may change."""

    def __init__(self, recipe: Schedule, folder: Path, device: str, split_by: str) -> None:
        """`split_by` names the recipe's field by which each process's share of a batch must divide."""
        from accelerate import Accelerator

        place = resolve_device(device)
        if place.type == "cuda" and place.index is not None:
            torch.cuda.set_device(place)
        self.accelerator = Accelerator(cpu=place.type == "cpu")
        processes, parts = self.accelerator.num_processes, getattr(recipe, split_by)
        if recipe.batch_size % (processes * parts):
            raise InputError(
                f"The batch size {recipe.batch_size} must be a multiple of processes times {split_by} "
                f"({processes} × {parts}). Change it with --set."
            )
        # The state is written first, so without one, none of these is from a run.
        if not (folder / self.STATE_FILE).exists():
            refuse_to_replace(folder, [HISTORY_FILE, RECIPE_FILE, *self.EXPORTED_FILES])
        make_folder(folder)
        self.schedule, self.folder = recipe, folder
        self.history: list[Any] = []

    def prepare(
        self, network: Any, optimizer: torch.optim.Optimizer, steps_per_epoch: float, data: object
    ) -> None:
        """Resume from the folder's state, if it has one. `data` tells this run's data from any other."""
        self.optimizer = optimizer
        self.steps = max(1, round(self.schedule.epochs * steps_per_epoch))
        self.identity = self.schedule.model_dump(mode="json", exclude=set(self.FREE_ON_RESUME)) | {
            "data": data
        }
        if (path := self.folder / self.STATE_FILE).exists():
            try:
                self.load_state(path)
            except InputError:
                raise
            except Exception as error:  # Stray bytes raise nearly any type from inside a reader.
                raise InputError(f"{path} is damaged. Start anew with another --out.") from error
        self.step = self.history[-1].step if self.history else 0
        self.network, self._stepper = self.accelerator.prepare(network, optimizer)

    def check_identity(self, stored: dict[str, Any]) -> None:
        if changed := [key for key, value in self.identity.items() if stored.get(key) != value]:
            raise InputError(
                f"{self.folder} holds a run with different {', '.join(changed)}. "
                "Repeat its command to resume it, or choose another --out."
            )

    def run(self, progress: Progress | None, stop_after: int | None) -> Outcome | None:
        """Train to the end, or for `stop_after` more steps. Only the first process gets the outcome."""
        is_first = self.accelerator.is_main_process
        end = min(self.steps, self.step + (stop_after or self.steps))
        started = time.monotonic() - (self.history[-1].seconds if self.history else 0)
        losses = []
        for batch in self.batches(range(self.step, end)):
            losses.append(self._train_step(batch))
            record = None
            if self.step % self.schedule.save_every == 0 or self.step == end:
                record = self.validate(round(time.monotonic() - started, 1), fmean(losses))
                self.history.append(record)
                losses = []
                if is_first:
                    self._save()
            if is_first and progress:
                progress(self.step, self.steps, record)
        self.accelerator.end_training()  # Exporting may take minutes, which the others need not wait out.
        if not is_first:
            return None
        self._write_history()  # A kill may have come between the last state and the files made from it.
        checkpoint = self.export(final=self.step == self.steps)
        return Outcome(
            checkpoint, self.step, self.steps, self.accelerator.num_processes, self.history, self.size()
        )

    def _train_step(self, batch: Any) -> float:
        for group in self.optimizer.param_groups:
            group["lr"] = learning_rate(self.schedule, self.step, self.steps)
        loss = self.backward(batch)
        if not math.isfinite(loss):
            raise InputError(
                f"The loss is not finite at step {self.step}. Start anew with a lower learning_rate."
            )
        self.accelerator.clip_grad_norm_(self.network.parameters(), self.MAX_GRADIENT_NORM)
        self._stepper.step()
        self._stepper.zero_grad()
        self.step += 1
        return loss

    def _save(self) -> None:
        with drafted(self.folder / self.STATE_FILE) as draft:
            self.save_state(draft, [asdict(record) for record in self.history])
        self._write_history()
        self.export(final=False)

    def _write_history(self) -> None:
        write_whole(self.folder / RECIPE_FILE, self.schedule.model_dump_json(indent=1))
        write_whole(
            self.folder / HISTORY_FILE, "".join(json.dumps(asdict(row)) + "\n" for row in self.history)
        )

    def size(self) -> dict[str, Any]:
        return {}

    @abstractmethod
    def batches(self, steps: range) -> Iterable[Any]:
        """Yield this process's share of each step. It follows from the step alone, so resuming is exact."""

    @abstractmethod
    def backward(self, batch: Any) -> float:
        """Accumulate a batch's gradients, and return its mean loss over all processes."""

    @abstractmethod
    def validate(self, seconds: float, loss: float | None) -> Validation: ...

    @abstractmethod
    def save_state(self, path: Path, history: list[dict[str, Any]]) -> None: ...

    @abstractmethod
    def load_state(self, path: Path) -> None:
        """Check the stored identity, and restore the weights, the optimiser and the history."""

    @abstractmethod
    def export(self, *, final: bool) -> Path:
        """Write the model in the form that the agent loads, and return where."""


def learning_rate(recipe: Schedule, step: int, steps: int) -> float:
    warmup = steps * recipe.warmup_epochs / recipe.epochs
    if step < warmup:
        return recipe.learning_rate * min((step + 1) / warmup, 1)
    done = (step - warmup) / (steps - warmup)
    return recipe.learning_rate * (
        1 - done if recipe.schedule == "linear" else (1 + math.cos(math.pi * done)) / 2
    )
