"""From the network's scores over several resamplings to one answer, and the evidence for trusting it."""

from dataclasses import dataclass, replace

import numpy as np

from sofar_agent.spatial.poses import Array

VOTE_WIDTH_RAD = np.radians(18)
"""Candidates about this close back the same answer."""
REFINE_WIDTH_RAD = np.radians(6)
DISTINCT_COS = np.cos(np.radians(50))
SYMMETRIC_COS, OPPOSITE_COS = np.cos(np.radians([80, 155]))
MAX_GUESSES = 6
EQUIVALENT_CHANCE = 0.8
"""Two ends of which only one is right share a chance of one; two that are both right each have it."""


@dataclass(frozen=True, eq=False)
class Guess:
    vector: Array
    share: float
    """Its part of the vote for the single nearest candidate."""
    chances: Array
    """The network's chance that it is right, in each resampling."""


def guesses(directions: Array, right: Array, nearest: Array) -> list[Guess]:
    """Distinct answers, best first.

    `directions` is (R, C, 3), zero where padded. `right` and `nearest` (R, C) are the network's chances.
    """
    flat, votes = directions.reshape(-1, 3), nearest.ravel() / len(nearest)
    cosines = flat @ flat.T
    near = _bump(cosines, VOTE_WIDTH_RAD)
    backing = (near + 0.2 * _bump(cosines, REFINE_WIDTH_RAD)) @ votes
    backing *= 0.05 + near @ (votes * right.ravel()) / (near @ votes + 1e-30)
    free = np.abs(flat).sum(axis=1) > 0
    found: list[Guess] = []
    while free.any() and len(found) < MAX_GUESSES:
        vector = flat[np.where(free, backing, -1).argmax()]
        free &= flat @ vector < DISTINCT_COS
        for _ in range(2):
            pull = (_bump(flat @ vector, REFINE_WIDTH_RAD) * votes) @ flat + 1e-20 * vector
            vector = pull / np.linalg.norm(pull)
        around = _bump(directions @ vector, VOTE_WIDTH_RAD)
        chances = np.where(around > 0.3, right, 0).max(axis=1)
        found.append(Guess(vector, float(around.ravel() @ votes), chances))
    return found


def equivalents(found: list[Guess]) -> list[Guess]:
    """The guesses that are as right as the best. One under a quarter turn away is only doubt."""
    right = found[:1] if found[0].chances.mean() >= EQUIVALENT_CHANCE else []
    for guess in found[1:] if right else ():
        apart = all(guess.vector @ other.vector < SYMMETRIC_COS for other in right)
        if apart and guess.chances.mean() >= EQUIVALENT_CHANCE:
            opposite = [-other.vector for other in right if guess.vector @ other.vector < OPPOSITE_COS]
            right.append(replace(guess, vector=opposite[0]) if opposite else guess)
    return right[1:]


def _bump(cosines: Array, width_rad: float) -> Array:
    return np.exp((cosines - 1) / width_rad**2)
