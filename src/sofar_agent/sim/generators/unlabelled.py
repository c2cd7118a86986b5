"""Designs with no labelled directions. A scene may name them, and the orientation model never sees them."""

from dataclasses import replace

import numpy as np
from PIL import Image, ImageDraw

from sofar_agent.sim.generators.design import Design, Draw
from sofar_agent.sim.generators.paint import BLUE, TEAL, WHITE, Colour, Painter, mottled
from sofar_agent.sim.generators.shapes import blob, cuboid, lathe, rod, vessel

PURPLE, SHEEN, LEAF = (62, 22, 78), (104, 48, 124), (84, 140, 52)


def eggplant(d: Draw) -> Design:
    length, r, bow = d(0.08, 0.2, 0.105), d(0.018, 0.035, 0.0215), d(0.3, 1.2, 0.7)
    profile = [(0, 0.1), (0.04, 0.7), (0.25, 1.08), (0.55, 0.86), (0.85, 0.6), (1, 0.3)]
    body = lathe([(t * length, g * r) for t, g in profile], smooth=True, depth=0.9).convex()
    sepal = blob(0.1 * r, 0.26 * r, 0.13 * length).turned("y", -12).at(0.53 * r, 0, 0.87 * length)
    green = [
        lathe([(0.88 * length, 0.58 * r), (length, 0.42 * r), (1.03 * length, 0.15 * r)]),
        rod((0, 0, length), (0, 0, 1.17 * length), 0.17 * r),
        *sepal.around("z", 5),
    ]
    parts = [body.painted(PURPLE, mottled(PURPLE, SHEEN, 7, 2)), *(p.painted(LEAF).detail() for p in green)]
    bent = [part.forward().bent("y", lambda p: bow * p[:, 0] ** 2) for part in parts]
    return Design("eggplant", bent, {}, 600)


def towel(d: Draw) -> Design:
    """Folded once. It is rigid, as everything here is."""
    side, layer, colour = d(0.1, 0.25, 0.125), d(0.003, 0.006, 0.004), d.any(BLUE, TEAL)
    under = cuboid(side, side, layer, 0.45)
    over = cuboid(0.95 * side, side, layer, 0.45).turned("z", d(0, 4, 2.5)).at(0.025 * side, 0, layer)
    fold = rod((side / 2 - layer, -side / 2, layer), (side / 2 - layer, side / 2, layer), layer).detail()
    parts = [part.painted(colour, _terry(colour)) for part in (under, over, fold)]
    from_above = [replace(part, uv=0.5 + 0.9 * part.vertices[:, :2] / side) for part in parts]
    return Design("towel", from_above, {}, 400)


def woven_basket(d: Draw, colour: Colour) -> Design:
    r, h = d(0.07, 0.14, 0.085), d(0.04, 0.09, 0.055)
    profile = [(0, 0.86 * r), (0.85 * h, 0.96 * r), (0.87 * h, r), (h, r)]
    return Design(
        "basket", [vessel(profile, 0.004, depth=0.76, power=5).painted(colour, _weave(colour))], {}, 900
    )


def _terry(colour: Colour) -> Painter:
    """Loops of pile, with two woven stripes near each end."""

    def paint() -> Image.Image:
        pile = np.random.default_rng(0).uniform(0.75, 1.25, (128, 128, 1))
        cloth = np.broadcast_to(np.array(colour, float), (128, 128, 3)).copy()
        cloth[np.r_[18:23, 27:29, 99:101, 105:110]] = WHITE
        return Image.fromarray(np.clip(cloth * pile, 0, 255).astype(np.uint8))

    return paint


def _weave(colour: Colour) -> Painter:
    def paint() -> Image.Image:
        image = Image.new("RGB", (576, 256), tuple(int(0.45 * value) for value in colour))
        pen = ImageDraw.Draw(image)
        for row, top in enumerate(range(0, 256, 8)):
            for left in range(-12 * (row % 2), 576, 24):
                pen.rounded_rectangle((left + 1, top + 1, left + 21, top + 6), 3, colour)
        return image

    return paint
