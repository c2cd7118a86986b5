"""Spots in a picture: the outlines around one that is pointed at, and numbered ones to choose from."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image, ImageDraw

from sofar_agent.perception.photo.regions import Region
from sofar_agent.perception.pictures import close_up, colour, ranked_views
from sofar_agent.perception.sheets import Labels, side_by_side
from sofar_agent.spatial.camera import Frame
from sofar_agent.spatial.clouds import at_most, distances
from sofar_agent.spatial.poses import Array, unit
from sofar_agent.spatial.scene_graph import Body

if TYPE_CHECKING:
    from sofar_agent.perception.models.sam import Sam

WINDOW_SHARE = 0.6
"""Of the picture's shorter side: the square that SAM is shown."""
MAX_FILLED_SHARE = 0.6
"""A mask that fills more of that square is of the table or a wall."""
MARKS, MARGIN, DOT_PX = 10, 1.4, 6


def outlines_at(sam: "Sam", color: Array, pixel: Array) -> list[Region]:
    """What a column and a row may be a pixel of, best first."""
    size = np.array(color.shape[1::-1])
    side = int(WINDOW_SHARE * size.min())
    left, top = np.clip(pixel - side // 2, 0, size - side)
    window = slice(top, top + side), slice(left, left + side)
    masks, qualities = sam.masks(Image.fromarray(color[window]), np.array([pixel - (left, top)]))
    regions = []
    for mask, quality in zip(masks[0], qualities[0], strict=True):
        if 0 < mask.mean() < MAX_FILLED_SHARE:
            whole = np.zeros(color.shape[:2], bool)
            whole[window] = mask
            regions.append(Region(whole, float(quality)))
    return sorted(regions, key=lambda region: -region.quality)


def marked_spots(frames: Sequence[Frame], body: Body) -> tuple[Image.Image, Array]:
    """Two close views of an object with spots numbered from 1, and those spots in the world, (N, 3)."""
    views, points = ranked_views(frames, body.points)[:2], at_most(body.points, 2000)
    is_seen = np.any([frame.sees(points) for frame in views], axis=0)
    points = points[is_seen] if is_seen.any() else points
    # Each next spot is the furthest from those so far, so that every end and protrusion gets one.
    spots = points[[np.linalg.norm(points - body.shape.center, axis=1).argmax()]]
    while len(spots) < min(MARKS, len(points)):
        spots = np.vstack([spots, points[distances(points, spots).argmax()]])
    return side_by_side([_drawn_in(frame, body, spots) for frame in views]), spots


def _drawn_in(frame: Frame, body: Body, spots: Array) -> Image.Image:
    image, to_crop = close_up(frame, body.shape.vertices, MARGIN)
    draw, labels = ImageDraw.Draw(image), Labels(image)
    pixels = frame.project(spots)[0] @ to_crop[:, :2].T + to_crop[:, 2]
    for index in np.flatnonzero(frame.sees(spots)).tolist():
        draw.circle(pixels[index].tolist(), DOT_PX, fill=colour(index), outline="white", width=2)
        labels.add(pixels[index], str(index + 1), colour(index), unit(pixels[index] - image.width / 2 + 1e-9))
    labels.draw()
    return image
