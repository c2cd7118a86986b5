"""Any `transformers` image-text model on this machine, spoken to through its own chat template."""

import copy
import hashlib
import importlib.util
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from PIL import Image
from transformers import AutoModelForImageTextToText, AutoProcessor
from transformers.utils import logging

from sofar_agent.errors import InputError, install_extra
from sofar_agent.perception.models.hub import fast_dtype, model_folder

MAX_REPLY_TOKENS = 40
SETTING = "the recipe's `model` (`base` in a tuned folder's planner.json)"


def require_extra() -> None:
    if not all(importlib.util.find_spec(package) for package in ("accelerate", "peft")):
        raise InputError(f"A tuned VLM needs the `train` extra. {install_extra('train')}")


class LocalVlm:
    def __init__(self, source: str, picture_px: int | None, device: torch.device, kept_pictures: int = 1):
        folder, self._picture_px = model_folder(source, SETTING), picture_px
        logging.disable_progress_bar()
        try:
            self.processor = AutoProcessor.from_pretrained(folder)
            self.model = AutoModelForImageTextToText.from_pretrained(
                folder, dtype=fast_dtype(device), use_safetensors=True
            )
            self.prompt(["Hello"])
        except Exception as error:  # Each file of a model has its own parser, with its own errors.
            raise InputError(
                f"{source} is no image-text model with a chat template ({error}). Check {SETTING}."
            ) from error
        self.model.to(device).eval()
        stops = [self.model.generation_config.eos_token_id, self.processor.tokenizer.eos_token_id]
        self.stops: list[int] = [
            t for s in stops for t in (s if isinstance(s, list) else [s]) if t is not None
        ]
        if picture_px is not None and hasattr(self.processor, "image_seq_len"):
            self._use_one_tile(picture_px)
        if kept_pictures and (tower := self.model.get_encoder(modality="image")) is not self.model:
            tower.forward = _Remembering(tower.forward, kept_pictures)

    def adopt(self, folder: Path) -> None:
        """Merge an adapter into the weights."""
        require_extra()
        from peft import PeftModel

        try:
            self.model = PeftModel.from_pretrained(self.model, folder).merge_and_unload().eval()
        except Exception as error:  # A damaged file raises whatever its parser does.
            cause = " ".join(str(error).split())[:200]
            raise InputError(
                f"The adapter in {folder} is damaged, or is for another model ({cause})."
            ) from error

    def prompt(self, turns: Sequence[str], picture_at: int = 0) -> str:
        """A dialogue as the model reads it. After a human's turn, it ends where the reply begins."""
        messages = [
            {
                "role": "assistant" if number % 2 else "user",
                "content": [*[{"type": "image"}] * (number == picture_at), {"type": "text", "text": text}],
            }
            for number, text in enumerate(turns)
        ]
        return self.processor.apply_chat_template(messages, add_generation_prompt=len(turns) % 2 == 1)

    def encode(self, picture: Image.Image, prompt: str) -> dict[str, torch.Tensor]:
        if self._picture_px is not None:
            picture = picture.copy()
            picture.thumbnail((self._picture_px,) * 2, Image.Resampling.LANCZOS)
        start = self.processor.tokenizer.bos_token
        inputs = self.processor(
            text=[prompt],
            images=[[picture]],
            add_special_tokens=not (start and prompt.startswith(start)),
            return_tensors="pt",
        )
        return dict(inputs.to(self.model.device, self.model.dtype))

    @torch.inference_mode()
    def reply(self, picture: Image.Image, turns: Sequence[str], examples: Sequence[str] = ()) -> str:
        """The likeliest next turn. `examples` are earlier turns, without their pictures."""
        inputs = self.encode(picture, self.prompt([*examples, *turns], len(examples)))
        tokens = self.model.generate(
            **inputs,
            max_new_tokens=MAX_REPLY_TOKENS,
            do_sample=False,
            eos_token_id=self.stops,
            pad_token_id=self.stops[0],
        )
        return self.processor.decode(
            tokens[0, inputs["input_ids"].shape[1] :], skip_special_tokens=True
        ).strip()

    def _use_one_tile(self, side_px: int) -> None:
        """SmolVLM and its kin would enlarge a small picture again, and cut it into tiles."""
        processor, pictures = self.processor, self.processor.image_processor
        if not hasattr(pictures, "max_image_size"):
            return
        token_px = round(pictures.max_image_size["longest_edge"] / processor.image_seq_len**0.5)
        if side_px % token_px:
            raise InputError(f"For this model, picture_px must be a multiple of {token_px}.")
        pictures.do_image_splitting = False
        pictures.size = type(pictures.size)(longest_edge=side_px)
        pictures.max_image_size = {"longest_edge": side_px}
        processor.image_seq_len = (side_px // token_px) ** 2


class _Remembering:
    """A frozen vision tower's `forward`, which answers at once for a picture that it saw lately."""

    def __init__(self, forward: Any, pictures: int) -> None:
        self._forward, self._pictures = forward, pictures
        self._kept: dict[bytes, Any] = {}

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        digest = hashlib.sha256()
        for value in (*arguments, *named.values()):
            is_tensor = isinstance(value, torch.Tensor)
            digest.update(repr(value.shape if is_tensor else value).encode())
            digest.update(value.detach().float().cpu().numpy().tobytes() if is_tensor else b"")
        if (key := digest.digest()) not in self._kept:
            with torch.no_grad():
                self._kept[key] = self._forward(*arguments, **named)
            self._kept = dict(list(self._kept.items())[-self._pictures :])
        # Callers write the projected features into the output that they are given.
        return copy.copy(self._kept[key])
