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
    colours = np.concatenate([_face_colours(surface) for surface in surfaces])[faces]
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


def _face_colours(surface: trimesh.Trimesh) -> Array:
    visual = surface.visual
    if visual.kind == "face":
        return np.asarray(visual.face_colors[:, :3], float)
    if visual.kind is None:
        return np.full((len(surface.faces), 3), GREY)
    colours = (visual.to_color() if visual.kind == "texture" else visual).vertex_colors
    return np.broadcast_to(colours, (len(surface.vertices), 4))[surface.faces, :3].mean(axis=1)
