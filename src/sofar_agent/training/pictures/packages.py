"""Printed boxes, cans and tins, as dense coloured clouds. Each stands on z and faces +x."""

import numpy as np
from PIL import Image, ImageDraw

from sofar_agent.evals.datasets.labelled import Labelled
from sofar_agent.spatial.poses import Array
from sofar_agent.training.pictures.prints import Printer

LONGEST_PX = 240
X, Y, Z = np.eye(3)
DIRECTIONS = {"top": Z, "bottom": -Z, "front": X, "label": X, "logo": X, "back": -X}


def printed_box(rng: np.random.Generator) -> Labelled:
    """Upright like a cereal box, or lying on its long side like a box of tea."""
    printer, aspect = Printer(rng), np.exp(rng.uniform(-0.6, 0.7))
    size = np.array([rng.uniform(0.15, 0.7) * min(aspect, 1), 1, aspect])
    depth, width, height = (size / size.max() * LONGEST_PX).astype(int).tolist()
    back = printer.front if rng.random() < 0.1 else printer.back
    faces = [
        (printer.front(width, height), X * depth, Y, Z),
        (back(width, height), -X * depth, -Y, Z),
        (printer.back(depth, height), Y * width, -X, Z),
        (printer.back(depth, height), -Y * width, X, Z),
        (printer.flap(width, depth, is_top=True), Z * height, Y, -X),
        (printer.flap(width, depth, is_top=False), -Z * height, Y, X),
    ]
    cloud = np.vstack([_laid(picture, across / 2, right, up) for picture, across, right, up in faces])
    return _labelled(
        "printed_box", str(rng.choice(["box", "cereal box", "cracker box", "package"])), cloud, rng
    )


def printed_can(rng: np.random.Generator) -> Labelled:
    """Round, or with the rounded corners of a tin of meat. Most have a pull tab on top."""
    is_round, aspect = rng.random() < 0.75, np.exp(rng.uniform(-0.9, 0.8))
    power, thin = (2.0, 1.0) if is_round else (rng.uniform(3, 6), rng.uniform(0.45, 0.75))
    width = int(0.8 * LONGEST_PX / max(aspect, 1))
    height = int(width * aspect)

    angles = np.linspace(-0.5, 1.5, 2000) * np.pi
    radii = (np.abs(np.cos(angles) / thin) ** power + np.abs(np.sin(angles)) ** power) ** (-1 / power)
    outline = np.column_stack([np.cos(angles), np.sin(angles)]) * radii[:, None] * width / 2
    along = np.cumsum([0, *np.linalg.norm(np.diff(outline, axis=0), axis=1)])
    girth = int(along[-1])
    print_ = np.array(Printer(rng).wrap(girth, height))
    metal = np.array([(190, 192, 196), (200, 175, 105), (150, 150, 150)][rng.integers(3)])
    print_[: rng.integers(2, 7)] = print_[-rng.integers(2, 7) :] = metal
    rows, columns = np.indices((height, girth)).reshape(2, -1)
    wall = np.column_stack([outline[along.searchsorted(columns)], height / 2 - rows, print_.reshape(-1, 3)])

    has_tab, ends = rng.random() < 0.75, []
    for sign in (1, -1):
        end = _laid(
            _can_end(width, metal, has_tab and sign > 0, rng), sign * Z * (height / 2 - 3), Y, -sign * X
        )
        end[:, 0] *= thin
        inside = np.abs(end[:, 0] / thin) ** power + np.abs(end[:, 1]) ** power < (width / 2) ** power
        ends.append(end[inside])
    names = ["can", "soup can", "soda can", "tuna can"] if is_round else ["tin", "meat can"]
    item = _labelled("printed_can", str(rng.choice(names)), np.vstack([wall, *ends]), rng)
    if has_tab:
        item.directions["pull tab"] = Z[None]
    return item


def _can_end(width: int, metal: Array, has_tab: bool, rng: np.random.Generator) -> Image.Image:
    def shade(factor: float) -> tuple[int, ...]:
        return tuple((metal * factor).clip(0, 255).astype(int).tolist())

    def box(x: float, y: float, across: float, down: float) -> list[float]:
        return (np.array([x - across, y - down, x + across, y + down]) * width / 2 + width / 2).tolist()

    end = Image.new("RGB", (width, width), shade(1))
    pen = ImageDraw.Draw(end)
    for radius in (0.95, *rng.uniform(0.3, 0.9, rng.integers(0, 4))):
        pen.ellipse(box(0, 0, radius, radius), None, shade(rng.uniform(0.6, 1.2)), int(rng.integers(2, 5)))
    if has_tab:
        y, size = rng.uniform(0, 0.5), rng.uniform(0.15, 0.27)
        if y < 0.2:
            pen.ellipse(box(0, 0.5, 0.3, 0.22), shade(rng.uniform(0.2, 1)), shade(0.6), 2)
        pen.rounded_rectangle(box(0, y - 0.1, size, 0.38), size * width / 2, shade(1.15), shade(0.5), 2)
        pen.ellipse(box(0, y - 0.24, 0.7 * size, 0.16), shade(rng.uniform(0.5, 0.95)), shade(0.45), 2)
        pen.ellipse(box(0, y + 0.12, 0.05, 0.05), shade(0.6))
    elif rng.random() < 0.5:
        pen.text((width / 2, width / 2), f"{rng.integers(10**9)}", shade(0.3), anchor="mm")
    return end.rotate(rng.uniform(0, 360), Image.Resampling.BILINEAR, fillcolor=shade(1))


def _laid(picture: Image.Image, middle: Array, right: Array, up: Array) -> Array:
    """A point for each pixel of a flat face."""
    rows, columns = np.indices((picture.height, picture.width)).reshape(2, -1)
    points = middle + np.outer(columns - picture.width / 2, right) - np.outer(rows - picture.height / 2, up)
    return np.hstack([points, np.asarray(picture).reshape(-1, 3)])


def _labelled(family: str, name: str, cloud: Array, rng: np.random.Generator) -> Labelled:
    directions = {phrase: vector[None] for phrase, vector in DIRECTIONS.items()}
    return Labelled(family, name, rng.permutation(cloud), directions, generated=True)
