"""The shapes of a PointSO model."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, get_args

from sofar_agent.errors import InputError, unknown_name

Fusion = Literal["addition", "multiplication", "concat", "cross-attention"]
FUSIONS: tuple[Fusion, ...] = get_args(Fusion)

HEAD_WIDTH = 64
# The released files are one size wider than the paper's Table 15, so both sets have names.
WIDTHS = {"small": 384, "base": 512, "large": 768, "paper-small": 256, "paper-base": 384, "paper-large": 512}

MAX_WIDTH = 4096
MAX_DEPTH = 64
MAX_PATCHES = 4096
MAX_PATCH_SIZE = 256
MAX_SAMPLE_POINTS = 200_000


@dataclass(frozen=True)
class TextConfig:
    """The CLIP text tower. The defaults are ViT-B/32's; `width` is also the text vector's length."""

    width: int = 512
    heads: int = 8
    depth: int = 12

    def __post_init__(self) -> None:
        _check_transformer("text ", self.width, self.heads, self.depth)


@dataclass(frozen=True)
class PointSOConfig:
    """The defaults are the released `small` model's."""

    width: int = 384
    heads: int = 6
    depth: int = 12
    fusion: Fusion = "addition"
    points: int = 10_000
    """How many points are drawn from a cloud."""
    patches: int = 512
    patch_size: int = 32
    encoder_width: int = 128
    """The PointNet's first layer. The next two are twice and four times as wide."""
    drop_path: float = 0.2
    """The chance that training skips the last block; it rises from zero at the first."""
    text: TextConfig = field(default_factory=TextConfig)

    def __post_init__(self) -> None:
        _check_transformer("", self.width, self.heads, self.depth)
        _check_count("points", self.points, MAX_SAMPLE_POINTS)
        _check_count("patches", self.patches, min(self.points, MAX_PATCHES))
        _check_count("patch_size", self.patch_size, min(self.points, MAX_PATCH_SIZE))
        _check_count("encoder_width", self.encoder_width, MAX_WIDTH)
        if self.fusion not in FUSIONS:
            raise InputError(unknown_name("fusion", str(self.fusion), FUSIONS))
        if not 0 <= self.drop_path < 1:
            raise InputError(f"PointSO's drop_path must be at least 0 and under 1, not {self.drop_path}.")

    @classmethod
    def named(cls, size: str, **changes: Any) -> "PointSOConfig":
        """A size from `WIDTHS`, with any fields changed: `named("base", fusion="concat")`."""
        if size not in WIDTHS:
            raise InputError(unknown_name("PointSO size", size, WIDTHS))
        return replace(cls(width=WIDTHS[size], heads=WIDTHS[size] // HEAD_WIDTH), **changes)

    @classmethod
    def from_dict(cls, values: Mapping[str, Any]) -> "PointSOConfig":
        """The inverse of `dataclasses.asdict`. Fields left out keep their defaults."""
        try:
            fields = dict(values)
            text = TextConfig(**fields.pop("text", {}))
            return cls(**fields, text=text)
        except (TypeError, ValueError) as error:
            raise InputError(f"Not a PointSO config: {error}. Use the fields of PointSOConfig.") from error


def _check_transformer(prefix: str, width: int, heads: int, depth: int) -> None:
    _check_count(f"{prefix}width", width, MAX_WIDTH)
    _check_count(f"{prefix}heads", heads, width)
    _check_count(f"{prefix}depth", depth, MAX_DEPTH)
    if width % heads:
        raise InputError(f"PointSO's {prefix}width ({width}) must be a multiple of its heads ({heads}).")


def _check_count(name: str, value: int, most: int) -> None:
    if not isinstance(value, int) or not 1 <= value <= most:
        raise InputError(f"PointSO's {name} must be a whole number from 1 to {most}, not {value!r}.")
