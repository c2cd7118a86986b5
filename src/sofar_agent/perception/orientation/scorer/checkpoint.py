"""The scorer's file: safetensors, with its shape, calibration and vocabulary in the header."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file

from sofar_agent.errors import InputError
from sofar_agent.perception.orientation.scorer.confidence import Calibration
from sofar_agent.perception.orientation.scorer.network import Scorer, ScorerConfig
from sofar_agent.spatial.poses import Array

FORMAT_VERSION = 1
"""Rises with any change to the candidates or descriptors too, because weights are tied to them."""
MAX_FILE_BYTES = 2**30
SHIPPED = Path(__file__).with_name("shipped.safetensors")

_HEADER_KEY = "sofar_orientation"
_ADVICE = (
    "Give a file written by `sofar train orientation`, or leave the checkpoint out for the shipped model."
)


@dataclass(frozen=True, eq=False)
class ScorerCheckpoint:
    network: Scorer
    phrases: dict[str, Array]
    """Embeddings of what training asked, which spare the text encoder."""
    names: dict[str, Array]
    families: tuple[str, ...]
    """What it was trained on."""
    calibration: Calibration = field(default_factory=Calibration)


def save_scorer(path: Path, checkpoint: ScorerCheckpoint) -> None:
    """Weights are kept in 16 bits and embeddings in 8. A crash leaves any old file whole."""
    tensors = {key: value.detach().cpu().half() for key, value in checkpoint.network.state_dict().items()}
    vectors = np.array([*checkpoint.phrases.values(), *checkpoint.names.values()])
    scaled = np.round(vectors / np.abs(vectors).max(axis=1, keepdims=True) * 127)
    header = {
        "format_version": FORMAT_VERSION,
        "config": asdict(checkpoint.network.config),
        "calibration": checkpoint.calibration.weights,
        "phrases": list(checkpoint.phrases),
        "names": list(checkpoint.names),
        "families": checkpoint.families,
    }
    partial = path.with_name(path.name + ".partial")
    tensors["texts"] = torch.from_numpy(scaled.astype(np.int8))
    save_file(tensors, partial, {_HEADER_KEY: json.dumps(header)})
    partial.chmod(0o644)
    partial.replace(path)


def load_scorer(path: Path) -> ScorerCheckpoint:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise InputError(f"{path} is over {MAX_FILE_BYTES >> 30} GB, too large for this model. {_ADVICE}")
    try:
        with safe_open(path, "pt") as file:
            header = json.loads((file.metadata() or {}).get(_HEADER_KEY, "null"))
            if not isinstance(header, dict):
                raise InputError(f"{path} holds some other model. {_ADVICE}")
            if header.get("format_version") != FORMAT_VERSION:
                raise InputError(
                    f"{path} has format version {header.get('format_version')}, and this release reads "
                    f"{FORMAT_VERSION}. Train it again, or use the release that wrote it."
                )
            return _assemble(header, {key: file.get_tensor(key).float() for key in file.offset_keys()})
    except (SafetensorError, ValueError, KeyError, TypeError, RuntimeError) as error:
        cause = str(error).partition("\n")[0][:120]
        raise InputError(f"{path} is damaged or cut off ({cause}). Fetch it again. {_ADVICE}") from error


def _assemble(header: dict[str, Any], tensors: dict[str, torch.Tensor]) -> ScorerCheckpoint:
    if not all(tensor.isfinite().all() for tensor in tensors.values()):
        raise ValueError("it holds NaN or infinity")
    vectors = torch.nn.functional.normalize(tensors.pop("texts")).numpy()
    config = ScorerConfig(**header["config"])
    if sum(tensor.numel() for tensor in tensors.values()) < config.layers * config.width**2:
        raise ValueError("it has too few weights for its size")
    if vectors.shape[1] != config.text_width or not header["names"]:
        raise ValueError("its vocabulary does not fit its network")
    network = Scorer(config)
    network.load_state_dict(tensors)
    count = len(header["phrases"])
    return ScorerCheckpoint(
        network.eval(),
        dict(zip(header["phrases"], vectors[:count], strict=True)),
        dict(zip(header["names"], vectors[count:], strict=True)),
        tuple(header["families"]),
        Calibration(tuple(header["calibration"])),
    )
