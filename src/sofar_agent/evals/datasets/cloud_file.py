"""One object's points from a mesh, a `.ply` cloud or an `.npy` array."""

from pathlib import Path

import numpy as np

from sofar_agent.errors import InputError
from sofar_agent.spatial.poses import Array

MAX_FILE_BYTES = 2**30
MAX_PLY_HEADER_BYTES = 2**16
SUFFIXES = (".npy", ".ply", ".obj", ".stl", ".glb")


def read_cloud(path: Path) -> tuple[Array, Array | None]:
    """Points (N, 3) in the file's frame and order, and their colours from 0 to 255 if it has any."""
    suffix = path.suffix.lower()
    if not path.is_file():
        raise InputError(f"The file {path} does not exist. Check its path.")
    if suffix not in SUFFIXES:
        raise InputError(f"{path} is not a mesh or a cloud. Use one of: {', '.join(SUFFIXES)}.")
    if path.stat().st_size > MAX_FILE_BYTES:
        raise InputError(f"{path} is over the limit of {MAX_FILE_BYTES >> 30} GB. Thin it first.")
    if suffix == ".npy":
        cloud = _read_array(path)
    elif suffix == ".ply" and not _has_faces(path):
        cloud = _read_ply_points(path)
    else:
        from sofar_agent.evals.datasets.labelled import PRINT_POINTS
        from sofar_agent.perception.orientation.mesh_points import outside_points
        from sofar_agent.sim.objects.meshes import read_surfaces

        cloud = outside_points(read_surfaces(path), PRINT_POINTS, np.random.default_rng(0))
    return cloud[:, :3], cloud[:, 3:] if cloud.shape[1] == 6 else None


def _read_array(path: Path) -> Array:
    try:
        # Mapped, a header that promises more than the file holds allocates nothing.
        cloud = np.lib.format.open_memmap(path, mode="r")
    except Exception as error:  # NumPy parses the header with several readers, each with its own errors.
        raise InputError(
            f"{path} is cut off, or is not an array of numbers. Write it again with numpy.save."
        ) from error
    if cloud.ndim != 2 or cloud.shape[1] not in (3, 6) or cloud.dtype.kind not in "fiu":
        raise InputError(f"{path} must hold N×3 or N×6 numbers, not {cloud.dtype} of shape {cloud.shape}.")
    return np.asarray(cloud)


def _has_faces(path: Path) -> bool:
    with path.open("rb") as file:
        header = file.read(MAX_PLY_HEADER_BYTES).partition(b"end_header")[0]
    lines = (line.split() for line in header.splitlines())
    return any(words[:2] == [b"element", b"face"] and words[2:] != [b"0"] for words in lines)


def _read_ply_points(path: Path) -> Array:
    from trimesh.exchange.ply import load_ply

    try:
        with path.open("rb") as file:
            content = load_ply(file, skip_materials=True)
        points = np.asarray(content.get("vertices", np.empty((0, 3))), float).reshape(-1, 3)
        colours = content.get("vertex_colors")
        return points if colours is None else np.hstack([points, np.asarray(colours)[:, :3]])
    except Exception as error:  # trimesh's parser fails in many ways on a broken file.
        raise InputError(f"The cloud {path} is broken or cut off ({error}). Export it again.") from error
