"""Bottles, cans and boxes."""

import numpy as np

from sofar_agent.hardware.sim.generators.design import (
    AHEAD,
    DOWN,
    STANDING,
    UP,
    Design,
    Draw,
    Labels,
    box_labels,
)
from sofar_agent.hardware.sim.generators.paint import BLUE, GLASS, GREEN, ORANGE, RED, STEEL, WHITE, label
from sofar_agent.hardware.sim.generators.part import Part
from sofar_agent.hardware.sim.generators.shapes import arc, cuboid, disc, lathe

PRINTED: Labels = {AHEAD: "front, label"}
CAPPED: Labels = {UP: "top, cap, opening, pour out", DOWN: "bottom"}


def sleeve(d: Draw, word: str, r: float, low: float, high: float, depth: float = 1, power: float = 2) -> Part:
    """A printed label, just proud of a straight wall of radius `r`."""
    colour = d.any(RED, BLUE, GREEN)
    band = lathe([(low, r + 0.0003), (high, r + 0.0003)], depth=depth, power=power)
    return band.painted(colour, label(word, colour, colour, np.pi * r * (1 + depth) / (high - low))).skin()


def bottle(d: Draw) -> Design:
    r = d(0.02, 0.048, 0.029)
    h = d(0.165, 0.195, 0.18) if d.typical else r * d(3.6, 9)
    neck, shoulder = r * d(0.25, 0.62, 0.42), h * d(0.45, 0.8, 0.62)
    cap = h * d(0.05, 0.13, 0.085)
    throat = shoulder + (h - cap - shoulder) * d(0.35, 0.95, 0.85)
    waist, power = d.style(1, 1, d(0.8, 0.95)), d.style(2, 2, 2, 4)
    profile = [
        (0, 0.9 * r),
        (0.02 * h, r),
        (0.2 * shoulder, r),
        (0.5 * shoulder, r * waist),
        (0.85 * shoulder, r),
    ]
    curve = d(0.5, 1.3, 0.75)
    for t in np.linspace(0, 1, 7):
        profile.append(
            (shoulder + t * (throat - shoulder), neck + (r - neck) * np.cos(t * np.pi / 2) ** (2 * curve))
        )
    name, word, colour = d.any(("water", "WATER", GLASS), ("juice", "JUICE", ORANGE), ("soda", "SODA", GREEN))
    parts = [
        lathe([*profile, (h - cap, neck)], power=power).painted(colour),
        disc(neck * d(1.03, 1.3), cap).at(z=h - cap).painted(d.any(BLUE, RED, WHITE)),
    ]
    if waist == 1:
        parts.append(sleeve(d, word, r, 0.3 * shoulder, 0.85 * shoulder, power=power))
    name = d.style("bottle", "bottle", f"{name} bottle", "wine bottle")
    return Design(name, parts, CAPPED, 500, PRINTED if waist == 1 else {})


def can(d: Draw) -> Design:
    r = d(0.025, 0.052, 0.031)
    h = r * d.style(d(2.3, 4.6, 3.3), d(2.3, 3.6), d(0.65, 1.6))
    sink, edge = d(0.001, 0.004), d(0.94, 0.98)
    end = [(sink, 0.9 * r * edge), (0, r * edge), (0, r * 1.025), (0.003, r * 1.025), (0.0035, r)]
    word = d.any("SOUP", "BEANS", "CORN", "TOMATO")
    parts = [
        lathe([*end, *((h - z, radius) for z, radius in reversed(end))]).painted(STEEL).convex(),
        sleeve(d, word, r, 0.005, h - 0.005),
        arc(0.28 * r, 0.2 * r, 0.001).at(0.4 * r, 0, h - sink).painted(WHITE).detail(),
    ]
    name = d.style("can", "tin can", "tuna can" if h < 2 * r else "soup can")
    return Design(name, parts, {UP + DOWN: "top, bottom, flat end"}, 800, {**STANDING, **PRINTED})


def box(d: Draw) -> Design:
    z = d(0.07, 0.3, 0.14)
    y = z * d(0.3, 0.95, 0.68)
    x = y * d(0.2, 0.9, 0.46)
    word, colour = d.any("CEREAL", "CRACKERS", "PASTA", "COOKIES", "TEA"), d.any(RED, BLUE, GREEN, ORANGE)
    painter = label(word, colour, colour, 2 * (x + y) / z, 0.44 * y / (x + y))
    body = cuboid(x, y, z, d(0.01, 0.08, 0.02)).painted(colour, painter)
    name = d.style("box", "box", f"{word.lower().removesuffix('s')} box", "package")
    return Design(name, [body], box_labels((x, y, z)), 300, {**STANDING, **PRINTED})


FAMILIES = (bottle, can, box)
