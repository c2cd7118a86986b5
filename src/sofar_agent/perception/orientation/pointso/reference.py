"""The authors' way of asking PointSO, to measure the default mode against."""

from collections.abc import Sequence

import numpy as np
import torch

from sofar_agent.perception.orientation.pointso.model import PointSO
from sofar_agent.perception.orientation.pointso.patches import (
    coloured_cloud,
    make_patches,
    normalise,
    resample,
)
from sofar_agent.spatial.poses import Array

AUTHORS_VOTES = 12


def authors_procedure(
    model: PointSO, points: Array, phrases: Sequence[str], *, colors: Array | None = None, seed: int = 0
) -> Array:
    """(len(phrases), 3) unit vectors, each the mean of a whole float32 pass over each of 12 resamplings.

    The authors' service averages the votes of different phrases; here each phrase keeps its own. Patching
    and text use this package's quicker code, so timing this understates what their service takes.
    """
    config, rng = model.network.config, np.random.default_rng(seed)
    cloud = coloured_cloud(points, colors)
    samples = [normalise(resample(cloud, config.points, rng)) for _ in range(AUTHORS_VOTES)]
    totals = np.zeros((len(phrases), 3))
    for total, text in zip(totals, model.tower.encode(phrases).to(model.device), strict=True):
        for start in range(0, AUTHORS_VOTES, model.batch_size):
            # They patch a sample anew for each phrase, from a random first centre.
            batch = [
                make_patches(rng.permutation(s), config) for s in samples[start : start + model.batch_size]
            ]
            groups = torch.from_numpy(np.stack([patches.groups for patches in batch])).to(model.device)
            centres = torch.from_numpy(np.stack([patches.centres for patches in batch])).to(model.device)
            with torch.no_grad():
                total += model.network(groups, centres, text.expand(len(batch), -1)).sum(dim=0).cpu().numpy()
    return totals / np.linalg.norm(totals, axis=1, keepdims=True)
