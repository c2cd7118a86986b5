"""Colours, and painters that make a texture only when it is asked for."""

from collections.abc import Callable

import numpy as np
from PIL import Image, ImageDraw, ImageFont

Colour = tuple[int, int, int]
Painter = Callable[[], Image.Image]

WHITE: Colour = (240, 238, 232)
BLACK: Colour = (32, 32, 35)
GREY: Colour = (120, 123, 128)
STEEL: Colour = (176, 181, 188)
IRON: Colour = (78, 82, 90)
BRASS: Colour = (200, 162, 70)
WOOD: Colour = (196, 144, 84)
BROWN: Colour = (96, 62, 36)
RED: Colour = (200, 36, 34)
ORANGE: Colour = (238, 130, 26)
YELLOW: Colour = (240, 200, 44)
GREEN: Colour = (44, 140, 66)
BLUE: Colour = (36, 88, 186)
TEAL: Colour = (30, 146, 156)
GLASS: Colour = (164, 204, 228)
BRIGHT = (RED, ORANGE, YELLOW, GREEN, BLUE, TEAL)

LABEL_HEIGHT_PX = 256


def label(word: str, ground: Colour, ink: Colour, aspect: float, panel: float = 0.36) -> Painter:
    """A print that wraps round a part: a title and a picture in front, the title and small print behind.

    `aspect` is the girth over the height, and `panel` the share of the girth that one side's print takes.
    """

    def paint() -> Image.Image:
        height = LABEL_HEIGHT_PX
        width = int(height * np.clip(aspect, 0.5, 6))
        image = Image.new("RGB", (width, height), ground)
        pen = ImageDraw.Draw(image)
        half = panel * width / 2
        size = min(0.24 * height, 200 * half / ImageFont.load_default(100).getlength(word))
        font = ImageFont.load_default(size)
        pen.rectangle((0, 0.12 * height, width, 0.42 * height), fill=WHITE)
        pen.rectangle((0, 0.9 * height, width, 0.94 * height), fill=YELLOW)
        for centre in (0.25 * width, 0.75 * width):
            pen.text((centre, 0.27 * height), word, ink, font, anchor="mm", stroke_width=1)
        x, y, r = 0.25 * width, 0.66 * height, min(0.19 * height, 0.8 * half)
        pen.ellipse((x - 1.2 * r, y - r, x + 1.2 * r, y + r), fill=WHITE, outline=YELLOW, width=3)
        for dx, dy, colour in ((-0.45, 0.15, RED), (0.45, 0.15, ORANGE), (0, -0.3, GREEN)):
            left, top = x + (dx - 0.4) * r, y + (dy - 0.4) * r
            pen.ellipse((left, top, left + 0.8 * r, top + 0.8 * r), fill=colour)
        x = 0.75 * width
        pen.rectangle((x - 0.7 * half, 0.48 * height, x + 0.7 * half, 0.85 * height), fill=WHITE)
        for line, y in enumerate(np.linspace(0.53, 0.8, 7) * height):
            pen.line((x - 0.6 * half, y, x + (0.6 - 0.15 * (line % 3)) * half, y), fill=BLACK, width=2)
        return image

    return paint


def mottled(first: Colour, second: Colour, around: int, along: int, strength: float = 1) -> Painter:
    """Smooth noise with so many cells each way. Many around and few along make grain or streaks."""

    def paint() -> Image.Image:
        noise = np.random.default_rng([*first, *second]).random((along, around, 1)) ** 2 * strength
        cells = np.array(first) * (1 - noise) + np.array(second) * noise
        return Image.fromarray(cells.astype(np.uint8)).resize((128, 128), Image.Resampling.BICUBIC)

    return paint


def banded(ground: Colour, *bands: tuple[float, float, Colour]) -> Painter:
    """Rings of colour, each from one share of the way along a part to another."""

    def paint() -> Image.Image:
        image = Image.new("RGB", (8, 256), ground)
        for start, end, colour in bands:
            ImageDraw.Draw(image).rectangle((0, 256 * (1 - end), 8, 256 * (1 - start)), fill=colour)
        return image

    return paint


GRAIN = mottled(WOOD, BROWN, 48, 3, 0.55)
