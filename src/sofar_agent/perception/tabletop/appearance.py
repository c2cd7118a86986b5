"""Plain words for a thing that has no name yet, by its colour and its build."""

import colorsys

import numpy as np

from sofar_agent.spatial.poses import Array
from sofar_agent.spatial.shapes import Shape

HUES_DEG = {"red": 15, "orange": 42, "yellow": 70, "green": 170, "blue": 260, "purple": 300, "pink": 340}
"""Where each ends. Past the last, it is red again."""
GREY_SATURATION, BLACK_VALUE, BROWN_VALUE, WHITE_VALUE = 0.2, 0.2, 0.55, 0.7
TALL_RATIO, LONG_RATIO, FLAT_RATIO, LARGE_M = 1.5, 2.5, 0.25, 0.25


def appearance(colors: Array, shape: Shape) -> str:
    """Such as "tall red thing", from (N, 3) RGB colours of 0 to 255."""
    return " ".join(filter(None, [_build(shape), colour_name(colors), "thing"]))


def colour_name(colors: Array) -> str:
    """The everyday word for the median of (N, 3) RGB colours."""
    hue, saturation, value = colorsys.rgb_to_hsv(*np.median(colors, axis=0) / 255)
    if value < BLACK_VALUE:
        return "black"
    if saturation < GREY_SATURATION:
        return "white" if value > WHITE_VALUE else "grey"
    name = next((name for name, end in HUES_DEG.items() if 360 * hue < end), "red")
    return "brown" if name == "orange" and value < BROWN_VALUE else name


def _build(shape: Shape) -> str:
    length_m, width_m, _ = shape.size
    height_m = shape.top - shape.bottom
    if height_m > TALL_RATIO * 2 * shape.level_radius:
        return "tall"
    if length_m > LONG_RATIO * width_m:
        return "long"
    if height_m < FLAT_RATIO * width_m:
        return "flat"
    return "large" if length_m > LARGE_M else ""
