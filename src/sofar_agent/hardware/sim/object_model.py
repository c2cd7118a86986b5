"""A rigid object as the simulator holds it, whether generated or read from a mesh file."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import trimesh

from sofar_agent.spatial.poses import Array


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
