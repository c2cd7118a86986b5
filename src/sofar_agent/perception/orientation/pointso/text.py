"""PointSO's frozen CLIP text tower, from open_clip."""

from collections.abc import Sequence
from functools import lru_cache
from types import ModuleType

import torch
from torch import Tensor, nn

from sofar_agent.errors import InputError, install_extra
from sofar_agent.perception.orientation.pointso.config import TextConfig

MAX_PHRASE_CHARS = 300  # About the 75 tokens that CLIP reads.
CACHED_PHRASES = 16_384  # 32 MB of ViT-B/32 vectors.


class TextTower:
    """Phrases to CLIP vectors. A new tower has random weights: see `pretrained_text_tower`."""

    def __init__(self, config: TextConfig) -> None:
        open_clip = _open_clip()
        self.config = config
        self.module: nn.Module = open_clip.transformer.TextTransformer(
            width=config.width,
            heads=config.heads,
            layers=config.depth,
            output_dim=config.width,
            act_layer=open_clip.transformer.QuickGELU,  # OpenAI's weights were trained with it.
        )
        self.module.eval().requires_grad_(False)
        self._tokenize = open_clip.tokenize
        self._vector = lru_cache(CACHED_PHRASES)(self._encode_one)

    def load_weights(self, weights: dict[str, Tensor]) -> None:
        self.module.load_state_dict(weights)
        self._vector.cache_clear()

    def encode(self, phrases: Sequence[str]) -> Tensor:
        """(len(phrases), width) float32 vectors on the CPU, not normalised. Each is computed once."""
        check_phrases(phrases)
        if not phrases:
            return torch.empty(0, self.config.width)
        return torch.stack([self._vector(phrase) for phrase in phrases])

    def _encode_one(self, phrase: str) -> Tensor:
        tokens = self._tokenize([phrase])
        # Attention is causal, so the padding after the end token (the highest id) changes nothing.
        tokens = tokens[:, : int(tokens.argmax()) + 1]
        device = next(self.module.parameters()).device
        with torch.no_grad(), torch.autocast(device.type, enabled=False):
            return self.module(tokens.to(device))[0].cpu()


def check_phrases(phrases: Sequence[str]) -> None:
    if isinstance(phrases, str):
        raise InputError(f"Give a list of phrases, such as [{phrases[:40]!r}], not one string.")
    for phrase in phrases:
        if not phrase.strip() or len(phrase) > MAX_PHRASE_CHARS:
            raise InputError(
                f"A phrase needs 1 to {MAX_PHRASE_CHARS} characters, such as 'handle'. Got {phrase[:40]!r}."
            )


def pretrained_text_tower() -> TextTower:
    """OpenAI's ViT-B/32 text tower, downloaded on first use. Only training from scratch needs it."""
    open_clip = _open_clip()
    try:
        clip = open_clip.create_model("ViT-B-32-quickgelu", pretrained="openai", require_pretrained=True)
    except Exception as error:  # open_clip passes on the errors of the hub client and its HTTP library.
        raise InputError(
            f"Could not download OpenAI's CLIP ViT-B/32 ({type(error).__name__}). Check the connection to "
            "huggingface.co, or start from a PointSO checkpoint, which holds the same text tower."
        ) from error
    tower = TextTower(TextConfig())
    weights = clip.state_dict()
    tower.load_weights({key: weights[key] for key in tower.module.state_dict()})
    return tower


def _open_clip() -> ModuleType:
    try:
        import open_clip
    except ImportError as error:
        raise InputError(f"PointSO needs open_clip_torch ({error}). {install_extra('paper')}") from error
    return open_clip
