"""Fitting the scorer's confidence to how often it is right, on objects that it never trained on."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from sofar_agent.evals.datasets.labelled import Source, error_rad
from sofar_agent.perception.orientation.scorer.checkpoint import load_scorer
from sofar_agent.perception.orientation.scorer.confidence import SIGNS, Calibration
from sofar_agent.perception.orientation.scorer.model import ScorerModel
from sofar_agent.spatial.poses import Array, unit
from sofar_agent.training.orientation.augment import as_seen
from sofar_agent.training.orientation.texts import NAMELESS_SHARE

RIGHT_WITHIN_RAD = np.radians(45)
UNFAMILIAR_WEIGHT = 0.15
"""The share of questions that the calibration expects to be about families that it was not trained on."""
UNFAMILIAR_FILE = "unfamiliar.npy"
PULL_TO_DEFAULT = 1e-4

Objects = Sequence[tuple[Source, int]]


def calibrate(
    path: Path, seen: Objects, unseen: Objects, views: int, text_encoder: str, earlier_run: Path | None
) -> Calibration:
    """`unseen` objects are of families left out of training.

    A run that trains on every family has none, and borrows the evidence of the run that it started from.
    """
    model = ScorerModel(load_scorer(path), device="cpu", text_encoder=text_encoder)
    familiar, unfamiliar = _evidence(model, seen, views), _evidence(model, unseen, views // 2)
    if not len(unfamiliar) and earlier_run and (earlier_run / UNFAMILIAR_FILE).is_file():
        unfamiliar = np.load(earlier_run / UNFAMILIAR_FILE)
    np.save(path.with_name(UNFAMILIAR_FILE), unfamiliar)
    return fit_calibration(familiar, unfamiliar)


def fit_calibration(familiar: Array, unfamiliar: Array) -> Calibration:
    """Logistic regression. Each row is an answer's `SIGNS`, and then 1 if it was right."""
    rows = np.vstack([familiar, unfamiliar])
    shares = np.repeat(
        [(1 - UNFAMILIAR_WEIGHT) / max(len(familiar), 1), UNFAMILIAR_WEIGHT / max(len(unfamiliar), 1)],
        [len(familiar), len(unfamiliar)],
    )
    signs, right, default = rows[:, :-1], rows[:, -1], np.array(Calibration().weights)

    def cost(weights: Array) -> tuple[float, Array]:
        logits, away = signs @ weights, weights - default
        value = shares @ (np.logaddexp(0, logits) - right * logits) + PULL_TO_DEFAULT * away @ away
        return value, (shares * (expit(logits) - right)) @ signs + 2 * PULL_TO_DEFAULT * away

    return Calibration(tuple(minimize(cost, default, jac=True).x.round(4).tolist()))


def _evidence(model: ScorerModel, objects: Objects, views: int) -> Array:
    rng, rows = np.random.default_rng(0), []
    for choice in np.resize(rng.permutation(len(objects)), views if objects else 0):
        source, index = objects[int(choice)]
        item = source[index]
        cloud, label_map = as_seen(item.cloud[:, :3], rng, stretch=False)
        name = None if rng.random() < NAMELESS_SHARE else item.name
        answers = model.weigh(cloud, list(item.directions), name)
        for answer, right in zip(answers, item.directions.values(), strict=True):
            error = error_rad(answer.guesses[0].vector, unit(right @ label_map.T))
            rows.append([*answer.signs, error < RIGHT_WITHIN_RAD])
    return np.reshape(rows, (-1, len(SIGNS) + 1))
