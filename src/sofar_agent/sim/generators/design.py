"""What a family is given (`Draw`) and what it gives back (`Design`).

Families work in metres, with z up. A thing with a front faces +x, and a tool lies with its working end at +x.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeVar

import numpy as np

from sofar_agent.sim.generators.paint import BRIGHT, Colour
from sofar_agent.sim.generators.part import Part

T = TypeVar("T")

Direction = tuple[tuple[float, float, float], ...]
"""Equally right unit vectors. Adding two joins them, so `UP + DOWN` is "either end"."""
Labels = Mapping[Direction, str]
"""A direction to its phrases, separated by commas."""

UP: Direction = ((0, 0, 1),)
DOWN: Direction = ((0, 0, -1),)
AHEAD: Direction = ((1, 0, 0),)
BEHIND: Direction = ((-1, 0, 0),)
LEFT: Direction = ((0, 1, 0),)
RIGHT: Direction = ((0, -1, 0),)

STANDING: Labels = {UP: "top", DOWN: "bottom"}
OPEN: Labels = {UP: "top, opening", DOWN: "bottom"}
FACING: Labels = {**STANDING, AHEAD: "front", BEHIND: "back"}

TYPICAL_SPREAD = 0.06
"""How far a typical object's measures stray from the usual ones, as a share of them."""
TIED_SIDES = 1.12
"""Sides of a box within this ratio look equally long."""


@dataclass(frozen=True)
class Design:
    name: str
    parts: Sequence[Part]
    directions: Labels
    density_kg_m3: float = 700
    texture_directions: Labels = field(default_factory=dict)


@dataclass(frozen=True)
class Draw:
    """Seeded choices: wide ones for training, or everyday ones when `typical`."""

    rng: np.random.Generator
    typical: bool

    def __call__(self, low: float, high: float, usual: float | None = None) -> float:
        """A measure in the range, or one near `usual` (by default the middle) when typical."""
        if not self.typical:
            return self.rng.uniform(low, high)
        usual = (low + high) / 2 if usual is None else usual
        return usual * (1 + self.rng.uniform(-TYPICAL_SPREAD, TYPICAL_SPREAD))

    def chance(self, probability: float) -> bool:
        """A typical object has the features that most have."""
        return probability >= 0.5 if self.typical else self.rng.random() < probability

    def style(self, *options: T) -> T:
        """The first option is the typical one."""
        return options[0] if self.typical else self.any(*options)

    def any(self, *options: T) -> T:
        return options[self.rng.integers(len(options))]

    def colour(self) -> Colour:
        return self.any(*BRIGHT)


def towards(x: float, y: float, z: float) -> Direction:
    length = float(np.linalg.norm([x, y, z]))
    return ((x / length, y / length, z / length),)


def when(present: object, phrases: str) -> str:
    """More phrases for a direction, if this object has the part."""
    return f", {phrases}" if present else ""


def box_labels(size: Sequence[float], *, ends: bool = True) -> Labels:
    """The faces of a plain box. With `ends`, either end of its longest side is also its top and bottom."""
    axes = list(zip(size, (AHEAD + BEHIND, LEFT + RIGHT, UP + DOWN), strict=True))
    if max(size) < min(size) * TIED_SIDES**2:
        return {}
    longest = sum((axis for side, axis in axes if side * TIED_SIDES > max(size)), ())
    shortest = sum((axis for side, axis in axes if side < min(size) * TIED_SIDES), ())
    return {shortest: "largest face", longest: "smallest face" + when(ends, "top, bottom")}
