"""What the training loop needs from a model and its data."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Protocol

import numpy as np
from torch import Tensor, nn

from sofar_agent.errors import InputError, unknown_name
from sofar_agent.spatial.poses import Array
from sofar_agent.training.orientation.config import Recipe

Batch = dict[str, Tensor]
MAX_EQUIVALENTS = 6


class Task(Protocol):
    network: nn.Module
    training_rows: Array
    """The rows of one epoch. What a row is, is the task's own business."""
    validation_rows: Array

    def batch(self, rows: Array, rng: np.random.Generator) -> Batch: ...

    def loss(self, network: Callable, batch: Batch) -> tuple[Tensor, Tensor]:
        """The loss, and each answer's error in radians. `network` may be a distributed wrapper."""
        ...

    def export(self, folder: Path, *, final: bool) -> Path:
        """Write a checkpoint that `load_orientation_model` reads."""
        ...


def padded_answers(vectors: Array) -> Array:
    """(MAX_EQUIVALENTS, 3), filled by repeating, which leaves the nearest answer the same."""
    return np.resize(vectors, (MAX_EQUIVALENTS, 3)).astype(np.float32)


def trainable(families: Sequence[str], held_out: Array, recipe: Recipe) -> tuple[Array, Array]:
    """Masks of the objects to train on, and to validate on."""
    unseen = [*recipe.leave_out, *recipe.calibrate_on]
    for family in set(unseen) - set(families):
        raise InputError(unknown_name("family to leave out", family, set(families)))
    allowed = ~np.isin(families, unseen)
    training = allowed & ~held_out
    if recipe.max_objects:
        training[np.random.default_rng(0).permutation(np.flatnonzero(training))[recipe.max_objects :]] = False
    if not training.any() or not (allowed & held_out).any():
        raise InputError("Too few objects are left to train and validate on. Build a larger data set.")
    return training, allowed & held_out


def epoch_rows(rows: Array, set_of_row: Array, recipe: Recipe) -> Array:
    if not recipe.balance_sets:
        return rows
    groups = [rows[set_of_row[rows] == index] for index in np.unique(set_of_row[rows])]
    return np.concatenate([np.resize(group, max(map(len, groups))) for group in groups])
