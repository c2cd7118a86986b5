"""The viewer's picture with something drawn into it: a measured length, or a plan's ghost."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageDraw

from sofar_agent.perception.arrows import ARROW_PX, WIDTH_PX, merged
from sofar_agent.perception.pictures import SCENE_PX, colour, draw_arrow
from sofar_agent.perception.sheets import Labels
from sofar_agent.spatial.camera import Frame
from sofar_agent.spatial.clouds import at_most
from sofar_agent.spatial.poses import Array, unit

ASPECT = 16 / 10
MARGIN, MIN_SHARE = 1.5, 0.3
"""A crop spans this many times what it must show, and at least this share of the frame's width."""
NEAREST_M = 0.05
"""What is nearer to the camera than this, such as the viewer, has no place in its picture."""
SHORTEST_ARROW_PX = 70
GHOST_POINTS, GHOST_RADIUS_M, GHOST_OPACITY = 2500, 0.003, 0.7
GHOST_INK, PATH_INK = "#13853b", "#ffd400"


@dataclass(frozen=True, eq=False)
class Span:
    """A line between two points of the world."""

    ends: Array
    """(2, 3)."""
    text: str = ""
    names: tuple[str, str] = ("", "")
    """What is at each end."""


@dataclass(frozen=True, eq=False)
class Ghost:
    """An object where a plan would leave it."""

    name: str
    points: Array
    colors: Array
    directions: Mapping[str, Array]


def spans_drawn(frame: Frame, spans: Sequence[Span], around: Array) -> Image.Image:
    """A crop that holds the spans and the points `around` them, with a double arrow for each span."""
    view = _Crop(frame, np.concatenate([around, *(span.ends for span in spans)]))
    draw, labels = ImageDraw.Draw(view.image), Labels(view.image)
    for index, span in enumerate(spans):
        ends, ink = view.pixels(span.ends), colour(index)
        if len(ends) < 2:
            for end in ends:
                labels.add(end, f"{span.text} to {span.names[1]}".strip(), ink)
            continue
        middle, way = ends.mean(axis=0), unit(ends[1] - ends[0] + 1e-9)
        is_short = np.linalg.norm(ends[1] - ends[0]) < SHORTEST_ARROW_PX
        for end, outward, name in zip(ends, (-way, way), span.names, strict=True):
            # As in a technical drawing, the arrows of a short length point at it from outside.
            tail = end + SHORTEST_ARROW_PX * outward if is_short else middle
            draw_arrow(draw, tail, end, ink, width=WIDTH_PX - 2)
            labels.add(tail if is_short else end, name, colour(-1), outward)
        labels.add(middle, span.text, ink, 1.6 * np.array([way[1], -way[0]]))
    labels.draw()
    return view.image


def plan_drawn(frame: Frame, ghosts: Sequence[Ghost], path: Array, around: Array) -> Image.Image:
    """A crop with the tool's (N, 3) path, and each ghost with an arrow for each of its directions."""
    view = _Crop(frame, np.concatenate([around, *(ghost.points for ghost in ghosts)]))
    draw, labels = ImageDraw.Draw(view.image), Labels(view.image)
    draw.line(view.pixels(path).ravel().tolist(), fill=PATH_INK, width=4, joint="curve")
    for ghost in ghosts:
        _paint(view, ghost)
        center = ghost.points.mean(axis=0)
        for index, (text, vector) in enumerate(merged(ghost.directions).items()):
            if len(ends := view.pixels(np.array([center, center + 0.01 * vector]))) == 2:
                way = unit(ends[1] - ends[0] + 1e-9)
                draw_arrow(draw, ends[0], ends[0] + ARROW_PX * way, colour(index), width=WIDTH_PX)
                labels.add(ends[0] + ARROW_PX * way, text, colour(index), way)
        if len(pixels := view.pixels(ghost.points)):
            below = np.array([pixels[:, 0].mean(), pixels[:, 1].max()])
            labels.add(below, f"{ghost.name}, planned", GHOST_INK, np.array([0, 1]))
    labels.draw()
    return view.image


def _paint(view: "_Crop", ghost: Ghost) -> None:
    """Blend in its points, furthest first, within a green rim."""
    depths = view.frame.project(ghost.points)[1]
    order = at_most(np.flatnonzero(depths > NEAREST_M), GHOST_POINTS)
    order = order[np.argsort(-depths[order])]
    pixels = view.pixels(ghost.points[order]).tolist()
    radii = (GHOST_RADIUS_M * view.frame.intrinsics.fx * view.scale / depths[order]).tolist()
    layer = view.image.copy()
    draw = ImageDraw.Draw(layer)
    for pixel, radius in zip(pixels, radii, strict=True):
        draw.circle(pixel, radius + 4, fill="#19e66b")
    for pixel, radius, fill in zip(pixels, radii, ghost.colors[order].astype(int).tolist(), strict=True):
        draw.circle(pixel, radius, fill=tuple(fill))
    view.image.paste(Image.blend(view.image, layer, GHOST_OPACITY))


class _Crop:
    """The part of a frame that shows some points, enlarged. It is not turned, so left stays the viewer's."""

    def __init__(self, frame: Frame, points: Array) -> None:
        self.frame, self.scale, self._corner = frame, 1.0, np.zeros(2)
        whole = np.array([frame.intrinsics.width, frame.intrinsics.height], float)
        pixels = self.pixels(points).clip(0, whole)
        low, high = (pixels.min(axis=0), pixels.max(axis=0)) if len(pixels) else (np.zeros(2), whole)
        width = max(MARGIN * ((high - low) * (1, ASPECT)).max(), MIN_SHARE * whole[0])
        size = np.minimum([width, width / ASPECT], whole)
        self._corner, self.scale = ((low + high - size) / 2).clip(0, whole - size), SCENE_PX / size.max()
        box = np.concatenate([self._corner, np.minimum(self._corner + size, whole)]).tolist()
        shown = np.rint(size * self.scale).astype(int).tolist()
        self.image = Image.fromarray(frame.color).resize(shown, Image.Resampling.BILINEAR, tuple(box))

    def pixels(self, points: Array) -> Array:
        """Where the points that lie before the camera are in the crop."""
        pixels, depths = self.frame.project(points)
        return (pixels[depths > NEAREST_M] - self._corner) * self.scale
