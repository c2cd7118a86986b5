"""The chance that an answer is within 45 degrees, as a logistic function of a few signs."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from sofar_agent.perception.orientation.scorer.answers import Guess, equivalents
from sofar_agent.spatial.poses import Array

SIGNS = ("bias", "chance", "worst chance", "share", "familiar shape", "name misfit", "new name")
SURE_ABOVE = 0.8
SMALLEST_CHANCE = 0.003
"""Past this the network's chances say no more, and would drown the other signs."""


@dataclass(frozen=True)
class Calibration:
    weights: tuple[float, ...] = (0.0, 1.0, *(0.0,) * (len(SIGNS) - 2))
    """One for each of `SIGNS`. The default takes the network at its word."""

    def __post_init__(self) -> None:
        if len(self.weights) != len(SIGNS) or not np.isfinite(self.weights).all():
            raise ValueError(f"a calibration has {len(SIGNS)} finite weights")

    def confidence(self, signs: Array) -> Array:
        """Capped by the network's own chance, which alone knows that a part is absent."""
        return expit(np.minimum(signs @ np.array(self.weights), signs[..., SIGNS.index("chance")] + 0.5))


def shape_signs(shape: Array, known_names: Array, name: Array | None) -> Array:
    """How like a known family the shape is, and how well the name goes with it. All are unit embeddings."""
    familiar = float((known_names @ shape).max())
    if name is None:
        return np.array([familiar, 0, 0])
    return np.array([familiar, max(familiar - float(name @ shape), 0), 1 - float((known_names @ name).max())])


def answer_signs(found: list[Guess], of_shape: Array) -> Array:
    best = found[0]
    share = best.share + sum(guess.share for guess in equivalents(found))
    chances = np.clip([best.chances.mean(), best.chances.min()], SMALLEST_CHANCE, 1 - SMALLEST_CHANCE)
    return np.array([1, *logit(chances), share, *of_shape])
