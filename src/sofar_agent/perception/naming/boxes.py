"""Detectors that draw their own boxes, such as Florence-2 and Grounding DINO."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from cachetools import LRUCache
from PIL import Image

from sofar_agent.perception.models.sharing import load_with_processor, picture_key
from sofar_agent.perception.naming.detection import Proposal
from sofar_agent.perception.photo.regions import box_iou
from sofar_agent.perception.pictures import PORTRAIT_MARGIN, pixel_box
from sofar_agent.spatial.poses import Array

FULL_FIT_IOU = 0.5
KEPT_PICTURES = 8


@dataclass(frozen=True, eq=False)
class Found:
    box: Array
    """Left, top, right and bottom, in pixels."""
    chance: float


class BoxDetector(ABC):
    """On a photo its boxes prompt SAM. In a robot's scene they are matched with the proposals from depth."""

    def __init__(self) -> None:
        self._seen: LRUCache[Hashable, tuple[Any, dict[str, list[Found]]]] = LRUCache(KEPT_PICTURES)

    @abstractmethod
    def _encode(self, picture: Image.Image) -> Any:
        """All the work that does not depend on the phrase."""

    @abstractmethod
    def _ground(self, encoded: Any, phrase: str) -> list[Found]:
        """Boxes as shares of the picture's width and height."""

    def locate(self, color: Array, phrase: str) -> list[Found]:
        key = picture_key(color)
        if key not in self._seen:
            self._seen[key] = self._encode(Image.fromarray(color)), {}
        encoded, known = self._seen[key]
        if phrase not in known:
            size = np.tile(color.shape[1::-1], 2)
            known[phrase] = [
                Found(one.box.clip(0, 1) * size, one.chance) for one in self._ground(encoded, phrase)
            ]
        return known[phrase]

    def score(self, phrases: Sequence[str], proposals: Sequence[Proposal], marked: Image.Image) -> Array:
        chances = np.zeros((len(phrases), len(proposals)))
        for column, proposal in enumerate(proposals):
            color, box = _view(proposal)
            for row, phrase in enumerate(phrases):
                fits = [
                    one.chance * min(1.0, box_iou(one.box, box) / FULL_FIT_IOU) ** 2
                    for one in self.locate(color, phrase)
                ]
                chances[row, column] = max(fits, default=0.0)
        return chances


class PretrainedBoxDetector(BoxDetector):
    """A `transformers` model and its processor, loaded on first use."""

    classes: ClassVar[tuple[str, str]]
    """The names of the model's class and the processor's."""
    setting: ClassVar[str]
    """The variable through which a user chooses the model."""

    def __init__(self, source: str, device: str = "auto") -> None:
        super().__init__()
        self._source, self._device = source, device

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        return load_with_processor(self._source, self._device, self.classes, self.setting)


def _view(proposal: Proposal) -> tuple[Array, Array]:
    """A picture that shows it, and its box there."""
    if proposal.frame is not None:
        return proposal.frame.color, pixel_box(proposal.frame, proposal.points)
    crop, rim = proposal.pictures[-1], (1 - 1 / PORTRAIT_MARGIN) / 2
    return crop, len(crop) * np.array([rim, rim, 1 - rim, 1 - rim])
