"""The layout of the picture that the model sees: six numbered views, one from each end of each axis."""

from pathlib import PurePath

import numpy as np

from sofar_agent.spatial.poses import Array, look_at

VIEWS = {1: (1, 0, 0), 2: (0, 1, 0), 3: (0, 0, 1), 4: (-1, 0, 0), 5: (0, -1, 0), 6: (0, 0, -1)}
"""A view's number to the direction, in the mesh file's frame, that points at its camera."""
TILE_PX = 384
COLUMNS, ROWS = 3, 2
SIZE_PX = (COLUMNS * TILE_PX, ROWS * TILE_PX)
EYE_DISTANCE = 5.0
"""In halves of the mesh's longest side. Some perspective tells a hollow from a flat face."""
Y_UP_SUFFIXES = (".glb", ".gltf", ".obj")


def likely_up(file: str) -> int:
    """The view that is usually from above in this kind of file. It turns the pictures, never a label."""
    return 2 if PurePath(file).suffix.lower() in Y_UP_SUFFIXES else 3


def camera_to_mesh(view: int, up: int) -> Array:
    return look_at(EYE_DISTANCE * np.array(VIEWS[view]), (0, 0, 0), VIEWS[up])


def centre_px(view: int) -> Array:
    row, column = divmod(view - 1, COLUMNS)
    return (np.array([column, row]) + 0.5) * TILE_PX


def sides(view: int, up: int) -> dict[int, Array]:
    """The four views that look from this one's sides, each with the way to it in the picture."""
    ways = np.array(list(VIEWS.values())) @ camera_to_mesh(view, up)[:3, :2]
    return {other: way.round() for other, way in zip(VIEWS, ways, strict=True) if way.round().any()}
