"""Hand tools, lying flat with the working end at +x."""

from sofar_agent.hardware.sim.generators.design import AHEAD, BEHIND, LEFT, RIGHT, Design, Draw, when
from sofar_agent.hardware.sim.generators.paint import (
    BLACK,
    BLUE,
    GRAIN,
    IRON,
    RED,
    STEEL,
    WOOD,
    YELLOW,
    banded,
)
from sofar_agent.hardware.sim.generators.part import Part, coloured
from sofar_agent.hardware.sim.generators.shapes import bar, blob, cuboid, lathe, sweep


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


def hammer(d: Draw) -> Design:
    length, r = d(0.2, 0.36, 0.25), d(0.01, 0.017, 0.0125)
    nose, tail, half = d(0.035, 0.06), d(0.04, 0.075), r * d(0.85, 1.2)
    neck, sleeve = d(0.55, 0.9, 0.75), d(0.3, 0.6)
    rows = [(-length, 1.2), (-length * (1 - sleeve), 1.1), (-0.25 * length, neck), (half * 1.05, neck)]
    shaft = bar([(x, r * g, 0.8 * r * g) for x, g in rows], power=2.8).painted(WOOD, GRAIN)
    face = half * d(0.95, 1.25)
    poll = lathe(
        [(0, half), (0.55 * nose, half * d(0.6, 1, 0.7)), (0.65 * nose, face), (nose, face)], sides=16
    )
    head = [cuboid(2.2 * half, 2.6 * half, 1.9 * half).at(z=-0.95 * half), poll.sideways()]
    back = d.style("claw", "claw", "claw", "wedge", "ball")
    if back == "claw":
        path = [
            (0, 0, 0.4 * half),
            (0.2 * half, -0.6 * tail, 0.5 * half),
            (-tail * d(0.2, 0.55), -tail, 0.6 * half),
        ]
        claw = sweep(path, [0.9 * half, 0.6 * half, 0.15 * half], flat=0.6, power=4)
        head += [claw, claw.scaled(1, 1, -1)]
    elif back == "wedge":
        head.append(
            bar([(0, half, half), (0.4 * tail, half, half), (tail, 0.1 * half, half)], power=8).turned(
                "z", -90
            )
        )
    else:
        head.append(blob(half, half, half).at(y=-2 * half))
    labels = {AHEAD: "head", BEHIND: "handle", LEFT: "striking face", RIGHT: when(back == "claw", "claw")}
    return Design("hammer", [shaft, *coloured(IRON, *head)], labels, 1800)


def screwdriver(d: Draw) -> Design:
    length, r = d(0.06, 0.125, 0.1), d(0.008, 0.019, 0.014)
    reach, thin = length * d(0.45, 1.7, 0.95), r * d(0.14, 0.28, 0.24)
    tip = d.style((1.3 * thin, 0.2 * thin), (0.2 * thin, 0.2 * thin))
    shaft = bar([(-0.002, thin, thin), (reach - 4 * thin, thin, thin), (reach, *tip)], sides=8)
    colour = d.any(RED, YELLOW, BLUE)
    handle = grip(d, length, r).painted(colour, banded(colour, (0.25, 0.6, BLACK)))
    return Design("screwdriver", [handle, shaft.painted(STEEL)], {AHEAD: "tip", BEHIND: "handle"}, 1400)


FAMILIES = (hammer, screwdriver)
