"""Points on the outside of a mesh, as a scanner would find them."""

from collections.abc import Sequence

import numpy as np
import trimesh

from sofar_agent.errors import InputError
from sofar_agent.perception.ray_casting import RayCaster, ray_caster
from sofar_agent.spatial.poses import Array

ESCAPE_TRIES = 10
GREY = 128.0


def outside_points(surfaces: Sequence[trimesh.Trimesh], count: int, rng: np.random.Generator) -> Array:
    """Up to `count` rows of xyz and colour (0-255), even by area, without what is buried in the object."""
    triangles = np.concatenate([surface.triangles for surface in surfaces])
    centre = triangles.mean(axis=(0, 1))
    size = np.abs(triangles - centre).max()
    if not np.isfinite(size) or size == 0:
        raise InputError("The mesh has no size, or holds numbers that are not finite. Export it again.")
    triangles = (triangles - centre) / size
    normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    areas = np.linalg.norm(normals, axis=1)
    if areas.sum() == 0:
        raise InputError("The mesh's triangles have no area. Export it again.")
    faces = np.repeat(np.arange(len(areas)), rng.multinomial(count, areas / areas.sum()))
    rng.shuffle(faces)
    weights = rng.dirichlet(np.ones(3), count)
    points = np.einsum("nc,ncd->nd", weights, triangles[faces])
    seen = _open_to_the_sky(ray_caster(triangles), points, normals[faces] / areas[faces, None], rng)
    colours = np.empty((count, 3))
    first = 0
    for surface in surfaces:
        own = (faces >= first) & (faces < first + len(surface.faces))
        colours[own] = _colours(surface, faces[own] - first, weights[own])
        first += len(surface.faces)
    return np.hstack([points * size + centre, colours])[seen]


def _open_to_the_sky(caster: RayCaster, points: Array, normals: Array, rng: np.random.Generator) -> Array:
    hidden = np.arange(len(points))
    for attempt in range(ESCAPE_TRIES):
        # Winding cannot be trusted, so after the first try rays leave from either side.
        ways = rng.standard_normal((len(hidden), 3)) if attempt else normals
        blocked = np.isfinite(caster.distances(points[hidden] + 1e-4 * ways, ways))
        hidden = hidden[blocked]
        if not len(hidden):
            break
    seen = np.ones(len(points), bool)
    seen[hidden] = False
    return seen


def _colours(surface: trimesh.Trimesh, faces: Array, weights: Array) -> Array:
    """The colours at points that are given by a face and the weights of its corners."""
    visual = surface.visual
    if visual.kind == "face":
        return visual.face_colors[faces, :3]
    if visual.kind is None:
        return np.full((len(faces), 3), GREY)
    corners = surface.faces[faces]
    if visual.kind == "vertex":
        return np.einsum("nc,nck->nk", weights, visual.vertex_colors[corners, :3])
    painted = (
        None
        if visual.uv is None
        else visual.material.to_color(np.einsum("nc,nck->nk", weights, visual.uv[corners]))
    )
    return np.broadcast_to(
        (visual.material.main_color if painted is None else painted)[..., :3], (len(faces), 3)
    )
