"""A picture of a cloud from three sides, with an arrow for each direction."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from sofar_agent.errors import InputError
from sofar_agent.perception.pictures import draw_arrow
from sofar_agent.spatial.directions import Direction
from sofar_agent.spatial.poses import Array, look_at

PANEL_PX = 400
RADIUS_PX = 120
ARROW_PX = 165
LINE_PX = 22
MAX_DRAWN_POINTS = 16_000
EYES = ((1.0, -1.0, 0.7), (1.0, 1.0, 0.7), (-0.6, 0.0, -1.0))
COLOURS = ("#d62728", "#1f77b4", "#2ca02c", "#ff7f0e", "#9467bd", "#17becf", "#8c564b", "#e377c2")
PLAIN_GREY = 170


def check_picture_path(path: Path) -> None:
    if path.suffix.lower() not in (".png", ".jpg", ".jpeg") or not path.parent.is_dir():
        raise InputError(
            f"Cannot write the picture {path}. Give a .png or .jpg file in a folder that exists."
        )


def draw_arrows(points: Array, colors: Array | None, directions: Mapping[str, Direction]) -> Image.Image:
    """An answer that is not sure gets a thin arrow, and every equivalent gets its own."""
    step = -(-len(points) // MAX_DRAWN_POINTS)
    cloud = np.array(points[::step], float)
    shades = (
        np.full(cloud.shape, PLAIN_GREY) if colors is None else np.nan_to_num(colors[::step]).clip(0, 255)
    )
    finite = np.isfinite(cloud).all(axis=1)
    cloud, shades = cloud[finite], shades[finite]
    if len(cloud):
        cloud -= cloud.mean(axis=0)
        cloud /= np.linalg.norm(cloud, axis=1).max() or 1
    picture = Image.new("RGB", (PANEL_PX * len(EYES), PANEL_PX + LINE_PX * (len(directions) + 1)), "white")
    pen, font = ImageDraw.Draw(picture), ImageFont.load_default(16)
    for panel, eye in enumerate(EYES):
        axes, centre = look_at(eye, (0, 0, 0))[:3, :3], np.array([panel + 0.5, 0.5]) * PANEL_PX
        _draw_points(pen, cloud @ axes, shades, centre)
        corner = centre + np.array([-0.38, 0.38]) * PANEL_PX
        for letter, axis in zip("xyz", axes[:, :2], strict=True):
            pen.line([*corner, *(corner + 25 * axis)], "grey")
            pen.text(tuple(corner + 34 * axis), letter, "grey", font, anchor="mm")
        for index, direction in enumerate(directions.values()):
            for vector in direction.options @ axes:
                # Each phrase stops a little shorter, so that two which agree both show.
                tip = centre + vector[:2] * (ARROW_PX - 14 * (index % 4))
                draw_arrow(pen, centre, tip, COLOURS[index % len(COLOURS)], width=5 if direction.sure else 1)
    for index, (phrase, direction) in enumerate(directions.items()):
        text = f"{phrase}: {direction.confidence:.2f}" + ("" if direction.sure else ", not sure")
        pen.text(
            (12, PANEL_PX + LINE_PX * index), " ".join(text.split()), COLOURS[index % len(COLOURS)], font
        )
    return picture


def _draw_points(pen: ImageDraw.ImageDraw, seen: Array, shades: Array, centre: Array) -> None:
    order = np.argsort(-seen[:, 2])
    lit = (shades * (0.7 - 0.3 * seen[:, 2:])).astype(int)
    for (x, y), shade in zip(
        (centre + seen[order, :2] * RADIUS_PX).tolist(), lit[order].tolist(), strict=True
    ):
        pen.rectangle((x - 1, y - 1, x + 1, y + 1), tuple(shade))
