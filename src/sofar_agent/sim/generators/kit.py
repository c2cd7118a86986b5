"""The vocabulary in which families are written. Each of their modules imports all of it.

Directions, labels and `Draw` come from `design`, colours and textures from `paint`, solids from `shapes`, and
the ways to move and join them from `part`. This module adds the fittings that several families share.
"""

import numpy as np

from sofar_agent.sim.generators.design import *
from sofar_agent.sim.generators.paint import *
from sofar_agent.sim.generators.part import *
from sofar_agent.sim.generators.shapes import *
from sofar_agent.spatial.poses import Array

CERAMIC_KG_M3 = 2000
PRINTED: Labels = {AHEAD: "front, label"}
CAPPED: Labels = {UP: "top, cap, opening, pour out", DOWN: "bottom"}


def grip(d: Draw, length: float, r: float, flat: float = 1) -> Part:
    """A handle from x = -length to 0, of half width `r` and half height `r * flat`."""
    waisted = (0.65, 1, 1.05, 0.95, 0.65, 0.95, 0.6)
    girths = d.style(
        waisted,
        (0.85, 1, 1, 1, 1, 1, 0.9),
        (0.5, 0.95, 1.1, 1, 0.8, 0.7, 0.6),
        (0.8, 1.1, 0.9, 1, 0.9, 0.8, 0.8),
    )
    places = (1, 0.95, 0.7, 0.4, 0.2, 0.08, 0)
    rows = [(-t * length, g * r, g * r * flat) for t, g in zip(places, girths, strict=True)]
    return bar(rows, smooth=True, power=d(2, 3.5, 2.8))


def side_handle(d: Draw, low: tuple[float, float], high: tuple[float, float], reach: float) -> Part:
    """A loop on the -x side of a wall, between two places on it given as (z, radius)."""
    (z0, r0), (z1, r1) = low, high
    far, span = max(r0, r1) + reach, z1 - z0
    ear = [(r1, z1), (far, z1 + 0.12 * span), (far + 0.1 * reach, z0 + 0.3 * span), (r0, z0)]
    square = [(r1, z1), (far - 0.3 * reach, z1), (far, z1), (far, z0), (far - 0.3 * reach, z0), (r0, z0)]
    loop = [(r1, z1), (far, z1), (far, z0), (r0, z0)]
    hook = [(r1, z1), (far, z1 + 0.05 * span), (far, z0 + 0.5 * span), (far, z0)]
    path = [(-r, 0, z) for r, z in d.style(loop, ear, square, loop, ear, hook)]
    return sweep(path, reach * d(0.1, 0.19, 0.15), flat=d(1, 2.2, 1.4), power=d(2, 4, 2.3))


def sleeve(d: Draw, word: str, r: float, low: float, high: float, depth: float = 1, power: float = 2) -> Part:
    """A printed label, just proud of a straight wall of radius `r`."""
    colour = d.any(RED, BLUE, GREEN)
    band = lathe([(low, r + 0.0003), (high, r + 0.0003)], depth=depth, power=power)
    return band.painted(colour, label(word, colour, colour, np.pi * r * (1 + depth) / (high - low))).skin()


def with_lip(body: Part, r: float, h: float, beak: float, start: float, width_rad: float) -> Part:
    """A jug whose rim is pulled out along +x by `beak` times its radius, from `start` of its height up."""

    def pull(points: Array) -> Array:
        ahead = np.exp(-((np.arctan2(points[:, 1], points[:, 0]) / width_rad) ** 2))
        return ahead * np.clip((points[:, 2] / h - start) / (1 - start), 0, 1) * beak * r

    return body.bent("x", pull)
