"""Segment Anything, through `transformers`, at a small input size."""

import numpy as np
import torch
from PIL import Image
from torch.nn.functional import interpolate
from transformers import SamModel
from transformers.utils import logging

from sofar_agent.errors import InputError
from sofar_agent.perception.hub import fast_dtype, model_folder, resolve_device
from sofar_agent.spatial.poses import Array

INPUT_PX = 448
"""Two attention windows each way, with no padding. It is six times quicker than the native 1024."""
MEAN, DEVIATION = (123.675, 116.28, 103.53), (58.395, 57.12, 57.375)


class Sam:
    def __init__(self, source: str, device: str = "auto") -> None:
        folder, self._device = model_folder(source, "SOFAR_SAM_MODEL"), resolve_device(device)
        logging.disable_progress_bar()
        try:
            self._model = SamModel.from_pretrained(folder).to(self._device).eval()
        except (OSError, ValueError, RuntimeError) as error:
            raise InputError(f"{source} is not a SAM model ({error}). Check SOFAR_SAM_MODEL.") from error
        encoder, prompter = self._model.vision_encoder, self._model.prompt_encoder
        cells = INPUT_PX // encoder.config.patch_size
        places = interpolate(encoder.pos_embed.data.permute(0, 3, 1, 2), (cells, cells), mode="bicubic")
        encoder.pos_embed.data = places.permute(0, 2, 3, 1)
        encoder.patch_embed.image_size = (INPUT_PX, INPUT_PX)
        encoder.to(fast_dtype(self._device))
        self._model.config.prompt_encoder_config.image_embedding_size = cells
        prompter.image_embedding_size, prompter.input_image_size = (cells, cells), INPUT_PX

    @torch.inference_mode()
    def masks(self, square: Image.Image, points: Array) -> tuple[Array, Array]:
        """For each of (P, 2) pixels of a square picture: three masks of its size, and their quality."""
        pixels = (np.asarray(square.resize((INPUT_PX, INPUT_PX))) - MEAN) / DEVIATION
        batch = torch.from_numpy(pixels).permute(2, 0, 1)[None].to(self._device, fast_dtype(self._device))
        embedding = self._model.get_image_embeddings(batch).float()
        prompts = torch.tensor(points * INPUT_PX / square.width, dtype=torch.float32, device=self._device)
        output = self._model(image_embeddings=embedding, input_points=prompts[None, :, None])
        masks = interpolate(output.pred_masks[0], square.size, mode="bilinear") > 0
        return masks.cpu().numpy(), output.iou_scores[0].cpu().numpy()
