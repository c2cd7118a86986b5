"""Training PointSO, on one minus the cosine to the nearest right answer."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from sofar_agent.errors import InputError
from sofar_agent.evals.datasets import corruptions
from sofar_agent.evals.datasets.orientext import FAMILY, OrienText
from sofar_agent.perception.orientation.pointso.checkpoint import load_checkpoint, save_checkpoint
from sofar_agent.perception.orientation.pointso.config import PointSOConfig
from sofar_agent.perception.orientation.pointso.network import PointSONetwork
from sofar_agent.perception.orientation.pointso.patches import make_patches, normalise, resample
from sofar_agent.perception.orientation.pointso.text import TextTower, pretrained_text_tower
from sofar_agent.spatial.poses import Array
from sofar_agent.training.orientation.config import Recipe
from sofar_agent.training.orientation.dataset import Dataset, held_out
from sofar_agent.training.orientation.task import Batch, epoch_rows, padded_answers, trainable

CORRUPTED_SHARE = 0.5
"""How often each corruption but rotation is applied. The paper does not give its own."""


class PointSOTask:
    """A row is an object, asked one of its phrases anew each epoch."""

    def __init__(self, recipe: Recipe, folders: Sequence[Dataset | tuple[OrienText, OrienText]]) -> None:
        self._augmentation = recipe.augmentation
        self._objects: list[tuple[Dataset | OrienText, int]] = []
        families, kept_back, set_of_row = [], [], []
        for number, folder in enumerate(folders):
            for source in [folder] if isinstance(folder, Dataset) else folder:
                if isinstance(source, Dataset):
                    names, mask = source.families, held_out(len(source))
                else:
                    is_test = isinstance(folder, tuple) and source is folder[1]
                    names, mask = [FAMILY] * len(source), np.full(len(source), is_test)
                labelled = [index for index, labels in enumerate(source.labels) if labels]
                self._objects += [(source, index) for index in labelled]
                families += [names[index] for index in labelled]
                kept_back += mask[labelled].tolist()
                set_of_row += [number] * len(labelled)
        training, validation = trainable(families, np.array(kept_back, bool), recipe)
        self.training_rows = epoch_rows(np.flatnonzero(training), np.array(set_of_row), recipe)
        self.validation_rows = np.flatnonzero(validation)
        self._pointso, self._tower = load_checkpoint(recipe.init) if recipe.init else _new_model(recipe)
        self.network: nn.Module = self._pointso

    def batch(self, rows: Array, rng: np.random.Generator) -> Batch:
        config, patches, phrases, answers = self._pointso.config, [], [], []
        for source, index in (self._objects[row] for row in rows):
            item = source[index]
            phrases.append(list(item.directions)[rng.integers(len(item.directions))])
            cloud, rotation = self._corrupted(item.cloud, rng)
            patches.append(make_patches(normalise(resample(cloud, config.points, rng)), config))
            answers.append(padded_answers(item.directions[phrases[-1]] @ rotation.T))
        return {
            "groups": torch.from_numpy(np.stack([patch.groups for patch in patches])),
            "centres": torch.from_numpy(np.stack([patch.centres for patch in patches])),
            "text": self._tower.encode(phrases),
            "answers": torch.from_numpy(np.stack(answers)),
        }

    def _corrupted(self, cloud: Array, rng: np.random.Generator) -> tuple[Array, Array]:
        steps = [step for step in self._augmentation if step == "rotate" or rng.random() < CORRUPTED_SHARE]
        return corruptions.corrupt(cloud, steps, rng)

    def loss(self, network: Callable, batch: Batch) -> tuple[Tensor, Tensor]:
        vectors = functional.normalize(network(batch["groups"], batch["centres"], batch["text"]), dim=-1)
        cosines = (batch["answers"] * vectors[:, None]).sum(dim=-1).amax(dim=-1)
        return (1 - cosines).mean(), cosines.detach().clamp(-1, 1).acos()

    def export(self, folder: Path, *, final: bool) -> Path:
        save_checkpoint(folder / "model.pth", self._pointso, self._tower)
        return folder / "model.pth"


def _new_model(recipe: Recipe) -> tuple[PointSONetwork, TextTower]:
    tower = load_checkpoint(recipe.text_from)[1] if recipe.text_from else pretrained_text_tower()
    fields = dict(recipe.network)
    try:
        config = PointSOConfig.named(fields.pop("size", "small"), **fields, text=tower.config)
    except TypeError as error:
        raise InputError(f"Bad `network` in the recipe: {error}. Use the fields of PointSOConfig.") from error
    return PointSONetwork(config), tower
