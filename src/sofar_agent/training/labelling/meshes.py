"""Finding the meshes in a folder, and which of them still need work."""

import hashlib
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from sofar_agent.errors import InputError
from sofar_agent.sim.objects.meshes import MESH_SUFFIXES
from sofar_agent.training.labelling.journal import Journal

MAX_MESHES = 2_000_000


@dataclass(frozen=True, slots=True)
class MeshFile:
    name: str
    """Its path within the folder."""
    path: Path
    stamp: str
    """Changes when the file moves or is saved again. Telling that does not need the file read."""


def find_meshes(folder: Path) -> list[MeshFile]:
    """At any depth and through links, but not hidden ones, such as the `._` files of a Mac."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder. Give the folder that holds the meshes.")
    root, visited, meshes = folder.resolve(), set(), []
    for parent, folders, files in os.walk(root, onerror=_reraise, followlinks=True):
        if (real := Path(parent).resolve()) in visited:
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        for path in (Path(parent, name) for name in sorted(files) if not name.startswith(".")):
            if path.suffix.lower() in MESH_SUFFIXES:
                meshes.append(MeshFile(path.relative_to(root).as_posix(), path, _stamp(path)))
        if len(meshes) > MAX_MESHES:
            raise InputError(f"{folder} holds over {MAX_MESHES:,} meshes. Give each subfolder its own --out.")
    if not meshes:
        raise InputError(f"{folder} holds no mesh. Give a folder with {', '.join(MESH_SUFFIXES)} files.")
    return meshes


def _reraise(error: OSError) -> None:
    raise error


def _stamp(path: Path) -> str:
    state = b""
    with suppress(OSError):  # Rendering will list it as broken.
        status = path.stat()
        state = f"{status.st_size} {status.st_mtime_ns}".encode()
    return hashlib.sha256(state + os.fsencode(path)).hexdigest()[:24]


def unfinished(meshes: Sequence[MeshFile], journal: Journal) -> list[MeshFile]:
    """Those that failed most come last, so that they never keep the others waiting."""

    def is_finished(mesh: MeshFile) -> bool:
        known = journal.id_of(mesh.stamp)
        return known is not None and not journal.objects[known].next_step and journal.has_files(known)

    waiting = [mesh for mesh in meshes if not is_finished(mesh)]
    return sorted(waiting, key=lambda mesh: journal.setbacks[journal.id_of(mesh.stamp) or mesh.stamp])
