"""An object as the simulator holds it, whether generated or read from a file."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import trimesh
from numpy.typing import ArrayLike

from sofar_agent.spatial.poses import Array


@dataclass(frozen=True, eq=False)
class MovingPart:
    """A drawer, door, lid, knob or button, given shut and in its object's mesh frame."""

    name: str
    surfaces: tuple[trimesh.Trimesh, ...]
    pieces: tuple[Array, ...]
    mass_kg: float
    axis: Array
    """It opens along this, or anticlockwise about it."""
    hinge: Array | None
    """A point on the axis. None for a slide."""
    travel: float
    """In metres or radians."""
    friction: float
    """In newtons or newton metres."""
    parent: str | None = None
    """An earlier part that carries it."""
    handle: Array | None = None
    """Where one would take hold, if that is known."""
    spring: float = 0.0
    """What brings a button back, in newtons for each metre. Any other part stays where it is left."""


@dataclass(frozen=True, eq=False)
class ObjectModel:
    """Everything is in the mesh frame, in metres. Generated objects stand on z = 0 with their top up."""

    name: str
    """What a person would call it."""
    surfaces: tuple[trimesh.Trimesh, ...]
    """What cameras see. Each has a texture with UV coordinates, or vertex or face colours."""
    pieces: tuple[Array, ...]
    """What collides: the vertices (N, 3) of each convex piece."""
    mass_kg: float
    directions: Mapping[str, Array] = field(default_factory=dict)
    """A phrase to its equally right unit vectors, (K, 3), where shape alone tells them."""
    texture_directions: Mapping[str, Array] = field(default_factory=dict)
    """The same, where only the texture tells."""
    parts: tuple[MovingPart, ...] = ()
    """What moves on joints. The fields above are of the rest."""


def coloured_mesh(vertices: Array, faces: Array, colours: ArrayLike) -> trimesh.Trimesh:
    """A surface with one RGB or RGBA colour from 0 to 255, or one for each vertex."""
    rows = np.broadcast_to(colours, (len(vertices), np.shape(colours)[-1])).astype(np.uint8)
    return trimesh.Trimesh(vertices, faces, vertex_colors=rows, process=False)
