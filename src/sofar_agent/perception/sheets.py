"""Several pictures as one."""

from collections.abc import Sequence

from PIL import Image

GUTTER_PX = 8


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
