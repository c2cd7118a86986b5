"""Florence-2 as an open-vocabulary detector, through `transformers`."""

import re
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image

from sofar_agent.perception.models.sharing import inference
from sofar_agent.perception.naming.boxes import Found, PretrainedBoxDetector

if TYPE_CHECKING:
    import torch

TASK = "<OPEN_VOCABULARY_DETECTION>"
BINS = 1000
MAX_TOKENS, BEAMS = 256, 3
CHANCE = 0.9
"""It gives no score, so every box counts alike."""


class FlorenceDetector(PretrainedBoxDetector):
    classes = ("Florence2ForConditionalGeneration", "Florence2Processor")
    setting = "SOFAR_FLORENCE_MODEL"

    def _encode(self, picture: Image.Image) -> "torch.Tensor":
        model, processor = self._loaded
        pixels = processor.image_processor(picture, return_tensors="pt")["pixel_values"]
        with inference():
            return model.get_image_features(pixels.to(model.device)).pooler_output

    @inference()
    def _ground(self, encoded: "torch.Tensor", phrase: str) -> list[Found]:
        import torch

        model, processor = self._loaded
        tokenizer = processor.tokenizer
        # Angle brackets would be read as the model's own tokens.
        prompt = processor.task_prompts_with_input[TASK].format(
            input=phrase.replace("<", " ").replace(">", " ")
        )
        tokens = [
            tokenizer.bos_token_id,
            *tokenizer.encode(prompt, add_special_tokens=False),
            tokenizer.eos_token_id,
        ]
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
