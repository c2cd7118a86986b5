"""Segment Anything at any input size: SAM 2, or SAM through `transformers` or from an original `.pth`."""

import pickle
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from PIL import Image
from torch.nn.functional import interpolate, pad

from sofar_agent.errors import InputError, install_extra
from sofar_agent.perception.models.hub import fast_dtype, load_pretrained, opening, resolve_device
from sofar_agent.perception.models.sam2 import PATCH_PX, Sam2
from sofar_agent.perception.models.sharing import inference, loaded_once
from sofar_agent.perception.models.weights import read_config
from sofar_agent.spatial.poses import Array

SETTING = "SOFAR_SAM_MODEL"
INPUT_PX = 448
"""Two attention windows each way, with no padding. It is six times quicker than the native 1024."""
MEAN, DEVIATION = np.array([(123.675, 116.28, 103.53), (58.395, 57.12, 57.375)], np.float32)
VARIANT_BY_WIDTH = {768: "vit_b", 1024: "vit_l", 1280: "vit_h"}

Embedding = Sequence[torch.Tensor]
"""A picture's feature maps. The last has a cell for each patch."""


class Sam:
    def __init__(self, source: str, device: str = "auto") -> None:
        self._device = resolve_device(device)
        self._network = _network_of(source, self._device)

    @inference()
    def encode(self, picture: Image.Image, size_px: int = INPUT_PX) -> Embedding:
        """Encode a picture, scaled so that its longer side is `size_px`, a multiple of 224."""
        scale = size_px / max(picture.size)
        width, height = round(picture.width * scale), round(picture.height * scale)
        pixels = torch.from_numpy((np.asarray(picture.resize((width, height))) - MEAN) / DEVIATION)
        batch = pixels.permute(2, 0, 1)[None].to(fast_dtype(self._device))
        return self._network.embed(batch.to(self._device))

    @inference()
    def decode(self, embedding: Embedding, prompts: Array) -> tuple[Array, Array]:
        """For each of (P, 2) points or (P, 4) boxes in input pixels: three masks as logits, and quality."""
        places = torch.tensor(prompts, dtype=torch.float32, device=self._device)
        logits, quality = self._network.decode(embedding, places)
        return logits.float().cpu().numpy(), quality.float().cpu().numpy()

    def masks(self, square: Image.Image, points: Array) -> tuple[Array, Array]:
        """For each of (P, 2) pixels of a square picture: three masks of its size, and their quality."""
        logits, quality = self.decode(self.encode(square), points * INPUT_PX / square.width)
        return interpolate(torch.from_numpy(logits), square.size, mode="bilinear").numpy() > 0, quality


load_sam = loaded_once(Sam)


def _network_of(source: str, device: torch.device) -> "_Sam1 | Sam2":
    if source.lower().endswith(".pth"):
        return _Original(source).on(device)
    with opening(source, "a SAM model", SETTING) as folder:
        # The released files describe the video model, of which the picture model is a part.
        if read_config(folder).get("model_type") in ("sam2", "sam2_video"):
            return Sam2(folder, device)
    return _Converted(source).on(device)


class _Sam1(ABC):
    """The first SAM takes a square, to whose size its table of positions is stretched."""

    model: Any
    encoder: Any

    def on(self, device: torch.device) -> Self:
        self.model.to(device).eval()
        self.encoder.to(fast_dtype(device))
        self._places = self.encoder.pos_embed.data.permute(0, 3, 1, 2).float()
        return self

    def embed(self, pixels: torch.Tensor) -> Embedding:
        height, width = pixels.shape[2:]
        size_px = max(height, width)
        places = interpolate(self._places, (size_px // PATCH_PX,) * 2, mode="bicubic")
        self.encoder.pos_embed.data = places.permute(0, 2, 3, 1).to(pixels.dtype)
        self._resize(size_px)
        return [self._embed(pad(pixels, (0, size_px - width, 0, size_px - height))).float()]

    def decode(self, embedding: Embedding, prompts: torch.Tensor) -> Sequence[torch.Tensor]:
        self._resize(embedding[-1].shape[-1] * PATCH_PX)
        return self._decode(embedding[-1], prompts)

    @abstractmethod
    def _resize(self, size_px: int) -> None: ...

    @abstractmethod
    def _embed(self, square: torch.Tensor) -> torch.Tensor: ...

    @abstractmethod
    def _decode(self, embedding: torch.Tensor, prompts: torch.Tensor) -> Sequence[torch.Tensor]: ...


class _Converted(_Sam1):
    def __init__(self, source: str) -> None:
        from transformers import SamModel

        self.model = load_pretrained(SamModel, source, SETTING)
        self.encoder = self.model.vision_encoder

    def _resize(self, size_px: int) -> None:
        cells, prompter = size_px // PATCH_PX, self.model.prompt_encoder
        self.encoder.patch_embed.image_size = (size_px, size_px)
        self.model.config.prompt_encoder_config.image_embedding_size = cells
        prompter.image_embedding_size, prompter.input_image_size = (cells, cells), size_px

    def _embed(self, square: torch.Tensor) -> torch.Tensor:
        return self.model.get_image_embeddings(square)

    def _decode(self, embedding: torch.Tensor, prompts: torch.Tensor) -> Sequence[torch.Tensor]:
        if prompts.shape[1] == 4:
            output = self.model(image_embeddings=embedding, input_boxes=prompts[None])
        else:
            output = self.model(image_embeddings=embedding, input_points=prompts[None, :, None])
        return output.pred_masks[0], output.iou_scores[0]


class _Original(_Sam1):
    def __init__(self, source: str) -> None:
        try:
            from segment_anything import sam_model_registry
        except ImportError as error:
            raise InputError(f"A SAM .pth needs segment-anything. {install_extra('paper')}") from error
        path = Path(source).expanduser()
        if not path.is_file():
            raise InputError(f"The file {path} does not exist. Check SOFAR_SAM_MODEL.")
        try:
            weights = torch.load(path, map_location="cpu", weights_only=True)
            self.model = sam_model_registry[VARIANT_BY_WIDTH[weights["image_encoder.pos_embed"].shape[-1]]]()
            self.model.load_state_dict(weights)
        except (pickle.UnpicklingError, OSError, RuntimeError, EOFError, LookupError, TypeError) as error:
            raise InputError(
                f"{path} is not a whole SAM checkpoint of plain weights ({type(error).__name__}). Point "
                "SOFAR_SAM_MODEL at an original ViT-B, L or H file."
            ) from error
        self.encoder = self.model.image_encoder

    def _resize(self, size_px: int) -> None:
        prompter = self.model.prompt_encoder
        prompter.image_embedding_size, prompter.input_image_size = (size_px // PATCH_PX,) * 2, (size_px,) * 2

    def _embed(self, square: torch.Tensor) -> torch.Tensor:
        return self.encoder(square)

    def _decode(self, embedding: torch.Tensor, prompts: torch.Tensor) -> Sequence[torch.Tensor]:
        prompter, is_box = self.model.prompt_encoder, prompts.shape[1] == 4
        points = None if is_box else (prompts[:, None], torch.ones_like(prompts[:, :1]))
        sparse, dense = prompter(points, prompts if is_box else None, None)
        return self.model.mask_decoder(embedding, prompter.get_dense_pe(), sparse, dense, True)
