"""A run's resumable state, in one safetensors file: the adapter, AdamW's moments and the history."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file

from sofar_agent.errors import InputError

STATE_FILE = "state.safetensors"
FORMAT_VERSION = "1"
MOMENTS = ("step", "exp_avg", "exp_avg_sq")

Weights = Mapping[str, torch.nn.Parameter]
Fields = dict[str, Any]


def save_state(
    folder: Path, weights: Weights, optimizer: torch.optim.Optimizer, identity: Fields, history: list[Fields]
) -> None:
    tensors = {name: weight.detach() for name, weight in weights.items()}
    tensors |= {f"{name}/{key}": optimizer.state[w][key] for name, w in weights.items() for key in MOMENTS}
    about = {
        "format_version": FORMAT_VERSION,
        "identity": json.dumps(identity),
        "history": json.dumps(history),
    }
    draft = folder / f"{STATE_FILE}.draft"
    save_file(tensors, draft, about)
    draft.replace(folder / STATE_FILE)


def load_state(
    folder: Path, weights: Weights, optimizer: torch.optim.Optimizer, identity: Fields
) -> list[Fields]:
    """Returns the history, which is empty if the folder holds no run."""
    path = folder / STATE_FILE
    if not path.exists():
        return []
    try:
        with safe_open(path, "pt") as stored:
            about = stored.metadata()
            if about["format_version"] != FORMAT_VERSION:
                raise InputError(f"{path} is from another version of SoFar. Choose another --out.")
            earlier = json.loads(about["identity"])
            if changed := [key for key, value in identity.items() if earlier.get(key) != value]:
                raise InputError(
                    f"{folder} holds a run with different {', '.join(changed)}. "
                    "Repeat its command to resume it, or choose another --out."
                )
            moments = {}
            for number, (name, weight) in enumerate(weights.items()):
                weight.data.copy_(stored.get_tensor(name))
                moments[number] = {key: stored.get_tensor(f"{name}/{key}").clone() for key in MOMENTS}
            optimizer.load_state_dict(optimizer.state_dict() | {"state": moments})
            return json.loads(about["history"])
    except (SafetensorError, KeyError, TypeError, ValueError, RuntimeError) as error:
        raise InputError(f"{path} is damaged. Delete it to start anew, or choose another --out.") from error
