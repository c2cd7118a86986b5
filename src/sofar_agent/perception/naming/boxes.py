"""Detectors that draw their own boxes, such as Florence-2 and Grounding DINO."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from PIL import Image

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
        self._seen: dict[bytes, tuple[Any, dict[str, list[Found]]]] = {}

    @abstractmethod
    def _encode(self, picture: Image.Image) -> Any:
        """All the work that does not depend on the phrase."""

    @abstractmethod
    def _ground(self, encoded: Any, phrase: str) -> list[Found]:
        """Boxes as shares of the picture's width and height."""

    def locate(self, color: Array, phrase: str) -> list[Found]:
        key = hashlib.sha256(str(color.shape).encode() + color.tobytes()).digest()
        if key not in self._seen:
            self._seen = dict(list(self._seen.items())[-KEPT_PICTURES:])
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


def _view(proposal: Proposal) -> tuple[Array, Array]:
    """A picture that shows it, and its box there."""
    if proposal.frame is not None:
        return proposal.frame.color, pixel_box(proposal.frame, proposal.points)
    crop, rim = proposal.pictures[-1], (1 - 1 / PORTRAIT_MARGIN) / 2
    return crop, len(crop) * np.array([rim, rim, 1 - rim, 1 - rim])
