"""Segment Anything at a small input size, through `transformers` or from an original `.pth`."""

import pickle
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import torch
from PIL import Image
from torch.nn.functional import interpolate, pad

from sofar_agent.errors import InputError, install_extra
from sofar_agent.perception.models.hub import fast_dtype, load_pretrained, resolve_device
from sofar_agent.perception.models.sharing import inference, loaded_once
from sofar_agent.spatial.poses import Array

INPUT_PX = 448
"""Two attention windows each way, with no padding. It is six times quicker than the native 1024."""
PATCH_PX = 16
MEAN, DEVIATION = (123.675, 116.28, 103.53), (58.395, 57.12, 57.375)
VARIANT_BY_WIDTH = {768: "vit_b", 1024: "vit_l", 1280: "vit_h"}


class _Network(Protocol):
    model: Any
    encoder: Any

    def resize(self, size_px: int) -> None: ...

    def embed(self, pixels: torch.Tensor) -> torch.Tensor: ...

    def decode(self, embedding: torch.Tensor, prompts: torch.Tensor) -> Sequence[torch.Tensor]: ...


class Sam:
    def __init__(self, source: str, device: str = "auto") -> None:
        self._device = resolve_device(device)
        self._network: _Network = _Original(source) if source.lower().endswith(".pth") else _Converted(source)
        self._network.model.to(self._device).eval()
        self._network.encoder.to(fast_dtype(self._device))
        self._places = self._network.encoder.pos_embed.data.permute(0, 3, 1, 2).float()

    @inference()
    def encode(self, picture: Image.Image, size_px: int = INPUT_PX) -> torch.Tensor:
        """The picture is scaled so that its longer side is `size_px`, a multiple of 224."""
        scale, dtype = size_px / max(picture.size), fast_dtype(self._device)
        width, height = round(picture.width * scale), round(picture.height * scale)
        pixels = torch.from_numpy((np.asarray(picture.resize((width, height))) - MEAN) / DEVIATION)
        batch = pad(pixels.permute(2, 0, 1)[None], (0, size_px - width, 0, size_px - height))
        places = interpolate(self._places, (size_px // PATCH_PX,) * 2, mode="bicubic")
        self._network.encoder.pos_embed.data = places.permute(0, 2, 3, 1).to(dtype)
        self._network.resize(size_px)
        return self._network.embed(batch.to(dtype).to(self._device)).float()

    @inference()
    def decode(self, embedding: torch.Tensor, prompts: Array) -> tuple[Array, Array]:
        """For each of (P, 2) points or (P, 4) boxes in input pixels: three masks as logits, and quality."""
        self._network.resize(embedding.shape[-1] * PATCH_PX)
        places = torch.tensor(prompts, dtype=torch.float32, device=self._device)
        logits, quality = self._network.decode(embedding, places)
        return logits.cpu().numpy(), quality.cpu().numpy()

    def masks(self, square: Image.Image, points: Array) -> tuple[Array, Array]:
        """For each of (P, 2) pixels of a square picture: three masks of its size, and their quality."""
        logits, quality = self.decode(self.encode(square), points * INPUT_PX / square.width)
        return interpolate(torch.from_numpy(logits), square.size, mode="bilinear").numpy() > 0, quality


load_sam = loaded_once(Sam)


class _Converted:
    def __init__(self, source: str) -> None:
        from transformers import SamModel

        self.model = load_pretrained(SamModel, source, "SOFAR_SAM_MODEL")
        self.encoder = self.model.vision_encoder

    def resize(self, size_px: int) -> None:
        cells, prompter = size_px // PATCH_PX, self.model.prompt_encoder
        self.encoder.patch_embed.image_size = (size_px, size_px)
        self.model.config.prompt_encoder_config.image_embedding_size = cells
        prompter.image_embedding_size, prompter.input_image_size = (cells, cells), size_px

    def embed(self, pixels: torch.Tensor) -> torch.Tensor:
        return self.model.get_image_embeddings(pixels)

    def decode(self, embedding: torch.Tensor, prompts: torch.Tensor) -> Sequence[torch.Tensor]:
        if prompts.shape[1] == 4:
            output = self.model(image_embeddings=embedding, input_boxes=prompts[None])
        else:
            output = self.model(image_embeddings=embedding, input_points=prompts[None, :, None])
        return output.pred_masks[0], output.iou_scores[0]


class _Original:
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

    def resize(self, size_px: int) -> None:
        prompter = self.model.prompt_encoder
        prompter.image_embedding_size, prompter.input_image_size = (size_px // PATCH_PX,) * 2, (size_px,) * 2

    def embed(self, pixels: torch.Tensor) -> torch.Tensor:
        return self.encoder(pixels)

    def decode(self, embedding: torch.Tensor, prompts: torch.Tensor) -> Sequence[torch.Tensor]:
        prompter, is_box = self.model.prompt_encoder, prompts.shape[1] == 4
        points = None if is_box else (prompts[:, None], torch.ones_like(prompts[:, :1]))
        sparse, dense = prompter(points, prompts if is_box else None, None)
        return self.model.mask_decoder(embedding, prompter.get_dense_pe(), sparse, dense, True)
