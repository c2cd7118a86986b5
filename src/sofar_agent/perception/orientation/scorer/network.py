"""The network that scores candidate directions against a phrase and the object's name."""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn

from sofar_agent.perception.orientation.scorer.descriptors import FEATURES, reversal

ANGLE_CENTRES = (1.0, 0.97, 0.7, 0.0, -0.7, -0.97, -1.0)
ANGLE_WIDTHS = (0.01, 0.06, 0.25, 0.15, 0.25, 0.06, 0.01)
"""Bumps over the cosine between two candidates, by which attention knows "beside" from "opposite"."""
MASKED = -1e4
FEATURE_CENTRE, FEATURE_GAIN = 0.35, 3.0
"""These bring the descriptors to about zero mean and unit spread."""


@dataclass(frozen=True)
class ScorerConfig:
    width: int = 128
    layers: int = 3
    heads: int = 4
    text_width: int = 384
    dropout: float = 0.1

    def __post_init__(self) -> None:
        sizes_fit = (
            0 < self.heads <= self.width <= 2048 and 1 < self.layers <= 48 and 0 < self.text_width <= 8192
        )
        if not sizes_fit or self.width % self.heads:
            raise ValueError("width must be a multiple of heads and at most 2048, with 2 to 48 layers")


class Scores(NamedTuple):
    """Candidates are the axes and then their opposites."""

    right: Tensor
    """(B, P, 2A) logits: is this candidate near a right answer? None is, for a part that the object lacks."""
    exact: Tensor
    """(B, P, 2A) logits of a softmax: which candidate is nearest?"""
    shape: Tensor
    """(B, text_width): the name that the shape alone suggests, as a unit embedding."""


class Block(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.norm = nn.LayerNorm(width)
        self.qkv = nn.Linear(width, 3 * width)
        self.by_angle = nn.Parameter(torch.randn(heads, len(ANGLE_CENTRES)) * 0.5)
        self.out = nn.Linear(width, width)
        self.mlp = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 2 * width), nn.ReLU(), nn.Linear(2 * width, width)
        )

    def forward(self, tokens: Tensor, angles: Tensor, padding: Tensor) -> Tensor:
        batch, count, width = tokens.shape
        q, k, v = self.qkv(self.norm(tokens)).view(batch, count, 3, self.heads, -1).permute(2, 0, 3, 1, 4)
        bias = (4 * self.by_angle @ angles).view(batch, self.heads, count, count) + padding[:, None, None]
        attention = (q @ k.transpose(2, 3) * (width // self.heads) ** -0.5 + bias).softmax(dim=-1)
        tokens = tokens + self.out((attention @ v).transpose(1, 2).reshape(batch, count, width))
        return tokens + self.mlp(tokens)


class Scorer(nn.Module):
    order: Tensor
    signs: Tensor
    bumps: Tensor

    def __init__(self, config: ScorerConfig) -> None:
        super().__init__()
        self.config = config
        width, text = config.width, config.text_width
        order, signs = reversal()
        self.register_buffer("order", torch.from_numpy(order), persistent=False)
        self.register_buffer("signs", torch.from_numpy(signs), persistent=False)
        self.register_buffer(
            "bumps", torch.tensor([ANGLE_CENTRES, ANGLE_WIDTHS])[..., None], persistent=False
        )
        self.read = nn.Linear(FEATURES, 2 * width)
        self.embed = nn.Sequential(nn.LayerNorm(2 * width), nn.ReLU(), nn.Linear(2 * width, width))
        self.blocks = nn.ModuleList(Block(width, config.heads) for _ in range(config.layers))
        self.name = self._text_tower(width)
        self.phrase = self._text_tower(2 * width)
        self.guess_name = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 2 * width), nn.ReLU(), nn.Linear(2 * width, text)
        )
        self.norm = nn.LayerNorm(width)
        self.query = nn.Sequential(
            nn.Linear(4 * width, 2 * width), nn.ReLU(), nn.Linear(2 * width, 2 * width + 1)
        )

    def _text_tower(self, out: int) -> nn.Module:
        hidden = 3 * self.config.width
        return nn.Sequential(
            nn.Linear(self.config.text_width, hidden),
            nn.ReLU(),
            nn.Dropout(self.config.dropout),
            nn.Linear(hidden, out),
        )

    def forward(self, features: Tensor, axes: Tensor, name: Tensor, phrases: Tensor) -> Scores:
        """`features` is (B, A, FEATURES) and `axes` (B, A, 3), zero where padded.

        `name` (B, text_width) and `phrases` (B, P, text_width) are unit embeddings; no name is all zeros.
        Phrases never see each other.
        """
        directions = torch.cat([axes, -axes], dim=1)
        present = directions.abs().sum(dim=-1) > 0
        padding = ~present * MASKED
        cosines = (directions[:, :, None] * directions[:, None]).sum(dim=-1).flatten(1)[:, None]
        angles = (1 - ((cosines - self.bumps[0]) / (2 * self.bumps[1])).square()).relu()
        # Reversing the weights costs less than reversing every descriptor, and gives the same.
        backward = (self.read.weight * self.signs)[:, self.order]
        features = (features - FEATURE_CENTRE * (self.signs > 0)) * FEATURE_GAIN
        both = [
            nn.functional.linear(features, weight, self.read.bias) for weight in (self.read.weight, backward)
        ]
        tokens = self.blocks[0](self.embed(torch.cat(both, dim=1)), angles, padding)
        share = (present / present.sum(dim=1, keepdim=True))[..., None]
        shape = nn.functional.normalize(self.guess_name((tokens * share).sum(dim=1)).float(), dim=-1)
        scale = self.config.text_width**0.5
        named = self.name(name * scale)
        tokens = tokens + named[:, None]
        for block in self.blocks[1:]:
            tokens = block(tokens, angles, padding)
        tokens = self.norm(tokens)
        context = torch.cat([(tokens * share).sum(dim=1), named], dim=-1)
        asked = self.phrase(phrases * scale)
        query = self.query(torch.cat([asked, context[:, None].expand(-1, asked.shape[1], -1)], dim=-1))
        keys = tokens.transpose(1, 2) * self.config.width**-0.5
        right, exact = ((half @ keys).float() for half in (query[..., 1:] + asked).chunk(2, dim=-1))
        return Scores(right + query[..., :1] + padding[:, None], right + exact + padding[:, None], shape)
