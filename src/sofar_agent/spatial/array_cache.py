"""Arrays that are slow to work out, kept on disk between runs."""

import os
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from sofar_agent.spatial.poses import Array


def read_cached(name: str) -> tuple[Array, ...] | None:
    """The arrays stored under a name such as `convex/1f3a.npz`. None if they are absent or damaged."""
    try:
        with np.load(_cache_folder() / name) as stored:
            return tuple(stored[key] for key in stored.files)
    except (OSError, ValueError, EOFError, BadZipFile):
        return None


def write_cached(name: str, arrays: Sequence[Array]) -> None:
    """Store arrays, unless the folder cannot be written. Another process never reads half of them."""
    path = _cache_folder() / name
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as draft:
            np.savez(draft, *arrays)
        Path(draft.name).replace(path)


def _cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "sofar"
