"""Laying pictures out: several as one, and labels that keep clear of each other."""

from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from sofar_agent.spatial.poses import Array

GUTTER_PX = 8
FONT_PX, PADDING_PX, MAX_LABEL_CHARS = 26, 6, 32
ROWS_TRIED = (0, 1, -1, 2, -2, 3, -3, 4, -4)


def side_by_side(images: Sequence[Image.Image]) -> Image.Image:
    """From left to right, with a white gutter between them."""
    width = sum(image.width + GUTTER_PX for image in images) - GUTTER_PX
    sheet, left = Image.new("RGB", (width, max(image.height for image in images)), "white"), 0
    for image in images:
        sheet.paste(image, (left, 0))
        left += image.width + GUTTER_PX
    return sheet


def stacked(images: Sequence[Image.Image]) -> Image.Image:
    """From top to bottom."""
    mirror = Image.Transpose.TRANSPOSE
    return side_by_side([image.transpose(mirror) for image in images]).transpose(mirror)


class Labels:
    """Gathers labels, and draws them last, over all else in a picture."""

    def __init__(self, image: Image.Image) -> None:
        self._image, self._font = image, ImageFont.load_default(FONT_PX)
        self._placed: list[tuple[Array, Array, str, str]] = []
        """Each one's centre, half its size, its text and its colour."""

    def add(self, at: Array, text: str, ink: str, way: Array | None = None) -> None:
        """Put a label on a pixel, or just past it along `way`, in the nearest row that is free."""
        text = " ".join(text.split())[:MAX_LABEL_CHARS]
        if not text:
            return
        half = np.array([self._font.getlength(text), FONT_PX]) / 2 + (PADDING_PX, PADDING_PX / 2)
        wanted = at if way is None else at + way * (half + PADDING_PX)
        rows = [wanted + np.array([0, row * (2 * half[1] + 1)]) for row in ROWS_TRIED]
        places = np.clip(rows, half, self._image.size - half)
        if way is not None:
            # At the picture's edge a label would be pushed back over what it labels.
            places = places[
                np.argsort(np.all(abs(places - at) < half + PADDING_PX - 1, axis=1), kind="stable")
            ]
        self._placed.append((min(places, key=lambda place: self._clashes(place, half)), half, text, ink))

    def draw(self) -> None:
        draw = ImageDraw.Draw(self._image)
        for center, half, text, ink in self._placed:
            draw.rounded_rectangle([*(center - half), *(center + half)], 6, fill=ink, outline="white")
            draw.text(center.tolist(), text, "white", self._font, anchor="mm")

    def _clashes(self, place: Array, half: Array) -> int:
        return sum(bool(np.all(abs(place - center) < half + other)) for center, other, *_ in self._placed)
