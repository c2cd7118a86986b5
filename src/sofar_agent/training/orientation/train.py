"""From a recipe and data folders to a trained checkpoint."""

import importlib.util
from collections.abc import Callable, Sequence
from pathlib import Path

import torch

from sofar_agent.errors import InputError, install_extra
from sofar_agent.evals.datasets.orientext import OrienText, is_orientext
from sofar_agent.perception.models.hub import resolve_device
from sofar_agent.perception.orientation.text import DEFAULT_TEXT_ENCODER
from sofar_agent.training.orientation.config import Recipe
from sofar_agent.training.orientation.dataset import Dataset, Manifest, build_dataset
from sofar_agent.training.orientation.loop import Outcome, Record, Trainer
from sofar_agent.training.orientation.pointso_task import PointSOTask
from sofar_agent.training.orientation.scorer_task import ScorerTask
from sofar_agent.training.orientation.task import Task

ORIENTEXT_VIEWS = 2

Progress = Callable[[int, int, Record | None], None]
"""Hears the step, the number of steps, and any new validation."""


def train(
    recipe: Recipe,
    data: Sequence[Path],
    out: Path,
    *,
    device: str = "auto",
    text_encoder: str = DEFAULT_TEXT_ENCODER,
    stop_after: int | None = None,
    progress: Progress | None = None,
) -> Outcome | None:
    """Starts or resumes the run in `out`. Only the first of several processes gets the outcome."""
    if not all(importlib.util.find_spec(package) for package in ("accelerate", "matplotlib")):
        raise InputError(f"Training needs the `train` extra. {install_extra('train')}")
    from accelerate import Accelerator

    from sofar_agent.training.orientation.curves import draw_curves

    place = resolve_device(device)
    if place.type == "cuda" and place.index is not None:
        torch.cuda.set_device(place)
    accelerator = Accelerator(cpu=place.type == "cpu")
    out.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(recipe.seed)
    with accelerator.main_process_first():
        task = _task(recipe, data, out, text_encoder)
    trainer = Trainer(task, recipe, out, accelerator)
    is_first = accelerator.is_main_process

    def on_step(step: int, record: Record | None) -> None:
        if is_first and progress:
            progress(step, trainer.steps, record)
        if is_first and record:
            draw_curves(trainer.history, out / "curves.png")

    if is_first:
        (out / "recipe.json").write_text(recipe.model_dump_json(indent=1))
    outcome = trainer.run(on_step, stop_after)
    return outcome if is_first else None


def _task(recipe: Recipe, data: Sequence[Path], out: Path, text_encoder: str) -> Task:
    if not data:
        raise InputError(
            "Give --data: a folder from `sofar data orientation`, or one laid out as OrienText300K."
        )
    if recipe.model == "pointso":
        return PointSOTask(
            recipe,
            [(OrienText(f, "train"), OrienText(f, "test")) if is_orientext(f) else Dataset(f) for f in data],
        )
    sets = [
        _described(f, out / f"data-{n}", recipe) if is_orientext(f) else Dataset(f)
        for n, f in enumerate(data)
    ]
    return ScorerTask(recipe, sets, text_encoder)


def _described(folder: Path, cache: Path, recipe: Recipe) -> Dataset:
    """The scorer reads descriptors, which are computed once and kept in the run's folder."""
    source = OrienText(folder, "train")
    manifest = Manifest(source=folder.name, objects=len(source), views=ORIENTEXT_VIEWS, seed=recipe.seed)
    for _ in build_dataset(source, manifest, cache, max(recipe.workers, 1)):
        pass
    return Dataset(cache)
