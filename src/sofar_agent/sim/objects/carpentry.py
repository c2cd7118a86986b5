"""Painted boards and rods, from which generated furniture is built."""

from collections.abc import Sequence

import numpy as np
import trimesh

from sofar_agent.sim.generators.paint import BLUE, BROWN, GREEN, GREY, RED, TEAL, WHITE, WOOD, Colour
from sofar_agent.sim.object_model import coloured_mesh
from sofar_agent.spatial.poses import Array

AHEAD, LEFT = np.eye(3)[:2]
PAINTS = (WOOD, BROWN, WHITE, TEAL, GREY, BLUE, GREEN, RED)

Span = tuple[float, float]
Solids = list[trimesh.Trimesh]


def box(x: Span, y: Span, z: Span, colour: Colour) -> trimesh.Trimesh:
    return painted(trimesh.creation.box(bounds=np.array([x, y, z]).T), colour)


def rod(start: Array, end: Array, radius_m: float, colour: Colour, sides: int = 8) -> trimesh.Trimesh:
    return painted(trimesh.creation.cylinder(radius_m, segment=(start, end), sections=sides), colour)


def painted(mesh: trimesh.Trimesh, colour: Colour) -> trimesh.Trimesh:
    return coloured_mesh(mesh.vertices, mesh.faces, colour)


def shapes(solids: Sequence[trimesh.Trimesh]) -> tuple[tuple[trimesh.Trimesh, ...], tuple[Array, ...]]:
    """Convex solids as a model's surfaces and pieces."""
    return (trimesh.util.concatenate(solids),), tuple(np.array(solid.vertices) for solid in solids)
