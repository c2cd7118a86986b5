"""Grounding DINO as a detector, through `transformers`."""

from typing import Any

import numpy as np
from PIL import Image
from scipy.special import expit, logit

from sofar_agent.perception.models.sharing import inference
from sofar_agent.perception.naming.boxes import Found, PretrainedBoxDetector

EVEN_SCORE = 0.35
"""The threshold that its authors use, which is taken as an even chance."""
SHARPNESS = 3.0
MIN_SCORE, MAX_BOXES = 0.25, 20


class DinoDetector(PretrainedBoxDetector):
    classes = ("GroundingDinoForObjectDetection", "GroundingDinoProcessor")
    setting = "SOFAR_DINO_MODEL"

    def _encode(self, picture: Image.Image) -> tuple[Any, Any]:
        """Only the backbone is free of the phrase: the layers after it attend to the words."""
        model, processor = self._loaded
        pixels = processor.image_processor(picture, return_tensors="pt").to(model.device)
        with inference():
            return pixels, model.model.backbone.conv_encoder(pixels["pixel_values"], pixels["pixel_mask"])

    @inference()
    def _ground(self, encoded: tuple[Any, Any], phrase: str) -> list[Found]:
        model, processor = self._loaded
        pixels, features = encoded
        # A full stop ends a phrase, and a question mark does too.
        text = " ".join(phrase.lower().replace(".", " ").replace("?", " ").split()) + "."
        words = processor.tokenizer(text, return_tensors="pt", split_special_tokens=True).to(model.device)
        backbone = model.model.backbone.conv_encoder
        backbone.forward = lambda *_: features
        try:
            output = model(**pixels, **words)
        finally:
            del backbone.forward
        scores = output.logits[0].sigmoid().amax(dim=-1).cpu().numpy().astype(float)
        middles, sizes = np.split(output.pred_boxes[0].cpu().numpy().astype(float), 2, axis=1)
        boxes = np.hstack([middles - sizes / 2, middles + sizes / 2])
        chances = expit(SHARPNESS * (logit(scores) - logit(EVEN_SCORE)))
        best = np.argsort(-scores)[:MAX_BOXES]
        return [Found(boxes[index], float(chances[index])) for index in best if scores[index] > MIN_SCORE]
