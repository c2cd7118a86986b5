"""A folder in the layout of OrienText300K: `train.json`, `test.json` and clouds in `pcs/`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from sofar_agent.errors import InputError
from sofar_agent.evals.datasets.labelled import Labelled
from sofar_agent.files import drafted, read_json_list
from sofar_agent.spatial.poses import Array, unit

MAX_LIST_BYTES = 4 * 2**30
MAX_CLOUD_BYTES = 64 * 2**20
CLOUDS = "pcs"
CLOUD_POINTS = 16_384
FAMILY = "orientext"
"""The layout names no families. Only rows from `sofar data label` name their object."""


def is_orientext(folder: Path) -> bool:
    return (folder / CLOUDS).is_dir()


class OrienText:
    """One split, as a `Source`. Rows that share a cloud and its rotation make one object."""

    def __init__(self, folder: Path, split: str) -> None:
        self._clouds = folder / CLOUDS
        path = folder / f"{split}.json"
        objects: dict[tuple[str, tuple[int, ...]], dict[str, Array]] = {}
        self._names: dict[str, str] = {}
        for number, row in enumerate(read_json_list(path, MAX_LIST_BYTES)):
            try:
                phrase = row["conversations"][0]["value"].replace("<point>", "").strip()
                x, y, z = (int(angle) for angle in row.get("rotation") or (0, 0, 0))
                vectors = unit(np.reshape(row["direction"], (-1, 3)))
                if not phrase or not len(vectors) or ".." in row["point"] or Path(row["point"]).is_absolute():
                    raise ValueError("it needs a phrase, a direction, and a file within pcs/")
            except (KeyError, IndexError, TypeError, ValueError, AttributeError, OverflowError) as error:
                raise InputError(
                    f"Row {number} of {path} cannot be used ({type(error).__name__}: {error}). "
                    "A row has `point`, `rotation`, `direction` and `conversations`."
                ) from error
            if isinstance(row.get("name"), str) and row["name"].strip():
                self._names[row["point"]] = row["name"]
            labels = objects.setdefault((row["point"], (x, y, z)), {})
            labels[phrase] = np.vstack([labels[phrase], vectors]) if phrase in labels else vectors
        self._keys = list(objects)
        self.labels = list(objects.values())

    def __len__(self) -> int:
        return len(self._keys)

    def __getitem__(self, index: int) -> Labelled:
        file, degrees = self._keys[index]
        cloud = _read_cloud(self._clouds / file)
        # The data set multiplies rows on the right, the inverse of the usual sense, and leaves labels alone.
        cloud[:, :3] = cloud[:, :3] @ Rotation.from_euler("xyz", degrees, degrees=True).as_matrix()
        return Labelled(FAMILY, self._names.get(file), cloud, self.labels[index])


def make_row(cloud: str, phrase: str, direction: Sequence[float], rng: np.random.Generator) -> dict[str, Any]:
    """For a cloud and a direction in the same frame. The authors' rotated test reads `rand_rot`."""
    return {
        "point": cloud,
        "rotation": [0, 0, 0],
        "rand_rot": rng.integers(-180, 180, 3).tolist(),
        "direction": [float(value) for value in direction],
        "conversations": [{"from": "human", "value": f"<point>\n{phrase}"}],
    }


def write_cloud(path: Path, cloud: Array) -> None:
    """Rows of xyz and colour from 0 to 255, stored as one 6×N tensor. A kill never leaves half of it."""
    import torch

    with drafted(path) as draft, draft.open("wb") as file:
        torch.save(torch.from_numpy(np.ascontiguousarray(cloud.T, np.float32)), file)


def _read_cloud(path: Path) -> Array:
    import torch

    if not path.is_file() or path.stat().st_size > MAX_CLOUD_BYTES:
        raise InputError(f"The cloud {path} is missing, or over {MAX_CLOUD_BYTES >> 20} MB. Check pcs/.")
    try:
        cloud = torch.load(path, map_location="cpu", weights_only=True).double().numpy()
    except Exception as error:  # Stray bytes raise nearly any type from inside torch's reader.
        raise InputError(
            f"The cloud {path} is cut off, or is not one saved tensor. Fetch it again."
        ) from error
    if cloud.ndim != 2 or len(cloud) != 6 or cloud.shape[1] < 32 or not np.isfinite(cloud).all():
        raise InputError(f"The cloud {path} must be 6×N finite numbers with N ≥ 32, not {cloud.shape}.")
    return cloud.T.copy()
