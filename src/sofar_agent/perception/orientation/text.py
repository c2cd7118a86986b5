"""Phrases and names as sentence embeddings."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from sofar_agent.errors import InputError
from sofar_agent.perception.models.hub import model_folder
from sofar_agent.spatial.poses import Array

DEFAULT_TEXT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
MAX_CACHED_TEXTS = 50_000
BATCH = 128


class TextEmbedder:
    """Mean-pooled unit embeddings. The encoder is loaded only for a text that is not in `known`."""

    def __init__(self, source: str = DEFAULT_TEXT_ENCODER, known: Mapping[str, Array] | None = None) -> None:
        self.source = source
        self._known = dict(known or {})

    def embed(self, texts: Sequence[str]) -> Array:
        new = sorted({text for text in texts if text not in self._known}, key=lambda text: (len(text), text))
        found: dict[str, Array] = {}
        for start in range(0, len(new), BATCH):
            batch = new[start : start + BATCH]
            found.update(zip(batch, self._encode(batch), strict=True))
        if len(self._known) < MAX_CACHED_TEXTS:
            self._known.update(found)
        return np.array([found[text] if text in found else self._known[text] for text in texts], np.float32)

    @cached_property
    def _encoder(self) -> tuple[Any, Any]:
        folder = model_folder(self.source, "SOFAR_TEXT_ENCODER")
        from transformers import AutoModel, AutoTokenizer
        from transformers.utils import logging

        logging.disable_progress_bar()
        try:
            encoder = AutoTokenizer.from_pretrained(folder), AutoModel.from_pretrained(folder).eval()
        except Exception as error:  # Each file of a model has its own parser, with its own errors.
            raise InputError(
                f"Could not load the text encoder in {folder} ({type(error).__name__}). "
                "Download it again, or point SOFAR_TEXT_ENCODER at a whole copy."
            ) from error
        self._check_against_known(encoder)
        return encoder

    def _check_against_known(self, encoder: tuple[Any, Any]) -> None:
        """Another encoder's vectors would give confident nonsense."""
        if not self._known:
            return
        text, stored = next(iter(self._known.items()))
        fresh = _pooled(encoder, [text])[0]
        if fresh.shape != stored.shape or fresh @ stored < 0.99:
            raise InputError(
                f"{self.source} is not the text encoder that the orientation model was trained with. "
                f"Set SOFAR_TEXT_ENCODER to that one; the shipped model's is {DEFAULT_TEXT_ENCODER}."
            )

    def _encode(self, texts: list[str]) -> Array:
        return _pooled(self._encoder, texts)


def _pooled(encoder: tuple[Any, Any], texts: list[str]) -> Array:
    import torch

    tokenizer, model = encoder
    tokens = tokenizer(texts, padding=True, truncation=True, return_tensors="pt")
    with torch.inference_mode():
        states = model(**tokens).last_hidden_state.float()
    return torch.nn.functional.normalize((states * tokens["attention_mask"][..., None]).sum(dim=1)).numpy()
