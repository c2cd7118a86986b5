"""Masks for a whole picture from SAM, which encodes it once."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image
from scipy import ndimage
from scipy.spatial import cKDTree

from sofar_agent.perception.photo.regions import Region, distinct
from sofar_agent.spatial.clouds import at_most
from sofar_agent.spatial.poses import Array

if TYPE_CHECKING:
    from sofar_agent.perception.models.sam import Embedding, Sam

SCENE_PX = 896
CLOSE_UP_PX, CLOSE_UP_MARGIN, CLOSE_UP_PROMPTS = 672, 0.15, 48
LOGIT_PX = 4
"""Input pixels to each logit of a mask."""
GRID_STEPS = (18, 9)
"""In logits. The fine grid is tried only on edges and texture that no small mask explains."""
MAX_FINE_PROMPTS, MAX_PROMPTS_WITHIN = 120, 32
BATCH = 16
MIN_QUALITY, MIN_PIECE_QUALITY = 0.8, 0.6
"""The least that SAM's own estimate and the stability may each be. It is less sure of parts."""
MIN_LOGITS = 20
SMALL_SHARE = 0.02
ISLAND_SHARE = 0.15
SHARP_LEVELS = 40
MIN_CONTRAST = 6.0
"""The standard deviation of colour, below which a cell of the grid holds nothing."""
MIN_SEED_RADIUS = 2.0
"""In logits. A thinner patch is the fringe of an outline, or noise."""
WHOLE_ALLOWANCE = 0.3
"""SAM is surer of a label or a lid than of the whole thing, by up to this much quality."""
MIN_SEEDED_QUALITY = 0.3
"""Lower than for the grid, as there is other evidence that something is there."""
WHOLE_PROMPTS, WHOLE_SHARE, WHOLE_GROWTH = 4, 0.88, 1.7
"""From one point SAM seldom draws two things together, while from a box it often does."""


class Segmenter:
    def __init__(self, color: Array, load: Callable[[], "Sam"], size_px: int = SCENE_PX) -> None:
        self._picture, self._load, self._size_px = Image.fromarray(color), load, size_px
        self._scale = size_px / LOGIT_PX / max(self._picture.size)
        self._size = round(self._picture.width * self._scale), round(self._picture.height * self._scale)

    @cached_property
    def _embedding(self) -> "Embedding":
        return self._load().encode(self._picture, self._size_px)

    def shrunk(self, values: Array) -> Array:
        """An (H, W, ...) array at the size at which SAM draws its masks."""
        columns, rows = (((np.arange(side) + 0.5) / self._scale).astype(int) for side in self._size)
        return values[np.ix_(rows.clip(max=len(values) - 1), columns.clip(max=values.shape[1] - 1))]

    def has_room_for_prompt(self, pixels: Array) -> bool:
        """Whether a mask holds more than thin strips. SAM does not run for this."""
        return bool(_radii(self.shrunk(pixels)).max() >= MIN_SEED_RADIUS)

    def cover(self, pixels: Array, max_prompts: int, worth: Callable[[Array], float]) -> list[Region]:
        """Outline the whole things that show in some pixels, prompting each time at the innermost one left.

        `worth` gives each mask, which is `shrunk`, a weight on its quality. A mask with 0 is dropped.
        """
        left = self.shrunk(pixels)
        rows, columns = np.indices(left.shape)
        found: list[tuple[Region, Array]] = []
        for _ in range(max_prompts):
            radii = _radii(left)
            row, column = map(int, np.unravel_index(radii.argmax(), radii.shape))
            if radii[row, column] < MIN_SEED_RADIUS:
                break
            reach = np.hypot(rows - row, columns - column)
            if wanted := self._masks_at(column, row, worth):
                found.append(_largest_good(wanted))
                left &= ~ndimage.maximum_filter(found[-1][0].mask, 3) & (reach > MIN_SEED_RADIUS)
            else:
                left &= reach > 2 * radii[row, column]
        return [whole for one, logits in _cleanest(found) if (whole := self._enlarged(logits, one.quality))]

    def whole(self, pixels: Array) -> Region | None:
        """The one thing that these pixels show, if SAM draws nearly all of them from any of a few points."""
        wanted = self.shrunk(pixels)
        radii = _radii(wanted)
        inner = np.argwhere(radii >= min(MIN_SEED_RADIUS, radii.max()))
        gaps = radii[tuple(inner.T)]
        for tried in range(WHOLE_PROMPTS if wanted.any() else 0):
            row, column = inner[gaps.argmax()]
            for region, logits in self._masks_at(column, row, lambda _: 1.0):
                covers = (
                    region.mask[wanted].mean() > WHOLE_SHARE and region.area < WHOLE_GROWTH * wanted.sum()
                )
                if covers and region.quality > MIN_SEEDED_QUALITY:
                    return self._enlarged(logits, region.quality)
            away = np.linalg.norm(inner - (row, column), axis=1)
            gaps = np.minimum(gaps, away) if tried else away
        return None

    def _masks_at(self, column: int, row: int, worth: Callable[[Array], float]) -> list[tuple[Region, Array]]:
        """The masks for one point, each with its logits."""
        masks, qualities = self._load().decode(self._embedding, (np.array([[column, row]]) + 0.5) * LOGIT_PX)
        found = []
        for logits, quality in zip(masks[0, :, : self._size[1], : self._size[0]], qualities[0], strict=True):
            if quality > MIN_SEEDED_QUALITY and (logits > 0).sum() >= MIN_LOGITS:
                mask = _without_islands(logits > 0)
                found.append((Region(mask, float(quality) * _stability(logits) * worth(mask)), logits))
        return [(region, logits) for region, logits in found if region.quality > 0]

    def everything(self, seeds: Sequence[Region] = (), within: Array | None = None) -> list[Region]:
        """Things, parts and groups. `seeds` are rough regions whose true outline is wanted.

        Given a mask `within`, only the seeds and the strongest marks in that mask are drawn, which is quick.
        """
        coarse, fine = (self._grid(step) for step in GRID_STEPS)
        boxes = np.array([seed.box * self._scale for seed in seeds]).reshape(-1, 4)
        left, max_prompts = self._contrast(GRID_STEPS[1]), MAX_FINE_PROMPTS
        if within is not None:
            coarse, left, max_prompts = coarse[:0], left * self.shrunk(within), MAX_PROMPTS_WITHIN
        found = _cleanest([*self._decode(coarse + 0.5), *self._decode(boxes)])
        for _ in range(0, max_prompts, BATCH):
            for region, _ in found:
                left[region.mask] *= region.area > SMALL_SHARE * left.size
            worth = left[fine[:, 1], fine[:, 0]]
            points = fine[np.argsort(-worth, kind="stable")[: min(BATCH, int((worth > MIN_CONTRAST).sum()))]]
            left[points[:, 1], points[:, 0]] = 0
            found = _cleanest([*found, *self._decode(points + 0.5)])
        return [
            whole
            for one, logits in found
            if (whole := self._enlarged(logits, one.quality * self._sharpness(one)))
        ]

    def pieces(self, whole: Region) -> list[Region]:
        """Masks from points all over one region, which is encoded again, enlarged."""
        margin = int(CLOSE_UP_MARGIN * (whole.box[2:] - whole.box[:2]).max()) + LOGIT_PX
        low, high = (whole.box[:2] - margin).clip(min=0), whole.box[2:] + margin
        window = slice(low[1], high[1]), slice(low[0], high[0])
        close = Segmenter(np.asarray(self._picture)[window], self._load, CLOSE_UP_PX)
        inside = (np.argwhere(whole.mask[window])[:, ::-1] + 0.5) * close._scale
        step = np.sqrt(whole.area / CLOSE_UP_PROMPTS) * close._scale
        centres = (np.unique(inside // step, axis=0) + 0.5) * step
        # An even grid misses a thin handle, which the pixels least like the rest do not.
        colors = np.asarray(self._picture)[whole.mask].astype(float)
        odd = inside[
            np.argsort(-np.abs(colors - np.median(colors, axis=0)).sum(axis=1))[: len(inside) // 50 + 1]
        ]
        prompts = np.concatenate([inside[cKDTree(inside).query(centres)[1]], at_most(odd, BATCH)])
        pieces = []
        for region, logits in _cleanest(close._decode(prompts, MIN_PIECE_QUALITY)):
            if piece := close._enlarged(logits, region.quality):
                mask = np.zeros_like(whole.mask)
                mask[window] = piece.mask
                pieces.append(Region(mask, piece.quality))
        return pieces

    def within(self, box: Array) -> Region:
        """The thing in a box. Failing that, the box itself."""
        logits, quality = self._load().decode(self._embedding, box[None] * self._scale * LOGIT_PX)
        inside = np.zeros(self._picture.size[::-1], bool)
        left, top = np.floor(box[:2]).clip(0, np.subtract(self._picture.size, 1)).astype(int)
        inside[top : max(int(np.ceil(box[3])), top + 1), left : max(int(np.ceil(box[2])), left + 1)] = True
        region = self._enlarged(logits[0, quality[0].argmax(), : self._size[1], : self._size[0]], 1.0)
        return Region(region.mask & inside if region and (region.mask & inside).any() else inside)

    def _grid(self, step: int) -> Array:
        columns, rows = (np.arange(min(step, side) // 2, side, step) for side in self._size)
        return np.stack(np.meshgrid(columns, rows), axis=-1).reshape(-1, 2)

    def _contrast(self, step: int) -> Array:
        small = np.asarray(self._picture.resize(self._size, Image.Resampling.BOX), dtype=float)
        mean, square = (ndimage.uniform_filter(values, (step, step, 1)) for values in (small, small**2))
        return np.sqrt((square - mean**2).clip(min=0).mean(axis=-1))

    def _sharpness(self, region: Region) -> float:
        """From 0 to 1. SAM outlines a shadow or a streak in wood as surely as a thing, but those fade out."""
        outline = region.mask & ~ndimage.binary_erosion(region.mask, border_value=1)
        return min(1.0, float(np.median(self._steps[outline])) / SHARP_LEVELS) if outline.any() else 0.0

    @cached_property
    def _steps(self) -> Array:
        small = np.asarray(self._picture.resize(self._size, Image.Resampling.BOX), dtype=float)
        return ndimage.morphological_gradient(small, (3, 3, 1)).max(axis=-1)

    def _decode(self, prompts: Array, least: float = MIN_QUALITY) -> list[tuple[Region, Array]]:
        """The clean masks for prompts given in logits, each with its logits."""
        found = []
        for start in range(0, len(prompts), BATCH):
            batch = prompts[start : start + BATCH] * LOGIT_PX
            masks, qualities = self._load().decode(self._embedding, batch)
            for logits, quality in zip(np.concatenate(masks), qualities.ravel(), strict=True):
                logits = logits[: self._size[1], : self._size[0]]
                stability = _stability(logits)
                if min(quality, stability) > least and (logits > 0).sum() >= MIN_LOGITS:
                    found.append(
                        (Region(_without_islands(logits > 0), min(quality, 1) * stability), logits.copy())
                    )
        return found

    def _enlarged(self, logits: Array, quality: float) -> Region | None:
        mask = np.asarray(Image.fromarray(logits).resize(self._picture.size, Image.Resampling.BILINEAR)) > 0
        return Region(_without_islands(mask), float(quality)) if mask.any() else None


def _stability(logits: Array) -> float:
    """From 0 to 1: how little a mask changes with the level at which it is cut."""
    return float((logits > 1).sum() / max((logits > -1).sum(), 1))


def _radii(mask: Array) -> Array:
    """Each pixel's distance from the mask's outline, or from the picture's edge."""
    return ndimage.distance_transform_edt(np.pad(mask, 1))[1:-1, 1:-1]


def _largest_good(masks: list[tuple[Region, Array]]) -> tuple[Region, Array]:
    least = max(region.quality for region, _ in masks) - WHOLE_ALLOWANCE
    return max((one for one in masks if one[0].quality >= least), key=lambda one: one[0].area)


def _cleanest(found: list[tuple[Region, Array]]) -> list[tuple[Region, Array]]:
    logits = dict(found)
    return [(region, logits[region]) for region in distinct(sorted(logits, key=lambda r: -r.quality))]


def _without_islands(mask: Array) -> Array:
    """One stray speck would stretch a box across the picture."""
    labels, _ = ndimage.label(mask, np.ones((3, 3)))
    sizes = np.bincount(labels[mask])
    return (sizes > ISLAND_SHARE * sizes.max())[labels]
