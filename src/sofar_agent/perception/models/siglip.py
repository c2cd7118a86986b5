"""SigLIP: pictures and texts as vectors, whose product says how well they fit."""

from collections.abc import Sequence

import numpy as np
import torch
from PIL import Image
from transformers import AutoConfig, PreTrainedTokenizerFast, SiglipModel
from transformers.utils import logging

from sofar_agent.perception.models.hub import fast_dtype, opening, resolve_device
from sofar_agent.perception.models.sharing import inference
from sofar_agent.spatial.poses import Array

BATCH = 16


class Siglip:
    def __init__(self, source: str, device: str = "auto") -> None:
        self._device = resolve_device(device)
        verbosity = logging.get_verbosity()
        # The released configurations draw warnings about token ids that the model never uses.
        logging.set_verbosity_error()
        try:
            with opening(source, "a SigLIP model", "SOFAR_NAMING_MODEL") as folder:
                if (kind := AutoConfig.from_pretrained(folder).model_type) != "siglip":
                    raise ValueError(f"its type is {kind}")
                self._tokenizer = PreTrainedTokenizerFast.from_pretrained(folder)
                # In the file's own type the weights stay mapped, so the rows of unused words are never read.
                model = SiglipModel.from_pretrained(folder, dtype=torch.float32)
        finally:
            logging.set_verbosity(verbosity)
        self._model = model.to(self._device).eval()
        # Where bfloat16 is native it is three times as quick, at a cosine of 0.9998.
        self._model.vision_model.to(fast_dtype(self._device))
        self.bias = float(self._model.logit_bias.item())
        """What the product of a picture's row and a text's lacks of being their log odds."""

    @inference()
    def pictures(self, pictures: Sequence[Array]) -> Array:
        """A row for each. Its product with a text's row is a log odds, but for `bias`."""
        tower = self._model.vision_model
        size = (self._model.config.vision_config.image_size,) * 2
        resized = np.array([Image.fromarray(one).resize(size, Image.Resampling.BICUBIC) for one in pictures])
        pixels = torch.from_numpy(resized).permute(0, 3, 1, 2).to(self._device) / 127.5 - 1
        batches = pixels.to(next(tower.parameters()).dtype).split(BATCH)
        rows = torch.cat([tower(pixel_values=batch).pooler_output for batch in batches]).float()
        return (torch.nn.functional.normalize(rows) * self._model.logit_scale.exp()).cpu().numpy()

    @inference()
    def texts(self, texts: Sequence[str]) -> Array:
        """A unit row for each."""
        # It was trained on texts padded to its full length, and reads its answer from the last place.
        length = self._model.config.text_config.max_position_embeddings
        tokens = self._tokenizer(
            list(texts), padding="max_length", truncation=True, max_length=length, return_tensors="pt"
        ).input_ids.to(self._device)
        rows = torch.cat([self._model.text_model(input_ids=x).pooler_output for x in tokens.split(BATCH)])
        return torch.nn.functional.normalize(rows).cpu().numpy()
