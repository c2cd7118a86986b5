"""Pictures of regions: crops to name them by, and the scene with masks, marks and arrows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

from sofar_agent.perception.photo.regions import Region
from sofar_agent.perception.pictures import PORTRAIT_PX, SCENE_PX, colour, draw_arrow, draw_tag
from sofar_agent.spatial.camera import Frame
from sofar_agent.spatial.directions import Direction
from sofar_agent.spatial.poses import Array
from sofar_agent.spatial.scene_graph import Body

MARGIN = 1.25
MIN_CROP_PX = 48
VEIL = (160, 160, 160)
TINT = 0.35
TAG_PX = 26
SAME_WAY = 0.95
ARROW_SHARES = (0.07, 0.16)
"""The least and the most of the picture's width that an arrow across the view spans."""


@dataclass(frozen=True, eq=False)
class Arrow:
    key: int
    text: str
    ends: Array
    """The pixels of its tail and its tip."""


def crop_of(color: Array, region: Region, *, alone: bool) -> Array:
    """A square crop. With `alone`, all but the region is painted out."""
    middle, side = (
        region.box.reshape(2, 2).mean(axis=0),
        MARGIN * np.ptp(region.box.reshape(2, 2), axis=0).max(),
    )
    side = max(min(side, max(color.shape)), MIN_CROP_PX)
    box = tuple(np.rint([*(middle - side / 2), *(middle + side / 2)]).astype(int).tolist())
    layers = np.dstack([color, np.where(region.mask, 255, 0 if alone else 255).astype(np.uint8)])
    crop = Image.fromarray(layers).crop(box)
    shown = crop.getchannel("A").filter(ImageFilter.MaxFilter(3))
    crop = Image.composite(crop.convert("RGB"), Image.new("RGB", crop.size, VEIL), shown)
    return np.asarray(crop.resize((PORTRAIT_PX, PORTRAIT_PX), Image.Resampling.BICUBIC))


def marked(
    color: Array,
    regions: Mapping[int, Region],
    labels: Mapping[int, str] | None = None,
    tint: float = 0.0,
    pointing: Sequence[Arrow] = (),
) -> Image.Image:
    """Each region outlined, with its id or label beside it (Set-of-Mark)."""
    scale = SCENE_PX / max(color.shape)
    image = Image.fromarray(color).resize((round(color.shape[1] * scale), round(color.shape[0] * scale)))
    largest_first = sorted(regions, key=lambda key: -regions[key].area)
    for key in largest_first:
        mask = Image.fromarray(regions[key].mask).convert("L").resize(image.size, Image.Resampling.BILINEAR)
        outline = mask.filter(ImageFilter.BoxBlur(1.5)).point(lambda v: 255 if 25 < v < 170 else v * tint)
        image.paste(colour(key - 1), mask=outline)
    draw, taken = ImageDraw.Draw(image), np.zeros((0, 4))
    for arrow in pointing:
        tail, tip = arrow.ends * scale
        draw_arrow(draw, tail, tip, colour(arrow.key - 1), arrow.text)
        taken = np.vstack([taken, [*tip, 5.5 * len(arrow.text) + TAG_PX, 1.5 * TAG_PX]])
    for key in reversed(largest_first):
        text = (labels or {}).get(key, str(key))
        half = np.array([5.5 * min(len(text), 40) + 6, TAG_PX / 2])
        at = _free_spot(regions[key], scale, half, taken)
        taken = np.vstack([taken, [*at, *half]])
        draw_tag(draw, at.tolist(), text, colour(key - 1))
    return image


def arrows(frame: Frame, key: int, body: Body, directions: Mapping[str, Direction]) -> list[Arrow]:
    """From the object's centre. Phrases that point the same way share one."""
    lens, center = frame.intrinsics, body.shape.center
    across_m = float(frame.project(center[None])[1][0]) * lens.width / lens.fx
    length_m = np.clip(1.5 * body.shape.radius, *np.multiply(ARROW_SHARES, across_m))
    texts: dict[Direction, list[str]] = {}
    for phrase, way in directions.items():
        first = next((other for other in texts if other.vector @ way.vector > SAME_WAY), way)
        texts.setdefault(first, []).append(phrase + ("" if way.sure else "?"))
    return [
        Arrow(key, ", ".join(words), frame.project(np.array([center, center + length_m * way.vector]))[0])
        for way, words in texts.items()
    ]


def moved(frame: Frame, region: Region, body: Body, colors: Array, change: Array) -> Image.Image:
    """The scene with an object faded where it is, and its points drawn where `change` takes them."""
    faded = np.where(region.mask[..., None], frame.color // 3 + 150, frame.color)
    image, goal = marked(faded, {}), body.moved(change)
    scale = image.width / frame.intrinsics.width
    # Sides that the camera never saw take the object's mean colour.
    fills = np.concatenate([colors, np.tile(colors.mean(axis=0), (len(goal.hidden), 1))]).astype(int)
    pixels, depths = frame.project(goal.surface)
    radii = np.maximum(0.0022 * frame.intrinsics.fx / depths.clip(min=0.05), 0.8) * scale
    dots = np.hstack([pixels * scale - radii[:, None], pixels * scale + radii[:, None]])
    draw, order = ImageDraw.Draw(image), [index for index in np.argsort(-depths) if depths[index] > 0]
    for index in order:
        draw.ellipse(np.add(dots[index], (-2, -2, 2, 2)).tolist(), fill="#19e66b")
    for index in order:
        draw.ellipse(dots[index].tolist(), fill=tuple(fills[index].tolist()))
    tail, tip = frame.project(np.array([body.shape.center, goal.shape.center]))[0] * scale
    if np.linalg.norm(tip - tail) > 3 * TAG_PX:
        draw_arrow(draw, tail, tail + 0.6 * (tip - tail), colour(2))
    return image


def _free_spot(region: Region, scale: float, half: Array, taken: Array) -> Array:
    """On its outline, as high as other tags allow, so that the tag hides little of it."""
    rows, columns = np.nonzero(region.mask[region.window])
    pixels = (np.column_stack([columns, rows]) + region.box[:2]) * scale
    ways = np.array([(0, -1), (-1, -1), (1, -1), (-1, 0), (1, 0), (0, 1)])
    spots = pixels[(pixels @ ways.T).argmax(axis=0)] + 0.8 * ways * half
    if region.edges_touched:
        spots = np.vstack([pixels[np.linalg.norm(pixels - pixels.mean(axis=0), axis=1).argmin()], spots])
    clashes = np.all(np.abs(spots[:, None] - taken[:, :2]) < half + taken[:, 2:], axis=-1).sum(axis=1)
    return spots[clashes.argmin()]
