"""Weighing what shape says of a direction against what pictures say, by Bayes' rule over candidates."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import softmax

from sofar_agent.perception.orientation.scorer.confidence import SURE_ABOVE
from sofar_agent.spatial.directions import Direction
from sofar_agent.spatial.poses import UP, Array
from sofar_agent.spatial.shapes import Shape

DISTINCT_COS, RIGHT_COS, RESTING_COS = np.cos(np.radians([25, 45, 15]))
ENDS = {"top": 1.0, "bottom": -1.0}
ROUND_RATIO, SQUARE_RATIO, LONG_RATIO = 1.2, 1.08, 1.27
ONE_OF_A_PAIR = {"top", "bottom", "base", "lid", "cap", "front", "back", "up", "down"}
MAX_SHAPE_CHANCE = 0.97
TIED_CHANCE = 0.55
"""Shape calls a long box's ends its top by convention. Its print may well run the other way."""
NO_ANSWER_SHARES = (0.3, 0.05)
"""Of shape's doubt, this much is that the object lacks the part: if none like it has one, and if all do."""
CLEAR_LOG_ODDS = 0.7
DISPUTED_CHANCE = 0.7
"""The most for an answer that shape doubts, and that the pictures do not put first."""
UNTIED_ABOVE = 0.9
"""One of several ends that shape finds equally right must be this likely for the others to be dropped."""
STANDING_ODDS, UPSIDE_DOWN_ODDS, LEANING_ODDS = 2.0, 0.7, 0.5
"""How things rest on tables, against lying on a side."""


@dataclass(frozen=True, eq=False)
class Candidates:
    """Distinct unit vectors, (N, 3), of which the first `tied` are shape's equally right answers."""

    vectors: Array
    tied: int

    @classmethod
    def of(cls, by_shape: Direction, others: Iterable[Array]) -> "Candidates":
        """Where two nearly agree the earlier is kept, so give the more exact first."""
        vectors = list(by_shape.options)
        for vector in others:
            if max(vector @ kept for kept in vectors) < DISTINCT_COS:
                vectors.append(vector)
        return cls(np.array(vectors), len(by_shape.options))


def is_in_doubt(phrase: str, by_shape: Direction, *, has_print: bool = True) -> bool:
    """Whether pictures may tell more. They may of a can's like ends, but never of its two "flat ends"."""
    is_tied = bool(by_shape.equivalents) and not ONE_OF_A_PAIR.isdisjoint(phrase.lower().split())
    return not by_shape.sure or (is_tied and has_print)


def unless_printed(phrase: str, direction: Direction, shape: Shape) -> Direction:
    """Either end of a can or a long box may be its top. Of a squarish box, only the print can tell."""
    if phrase not in ENDS or not direction.equivalents:
        return direction
    axes, size = shape.box
    along = int(np.argmax(np.abs(axes @ direction.vector)))
    wide, narrow = np.delete(size, along)
    even_ratio = SQUARE_RATIO if shape.is_boxy else ROUND_RATIO
    told = wide < even_ratio * narrow or size[along] > LONG_RATIO * wide
    return direction if told else replace(direction, sure=False, confidence=min(direction.confidence, 0.5))


def resting_log_odds(tops: Array) -> Array:
    """For candidates for the top of a thing that rests on a level support."""
    heights = tops @ UP
    is_level = np.abs(heights) < np.sqrt(1 - RESTING_COS**2)
    cases = [heights > RESTING_COS, heights < -RESTING_COS, is_level]
    return np.log(np.select(cases, [STANDING_ODDS, UPSIDE_DOWN_ODDS, 1.0], LEANING_ODDS))


def weigh(
    by_shape: Direction,
    candidates: Candidates,
    log_odds: Array,
    known_share: float,
    at_rest: Array | float = 0.0,
) -> Direction:
    """The direction, given each candidate's log odds by evidence that shape did not have.

    `known_share` is the share of things like this one that have such a direction. `at_rest` adds log odds
    for how things tend to rest, which cannot make an answer sure against the pictures.
    """
    vectors, tied = candidates.vectors, candidates.tied
    chance = min(by_shape.confidence, TIED_CHANCE if tied > 1 else MAX_SHAPE_CHANCE)
    no_answer = (1 - chance) * np.interp(known_share, (0, 1), NO_ANSWER_SHARES)
    prior = np.full(len(vectors), (1 - chance - no_answer) / len(vectors))
    prior[:tied] += chance / tied
    chances = softmax(np.log([*prior, no_answer]) + np.append(log_odds + at_rest, 0))[:-1]

    order = np.argsort(-chances)
    best, ranked = vectors[order[0]], tuple(vectors[order])
    confidence = float(chances[vectors @ best > RIGHT_COS].sum())
    if not by_shape.sure and vectors[log_odds.argmax()] @ best < RIGHT_COS:
        confidence = min(confidence, DISPUTED_CHANCE)
    if tied == 1 or confidence > UNTIED_ABOVE or log_odds.max() > log_odds[:tied].max() + CLEAR_LOG_ODDS:
        return Direction(best, confidence, confidence >= SURE_ABOVE, (), ranked)
    if log_odds[0] + CLEAR_LOG_ODDS > log_odds[:tied].max():
        return by_shape
    first, *others = (vectors[index] for index in order if index < tied)
    return replace(by_shape, vector=first, equivalents=tuple(others), candidates=ranked)
