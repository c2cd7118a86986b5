"""Florence-2 as an open-vocabulary detector, through `transformers`."""

import re
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from PIL import Image

from sofar_agent.perception.models.hub import load_pretrained, resolve_device
from sofar_agent.perception.naming.boxes import BoxDetector, Found

if TYPE_CHECKING:
    import torch

TASK, SETTING = "<OPEN_VOCABULARY_DETECTION>", "SOFAR_FLORENCE_MODEL"
BINS = 1000
MAX_TOKENS, BEAMS = 256, 3
CHANCE = 0.9
"""It gives no score, so every box counts alike."""


class FlorenceDetector(BoxDetector):
    def __init__(self, source: str, device: str = "auto") -> None:
        super().__init__()
        self._source, self._device = source, device

    @cached_property
    def _model(self) -> Any:
        from transformers import Florence2ForConditionalGeneration

        model = load_pretrained(Florence2ForConditionalGeneration, self._source, SETTING)
        return model.float().to(resolve_device(self._device)).eval()

    @cached_property
    def _processor(self) -> Any:
        from transformers import Florence2Processor

        return load_pretrained(Florence2Processor, self._source, SETTING)

    def _encode(self, picture: Image.Image) -> "torch.Tensor":
        import torch

        model = self._model
        pixels = self._processor.image_processor(picture, return_tensors="pt")["pixel_values"]
        with torch.inference_mode():
            return model.get_image_features(pixels.to(model.device)).pooler_output

    def _ground(self, encoded: "torch.Tensor", phrase: str) -> list[Found]:
        import torch

        model, processor, tokenizer = self._model, self._processor, self._processor.tokenizer
        # Angle brackets would be read as the model's own tokens.
        prompt = processor.task_prompts_with_input[TASK].format(
            input=phrase.replace("<", " ").replace(">", " ")
        )
        tokens = [
            tokenizer.bos_token_id,
            *tokenizer.encode(prompt, add_special_tokens=False),
            tokenizer.eos_token_id,
        ]
        with torch.inference_mode():
            words = model.get_input_embeddings()(torch.tensor([tokens], device=model.device))
            inputs = torch.cat([encoded, words], dim=1)
            reply = model.generate(
                encoder_outputs=model.get_encoder()(inputs_embeds=inputs),
                attention_mask=torch.ones(inputs.shape[:2], dtype=torch.long, device=model.device),
                max_new_tokens=MAX_TOKENS,
                num_beams=BEAMS,
                do_sample=False,
            )
        return _boxes("".join(tokenizer.convert_ids_to_tokens(reply[0].tolist())))


def _boxes(reply: str) -> list[Found]:
    """It answers with four places for each box, or with outlines between `<poly>` and `</poly>`."""
    found = []
    for index, text in enumerate(re.split("</?poly>", reply)):
        places = (np.array(re.findall(r"<loc_(\d+)>", text), dtype=float) + 0.5) / BINS
        step = max(len(places) // 2 * 2, 4) if index % 2 else 4
        for corners in places[: len(places) // step * step].reshape(-1, step // 2, 2):
            found.append(Found(np.append(corners.min(axis=0), corners.max(axis=0)), CHANCE))
    return found
