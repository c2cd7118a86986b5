"""PointSO checkpoints in the authors' layout: every tensor, text tower included, under `base_model`.

Their trainer also stores `optimizer`, `epoch`, `metrics` and `best_metrics`. Those are tensors and plain
values, which `weights_only` accepts, and are ignored here.
"""

import warnings
import zipfile
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from sofar_agent.errors import InputError
from sofar_agent.perception.orientation.checkpoint_file import RELEASED, checkpoint_path
from sofar_agent.perception.orientation.pointso.config import HEAD_WIDTH, PointSOConfig
from sofar_agent.perception.orientation.pointso.network import PointSONetwork
from sofar_agent.perception.orientation.pointso.text import TextTower

FORMAT_VERSION = 1
MAX_FILE_BYTES = 8 * 2**30  # The large model with its optimiser's state is 1.3 GB.

_TEXT_PREFIX = "text_encoder."
_ADVICE = f"Give a file from {RELEASED} or from `sofar train orientation`."


def load_checkpoint(source: str | Path) -> tuple[PointSONetwork, TextTower]:
    """The network, in evaluation mode on the CPU, and its text tower. The shape is `network.config`.

    `source` is a path or a hub name: `owner/repo/file.pth`, or `owner/repo` for its `small.pth`.
    """
    path = checkpoint_path(source)
    content = _read(path)
    weights = {str(key).removeprefix("module."): value for key, value in content["base_model"].items()}
    config = _config(content, weights, path)
    of_network = {key: value for key, value in weights.items() if not key.startswith(_TEXT_PREFIX)}
    of_text = {key.removeprefix(_TEXT_PREFIX): weights[key] for key in weights.keys() - of_network.keys()}

    # Shapes are checked without memory, so a wrong config cannot allocate more than the file holds.
    with torch.device("meta"):
        network = PointSONetwork(config)
    _check_fit(network, of_network, path)
    _check_text_size(config, of_text, path)
    tower = TextTower(config.text)
    _check_fit(tower.module, of_text, path, _TEXT_PREFIX)

    network.to_empty(device="cpu").load_state_dict(of_network)
    tower.load_weights(of_text)
    return network.eval(), tower


def save_checkpoint(path: str | Path, network: PointSONetwork, tower: TextTower) -> None:
    """Write the authors' layout, plus `format_version` and `config`. A crash leaves any old file whole."""
    if tower.config != network.config.text:
        raise InputError(f"The network was built for {network.config.text}, not for {tower.config}.")
    weights = {**network.state_dict(), **tower.module.state_dict(prefix=_TEXT_PREFIX)}
    content = {
        "base_model": {key: value.cpu() for key, value in weights.items()},
        "format_version": FORMAT_VERSION,
        "config": asdict(network.config),
    }
    path = Path(path)
    partial = path.with_name(path.name + ".partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        torch.save(content, partial)
        partial.replace(path)
    except (OSError, RuntimeError) as error:
        raise InputError(f"Could not write {path} ({error}). Free some space, or choose another.") from error


def _read(path: Path) -> dict[str, Any]:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise InputError(f"{path} is over {MAX_FILE_BYTES // 2**30} GB, too large for PointSO. {_ADVICE}")
    try:
        with warnings.catch_warnings(action="ignore"):  # torch warns of a foreign pickle, then refuses it.
            # Mapped, the optimiser's state is never read.
            content = torch.load(path, map_location="cpu", weights_only=True, mmap=zipfile.is_zipfile(path))
    except Exception as error:  # Stray bytes raise nearly any type from inside the unpickler.
        raise InputError(
            f"Could not read {path}: it is cut off, is not a PyTorch checkpoint, or holds Python objects, "
            f"which are never loaded. Fetch it again. {_ADVICE}"
        ) from error
    if not isinstance(content, dict) or not isinstance(content.get("base_model"), dict):
        raise InputError(f"{path} is not a PointSO checkpoint: it has no `base_model`. {_ADVICE}")
    return content


def _config(content: dict[str, Any], weights: dict[str, Any], path: Path) -> PointSOConfig:
    if "format_version" in content:
        version = content["format_version"]
        if not isinstance(version, int) or version != FORMAT_VERSION:
            raise InputError(
                f"{path} has format version {version}, and this release reads {FORMAT_VERSION}. "
                "Upgrade sofar-agent."
            )
        return PointSOConfig.from_dict(content.get("config", {}))
    token = weights.get("cls_token")
    if not isinstance(token, Tensor) or not token.numel() or token.numel() % HEAD_WIDTH:
        raise InputError(f"{path} is not a PointSO checkpoint: it has no usable `cls_token`. {_ADVICE}")
    return PointSOConfig(width=token.numel(), heads=token.numel() // HEAD_WIDTH)


def _check_text_size(config: PointSOConfig, weights: dict[str, Any], path: Path) -> None:
    """A look at the last layer, which spares importing open_clip and building a tower in vain."""
    key = f"transformer.resblocks.{config.text.depth - 1}.attn.out_proj.weight"
    if getattr(weights.get(key), "shape", None) != (config.text.width, config.text.width):
        raise InputError(f"{path} lacks a text tower of the shape {config.text}. {_ADVICE}")


def _check_fit(module: nn.Module, weights: dict[str, Any], path: Path, prefix: str = "") -> None:
    expected = module.state_dict()
    for key in sorted(expected.keys() | weights.keys()):
        value = weights.get(key)
        if key not in expected:
            fault = "is not one of its tensors"
        elif not isinstance(value, Tensor) or value.layout != torch.strided or value.is_meta:
            fault = "is missing"
        elif value.shape != expected[key].shape:
            fault = f"has shape {tuple(value.shape)}, not {tuple(expected[key].shape)}"
        elif not value.isfinite().all():
            fault = "holds NaN or infinity"
        else:
            continue
        raise InputError(f"{path} does not fit PointSO: `{prefix}{key}` {fault}. {_ADVICE}")
