"""Training the candidate scorer."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from sofar_agent.errors import InputError
from sofar_agent.perception.orientation.checkpoint_file import checkpoint_path, is_safetensors
from sofar_agent.perception.orientation.scorer.candidates import MAX_AXES
from sofar_agent.perception.orientation.scorer.checkpoint import (
    SHIPPED,
    ScorerCheckpoint,
    load_scorer,
    save_scorer,
)
from sofar_agent.perception.orientation.scorer.confidence import Calibration
from sofar_agent.perception.orientation.scorer.descriptors import FEATURES
from sofar_agent.perception.orientation.scorer.network import Scorer, ScorerConfig
from sofar_agent.perception.orientation.text import TextEmbedder
from sofar_agent.spatial.poses import Array
from sofar_agent.training.orientation.calibration import calibrate
from sofar_agent.training.orientation.config import Recipe
from sofar_agent.training.orientation.dataset import Dataset, held_out
from sofar_agent.training.orientation.task import MAX_EQUIVALENTS, Batch, epoch_rows, trainable
from sofar_agent.training.orientation.texts import Texts

PRESENT, ABSENT = 5, 2
"""Phrases asked of each view."""
RIGHT_WITHIN_RAD, WRONG_PAST_RAD = np.radians(20), np.radians(45)
NEAREST_SCALE_RAD = np.radians(2.5)
NAME_TEMPERATURE = 0.1
NAME_LOSS_WEIGHT = 0.2
FEATURE_NOISE = 0.04
TEXT_NOISE = 0.45
"""The most that is added to a unit embedding, so that nearby wording gets the same answer."""
DROPPED_AXES = 0.05


class ScorerTask:
    """A row is one described view of an object."""

    def __init__(self, recipe: Recipe, sets: Sequence[Dataset], text_encoder: str) -> None:
        self._recipe, self._sets, self._text_encoder = recipe, sets, text_encoder
        self._start_path = recipe.init and (
            SHIPPED if recipe.init == "shipped" else checkpoint_path(recipe.init)
        )
        if self._start_path and not is_safetensors(self._start_path):
            raise InputError(
                f"{recipe.init} is not a scorer's checkpoint. For PointSO, use pointso-finetune."
            )
        self._start = load_scorer(self._start_path) if self._start_path else None
        self._families = np.array([family for data in sets for family in data.families])
        self._held_out = np.concatenate([held_out(len(data)) for data in sets])
        self._training, validation = trainable(list(self._families), self._held_out, recipe)
        self._read_views()
        set_of_row = np.repeat(np.arange(len(sets)), [len(data) * data.manifest.views for data in sets])
        self.training_rows = epoch_rows(np.flatnonzero(self._training[self._owner]), set_of_row, recipe)
        self.validation_rows = np.flatnonzero(validation[self._owner])

        used = self._training | validation
        labels = (labels for data in sets for labels in data.labels)
        names = (name for data in sets for name in data.names)
        self._texts = Texts(
            [item if use else {} for item, use in zip(labels, used, strict=True)],
            [name if use else None for name, use in zip(names, used, strict=True)],
        )
        known = self._start.phrases | self._start.names if self._start else None
        vectors = TextEmbedder(text_encoder, known).embed(self._texts.all)
        self._vectors = torch.from_numpy(np.vstack([vectors, np.zeros_like(vectors[:1])]))  # -1 is no name.
        self._name_vectors = self._vectors[len(self._texts.phrases) :][: len(self._texts.names)]
        self._scorer = self._start.network if self._start else _new_network(recipe, vectors.shape[1])
        self.network: nn.Module = self._scorer

    def _read_views(self) -> None:
        if not all(data.manifest.views for data in self._sets):
            raise InputError("The scorer needs described views. Build the data with --views 1 or more.")
        self._owner = np.repeat(
            np.arange(len(self._families)), [data.manifest.views for data in self._sets for _ in data.labels]
        )
        self._features = np.empty((len(self._owner), MAX_AXES, FEATURES), np.float16)
        self._axes = np.empty((len(self._owner), MAX_AXES, 3), np.float32)
        self._label_maps = np.empty((len(self._owner), 3, 3), np.float32)
        start = 0
        for features, axes, maps in (shard for data in self._sets for shard in data.views()):
            rows = slice(start, start := start + len(axes))
            self._features[rows], self._axes[rows], self._label_maps[rows] = features, axes, maps

    def batch(self, rows: Array, rng: np.random.Generator) -> Batch:
        phrases = np.empty((len(rows), PRESENT + ABSENT), int)
        answers = np.zeros((*phrases.shape, MAX_EQUIVALENTS, 3), np.float32)
        names = np.array([self._texts.name(item, rng) for item in self._owner[rows]])
        for row, item in enumerate(self._owner[rows]):
            for slot in range(PRESENT + ABSENT):
                if slot < PRESENT and (drawn := self._texts.present(item, rng)):
                    phrases[row, slot], answers[row, slot] = drawn
                else:
                    phrases[row, slot] = self._texts.absent(item, rng)
        answers = np.einsum("bij,bpkj->bpki", self._label_maps[rows], answers)
        return {
            "features": torch.from_numpy(self._features[rows]).float(),
            "axes": torch.from_numpy(self._axes[rows]),
            "phrases": self._vectors[phrases],
            "answers": functional.normalize(torch.from_numpy(answers), dim=-1),
            "true_name": self._vectors[names[:, 0]],
            "name": self._vectors[names[:, 1]],
        }

    def loss(self, network: Callable, batch: Batch) -> tuple[Tensor, Tensor]:
        features, axes, name, phrases = (batch[key] for key in ("features", "axes", "name", "phrases"))
        if self.network.training:
            features = features + FEATURE_NOISE * 12**0.5 * (torch.rand_like(features) - 0.5)
            dropped = torch.rand_like(axes[..., :1]) < DROPPED_AXES
            dropped[:, 0] = False
            if self._recipe.phrase_drift:
                phrases = _drifted(phrases, self._recipe.phrase_drift)
            axes, name, phrases = axes * ~dropped, _blurred(name), _blurred(phrases)
        scores = network(features, axes, name, phrases)

        directions = torch.cat([axes, -axes], dim=1)
        real = (directions.abs().sum(dim=-1) > 0)[:, None]
        asked = batch["answers"].abs().sum(dim=(2, 3)) > 0
        errors = torch.einsum("bcd,bpkd->bpck", directions, batch["answers"]).amax(dim=-1).clamp(-1, 1).acos()
        errors = errors.masked_fill(~real, torch.pi)
        right = ((WRONG_PAST_RAD - errors) / (WRONG_PAST_RAD - RIGHT_WITHIN_RAD)).clamp(0, 1)
        judged = functional.binary_cross_entropy_with_logits(scores.right, right, reduction="none")
        closeness = (errors.amin(dim=-1, keepdim=True) - errors) / NEAREST_SCALE_RAD
        picked = -(scores.exact.log_softmax(dim=-1) + closeness).logsumexp(dim=-1)
        loss = (judged * real).sum(dim=-1).mean() / 2 + (picked * asked).mean()
        loss = loss + NAME_LOSS_WEIGHT * self._name_loss(scores.shape, batch["true_name"])
        return loss, errors.gather(-1, scores.exact.argmax(dim=-1, keepdim=True))[..., 0][asked]

    def _name_loss(self, shape: Tensor, name: Tensor) -> Tensor:
        """Guessing the name from shape alone is how the model later tells a familiar shape."""
        others = (shape @ self._name_vectors.to(shape.device).T / NAME_TEMPERATURE).logsumexp(dim=-1)
        fit = (shape * name).sum(dim=-1)
        return ((others - fit / NAME_TEMPERATURE + 5 * (1 - fit)) * name.any(dim=-1)).mean()

    def export(self, folder: Path, *, final: bool) -> Path:
        path = folder / "model.safetensors"
        start = self._start or ScorerCheckpoint(self._scorer, {}, {}, ())
        phrases = dict(zip(self._texts.phrases, self._vectors.numpy(), strict=False))
        names = dict(zip(self._texts.names, self._name_vectors.numpy(), strict=True))
        families = tuple(sorted({*start.families, *self._families[self._training].tolist()}))

        def save(calibration: Calibration) -> None:
            texts = start.phrases | phrases, start.names | names
            save_scorer(path, ScorerCheckpoint(self._scorer, *texts, families, calibration))

        save(start.calibration)
        if final and self._recipe.calibration_views:
            objects = [(data, index) for data in self._sets for index in range(len(data))]
            seen = self._held_out & np.isin(self._families, families)
            unseen = np.isin(self._families, self._recipe.calibrate_on)
            known, strange = ([objects[index] for index in np.flatnonzero(mask)] for mask in (seen, unseen))
            earlier = self._start_path.parent if self._start_path else None
            views = self._recipe.calibration_views
            save(calibrate(path, known, strange, views, self._text_encoder, earlier))
        return path


def _new_network(recipe: Recipe, text_width: int) -> Scorer:
    try:
        return Scorer(ScorerConfig(**recipe.network, text_width=text_width))
    except (TypeError, ValueError) as error:
        raise InputError(
            f"Bad `network` in the recipe: {error}. It takes width, layers and heads."
        ) from error


def _drifted(phrases: Tensor, most: float) -> Tensor:
    """Rewording moves an embedding in the ways that phrases differ, which even noise seldom does."""
    flat = phrases.flatten(0, 1)
    towards, away = (flat[torch.randperm(len(flat))].view_as(phrases) for _ in range(2))
    return functional.normalize(phrases + (towards - away) * torch.rand_like(phrases[..., :1]) * most, dim=-1)


def _blurred(vectors: Tensor) -> Tensor:
    noise = (
        torch.randn_like(vectors) * torch.rand_like(vectors[..., :1]) * TEXT_NOISE / vectors.shape[-1] ** 0.5
    )
    return functional.normalize(vectors + noise, dim=-1) * vectors.any(dim=-1, keepdim=True)
