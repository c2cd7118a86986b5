"""The trainable part of PointSO. Attribute names are the keys of the authors' checkpoints."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from sofar_agent.perception.orientation.pointso.config import PointSOConfig

POSITION_WIDTH = 128
MLP_RATIO = 4
TOKEN_STD = 0.02


class PointSONetwork(nn.Module):
    """Patches and text vectors to directions. The frozen `TextTower` is kept apart.

    The paper names Table 11's fusions and defines only addition. Here, before every block:

    - `addition` adds the text vector to each token.
    - `multiplication` scales each token by one plus it; the bare product fades over twelve blocks.
    - `cross-attention` lets each token attend to it, or to a learned blank, since attention over a
      single key would be addition again.

    `concat` instead appends it to the sequence once, as one more token.
    """

    def __init__(self, config: PointSOConfig) -> None:
        super().__init__()
        self.config = config
        width = config.width
        self.cls_token = nn.Parameter(TOKEN_STD * torch.randn(1, 1, width))
        self.cls_pos = nn.Parameter(TOKEN_STD * torch.randn(1, 1, width))
        self.encoder = _PointNet(config.encoder_width, width)
        self.pos_embed = nn.Sequential(
            nn.Linear(3, POSITION_WIDTH), nn.GELU(), nn.Linear(POSITION_WIDTH, width)
        )
        self.proj = nn.Linear(config.text.width, width)
        self.blocks = _Transformer(config)
        self.norm = nn.LayerNorm(width)
        self.cls_head_finetune = nn.Linear(2 * width, 3)

    def forward(self, groups: Tensor, centres: Tensor, text: Tensor) -> Tensor:
        """(B, 3) directions, not of unit length. Train them on one minus the cosine.

        `groups` (B, patches, patch_size, 6) and `centres` (B, patches, 3) are stacked `Patches`.
        `text` (B, config.text.width) comes from `TextTower.encode`.
        """
        return self.answer(*self.encode(groups, centres), text)

    def encode(self, groups: Tensor, centres: Tensor) -> tuple[Tensor, Tensor]:
        """Tokens and their positions, each (B, 1 + patches, width). No phrase affects them."""
        batch = len(groups)
        tokens = torch.cat([self.cls_token.expand(batch, -1, -1), self.encoder(groups).float()], dim=1)
        positions = torch.cat([self.cls_pos.expand(batch, -1, -1), self.pos_embed(centres).float()], dim=1)
        return tokens, positions

    def answer(self, tokens: Tensor, positions: Tensor, text: Tensor) -> Tensor:
        """The rest of `forward`, after `encode`."""
        tokens = self.norm(self.blocks(tokens, positions, self.proj(text).float()[:, None]))
        pooled = torch.cat([tokens[:, 0], tokens[:, 1:].amax(dim=1)], dim=-1)
        with torch.autocast(pooled.device.type, enabled=False):
            return self.cls_head_finetune(pooled.float())


class _PointNet(nn.Module):
    def __init__(self, hidden: int, width: int) -> None:
        super().__init__()
        self.first_conv = _point_layers(6, hidden, 2 * hidden)
        self.second_conv = _point_layers(4 * hidden, 4 * hidden, width)

    def forward(self, groups: Tensor) -> Tensor:
        lift, first_norm, _, widen = self.first_conv
        mix, second_norm, _, project = self.second_conv
        # Colour runs to 255 and offsets to about 0.1: summed in bfloat16, the shape would be rounded away.
        with torch.autocast(groups.device.type, enabled=False):
            features = _normed_relu(first_norm, _per_point(lift, groups.float()))
        features = _per_point(widen, features)
        # `mix` reads [patch maximum, point feature]. The first half is the same for a whole patch.
        of_patch, of_point = mix.get_parameter("weight")[..., 0].chunk(2, dim=1)
        shared = functional.linear(features.amax(dim=2, keepdim=True), of_patch, mix.get_parameter("bias"))
        features = _normed_relu(second_norm, functional.linear(features, of_point) + shared)
        return _per_point(project, features).amax(dim=2)


def _point_layers(inputs: int, hidden: int, outputs: int) -> nn.ModuleList:
    return nn.ModuleList(
        [nn.Conv1d(inputs, hidden, 1), nn.BatchNorm1d(hidden), nn.ReLU(), nn.Conv1d(hidden, outputs, 1)]
    )


def _per_point(conv: nn.Module, features: Tensor) -> Tensor:
    """A width-one convolution as one matrix product, with channels last."""
    return functional.linear(features, conv.get_parameter("weight")[..., 0], conv.get_parameter("bias"))


def _normed_relu(norm: nn.Module, features: Tensor) -> Tensor:
    return functional.relu(norm(features.flatten(end_dim=-2))).view(features.shape)


class _Transformer(nn.Module):
    def __init__(self, config: PointSOConfig) -> None:
        super().__init__()
        self.fusion = config.fusion
        rate_step = config.drop_path / max(config.depth - 1, 1)
        self.blocks = nn.ModuleList(_Block(config, index * rate_step) for index in range(config.depth))

    def forward(self, tokens: Tensor, positions: Tensor, text: Tensor) -> Tensor:
        count = tokens.shape[1]
        if self.fusion == "concat":
            tokens = torch.cat([tokens, text], dim=1)
            positions = functional.pad(positions, (0, 0, 0, 1))
        for block in self.blocks:
            tokens = block(tokens + positions, text)
        return tokens[:, :count]


class _Block(nn.Module):
    def __init__(self, config: PointSOConfig, drop_path: float) -> None:
        super().__init__()
        width = config.width
        self.fusion = config.fusion
        self.drop_path = drop_path
        self.norm1 = nn.LayerNorm(width)
        self.attn = _Attention(width, config.heads)
        self.norm2 = nn.LayerNorm(width)
        self.mlp = _Mlp(width)
        if self.fusion == "cross-attention":
            self.cross_norm = nn.LayerNorm(width)
            self.cross_attn = nn.MultiheadAttention(width, config.heads, add_bias_kv=True, batch_first=True)

    def forward(self, tokens: Tensor, text: Tensor) -> Tensor:
        tokens = self._fuse(tokens, text)
        tokens = tokens + self._maybe_drop(self.attn(self.norm1(tokens)))
        return tokens + self._maybe_drop(self.mlp(self.norm2(tokens)))

    def _fuse(self, tokens: Tensor, text: Tensor) -> Tensor:
        match self.fusion:
            case "addition":
                return tokens + text
            case "multiplication":
                return tokens * (1 + text)
            case "cross-attention":
                return tokens + self.cross_attn(self.cross_norm(tokens), text, text, need_weights=False)[0]
            case "concat":
                return tokens

    def _maybe_drop(self, branch: Tensor) -> Tensor:
        if not self.training or not self.drop_path:
            return branch
        return branch * functional.dropout(branch.new_ones(len(branch), 1, 1), self.drop_path)


class _Attention(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.qkv = nn.Linear(width, 3 * width, bias=False)
        self.proj = nn.Linear(width, width)

    def forward(self, tokens: Tensor) -> Tensor:
        query, key, value = self.qkv(tokens).unflatten(-1, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        attended = functional.scaled_dot_product_attention(query, key, value)
        return self.proj(attended.transpose(1, 2).flatten(2))


class _Mlp(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.fc1 = nn.Linear(width, MLP_RATIO * width)
        self.fc2 = nn.Linear(MLP_RATIO * width, width)

    def forward(self, tokens: Tensor) -> Tensor:
        return self.fc2(functional.gelu(self.fc1(tokens)))
