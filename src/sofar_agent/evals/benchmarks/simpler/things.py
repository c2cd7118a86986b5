"""Generated stand-ins for SimplerEnv's objects, by the names in its sentences and at about their sizes."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache, partial

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from sofar_agent.sim.generators import unlabelled
from sofar_agent.sim.generators.catalogue import build
from sofar_agent.sim.generators.design import Design, Draw
from sofar_agent.sim.generators.families import cutlery, fruit, packaging, tableware, toiletries
from sofar_agent.sim.generators.paint import BLUE, GREEN, RED, STEEL, WHITE, YELLOW, Colour
from sofar_agent.sim.generators.part import resized
from sofar_agent.sim.generators.shapes import cuboid
from sofar_agent.sim.object_model import ObjectModel

Family = Callable[[Draw], Design]
OPENED_CAN_KG_M3, TOY_FRUIT_KG_M3 = 50, 200
CUBE_M = 0.03


@lru_cache(maxsize=32)
def thing(name: str, seed: int) -> ObjectModel:
    return build(replace(_FAMILIES[name](Draw(np.random.default_rng(seed), typical=True)), name=name))


def _can(word: str, ground: Colour, ink: Colour, d: Draw) -> Design:
    """It bears its name in plain type and its brand's colour, and no logo."""

    def paint() -> Image.Image:
        image = Image.new("RGB", (540, 256), ground)
        for x in (90, 270, 450):
            font = ImageFont.load_default(min(80, 16_000 / ImageFont.load_default(100).getlength(word)))
            ImageDraw.Draw(image).text((x, 128), word, ink, font, anchor="mm", stroke_width=2)
        return image

    design = packaging.drink_can(d)
    parts = [part.painted(ground, paint) if part.painter else part for part in design.parts]
    return replace(design, parts=parts, density_kg_m3=OPENED_CAN_KG_M3)


def _blue_bottle(d: Draw) -> Design:
    design = packaging.bottle(d)
    body, cap = design.parts[:2]
    return replace(design, parts=[body.painted(BLUE), cap.painted(WHITE)], density_kg_m3=OPENED_CAN_KG_M3)


def _toy(family: Family, d: Draw) -> Design:
    return replace(family(d), density_kg_m3=TOY_FRUIT_KG_M3)


def _sized(family: Family, length_m: float, d: Draw) -> Design:
    design = family(d)
    length_now_m = np.ptp(np.concatenate([part.vertices for part in design.parts]), axis=0).max()
    return replace(design, parts=resized(length_m / length_now_m, *design.parts))


def _block(colour: Colour, d: Draw) -> Design:
    return Design("block", [cuboid(CUBE_M, CUBE_M, CUBE_M, 0.04).painted(colour)], {}, 1000)


_FAMILIES: dict[str, Family] = {
    "coke can": partial(_can, "Coke", RED, WHITE),
    "pepsi can": partial(_can, "pepsi", BLUE, WHITE),
    "7up can": partial(_can, "7up", GREEN, WHITE),
    "redbull can": partial(_can, "Red Bull", STEEL, RED),
    "blue plastic bottle": _blue_bottle,
    "apple": partial(_toy, fruit.apple),
    "orange": partial(_toy, fruit.orange),
    "sponge": toiletries.sponge,
    "spoon": partial(_sized, cutlery.spoon, 0.14),
    "towel": unlabelled.towel,
    "carrot": partial(_sized, fruit.carrot, 0.135),
    "plate": partial(_sized, tableware.plate, 0.135),
    "green block": partial(_block, GREEN),
    "yellow block": partial(_block, YELLOW),
    "eggplant": unlabelled.eggplant,
    "yellow basket": partial(unlabelled.woven_basket, colour=YELLOW),
}
