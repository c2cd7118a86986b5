"""Linear probes on patch features, a set for each family of objects, and their file."""

import json
from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save_file
from scipy.special import softmax

from sofar_agent.errors import InputError
from sofar_agent.files import drafted
from sofar_agent.spatial.poses import Array, unit

FORMAT_VERSION = 1
"""Rises with any change to the views or the features too, because probes are tied to them."""
SHIPPED = Path(__file__).with_name("shipped.safetensors")
LOOKS_WEIGHT, NAME_WEIGHT = 9.0, 9.0
"""On the cosines by which a family is chosen. They let two or three like families share the vote."""
_HEADER_KEY = "sofar_pictures"


@dataclass(frozen=True, eq=False)
class Probes:
    """Arrays have a row for each family. A family's frame is the one that its objects are generated in."""

    families: list[str]
    labels: list[dict[str, list[float]]]
    """Each family's phrases, with their directions in its frame."""
    names: dict[str, list[int]]
    """What objects are called, and of which families they are."""
    wordings: dict[str, str]
    """Other words for a phrase of `labels`."""
    cue_weights: list[float]
    """Log odds for a unit of each of the `CUES`."""
    across_weights: list[float]
    """The same for a direction that is square to a known top, of which the cues tell more."""

    texts: Array
    """The unit embeddings of `names` and then of `wordings`."""
    means: Array
    """(families, width): the usual feature."""
    telling: Array
    """(width, K): projects a mean feature on the axes that best tell families apart."""
    places: Array
    """(families, width, 3): from a patch's feature to where in the object's box it lies."""
    facings: Array
    """(families, width + 1, 3, 3): from an upright view's mean feature, and a one, to the camera's axes."""
    upright: Array
    """(2, SigLIP's width), for any family: upright against upside down, and either against on its side."""

    def family_shares(self, mean_feature: Array, name: Array | None) -> Array:
        """How like each family an object is, by its looks and by the embedding of its name. They sum to 1."""
        middle = self.means.mean(axis=0)
        centres, seen = (unit((rows - middle) @ self.telling) for rows in (self.means, mean_feature))
        by_name = np.zeros(len(self.families))
        if name is not None:
            for cosine, owners in zip(self.texts @ name, self.names.values(), strict=False):
                by_name[owners] = np.maximum(by_name[owners], cosine)
        return softmax(LOOKS_WEIGHT * centres @ seen + NAME_WEIGHT * by_name)


def save_probes(path: Path, probes: Probes) -> None:
    values = {field.name: getattr(probes, field.name) for field in fields(probes)}
    arrays = {
        key: np.ascontiguousarray(v, np.float16) for key, v in values.items() if isinstance(v, np.ndarray)
    }
    arrays["texts"] = np.round(probes.texts / np.abs(probes.texts).max(axis=1, keepdims=True) * 127).astype(
        np.int8
    )
    header = {key: value for key, value in values.items() if key not in arrays}
    with drafted(path) as draft:
        save_file(arrays, draft, {_HEADER_KEY: json.dumps({"format_version": FORMAT_VERSION, **header})})
        draft.chmod(0o644)


def load_probes(path: Path = SHIPPED) -> Probes:
    try:
        with safe_open(path, "np") as file:
            header = json.loads((file.metadata() or {})[_HEADER_KEY])
            arrays = {key: file.get_tensor(key).astype(np.float32) for key in file.offset_keys()}
        if (version := header.pop("format_version")) != FORMAT_VERSION:
            raise ValueError(f"its format version is {version}, not {FORMAT_VERSION}")
        arrays["texts"] = unit(arrays["texts"]).astype(np.float32)
        return Probes(**header, **arrays)
    except (OSError, SafetensorError, ValueError, KeyError, TypeError) as error:
        raise InputError(
            f"The picture probes {path} cannot be read ({error}). Reinstall sofar-agent."
        ) from error
