"""What a robot's links look like to a camera."""

import hashlib
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import mujoco
import numpy as np
import trimesh

from sofar_agent.motion.robots.assembly import ARM_PREFIX, Assembly
from sofar_agent.motion.robots.effectors import JAW_PREFIX
from sofar_agent.motion.robots.links import Link, Solid
from sofar_agent.motion.robots.mjcf import compiled, is_packaged, link_name
from sofar_agent.motion.robots.mujoco_parts import mesh_vertices, mujoco_pose
from sofar_agent.spatial.array_cache import read_cached, write_cached
from sofar_agent.spatial.poses import transform

METAL = (150, 154, 160, 255)


def robot_meshes(assembly: Assembly) -> dict[str, trimesh.Trimesh]:
    """By the name of the link that carries each, and in that link's frame."""
    arm, effector = assembly.arm, assembly.effector
    return _link_meshes(arm.links, arm.source, ARM_PREFIX) | _link_meshes(
        effector.links, effector.source, JAW_PREFIX
    )


def _link_meshes(links: Sequence[Link], source: Path | None, prefix: str) -> dict[str, trimesh.Trimesh]:
    """An MJCF file's meshes for show where it has them, and else the collision shapes."""
    shown = {} if source is None else shown_meshes(source)
    meshes = {}
    for link in links:
        if (name := link.name.removeprefix(prefix)) in shown:
            meshes[link.name] = shown[name]
        elif link.solids:
            meshes[link.name] = trimesh.util.concatenate([_mesh(solid) for solid in link.solids])
    return meshes


@lru_cache(maxsize=4)
def shown_meshes(source: Path) -> dict[str, trimesh.Trimesh]:
    """An MJCF file's meshes for show, by link. Those of a packaged robot are read from a cache."""
    if not is_packaged(source):
        return _compiled_meshes(source)
    version = hashlib.sha256(f"{source} {source.stat().st_mtime_ns}".encode()).hexdigest()[:32]
    cached = f"robots/{version}.v1.npz"
    if (stored := read_cached(cached)) is not None:
        links, *arrays = stored
        return {
            str(link): trimesh.Trimesh(vertices, faces, face_colors=colors, process=False)
            for link, vertices, faces, colors in zip(
                links, arrays[::3], arrays[1::3], arrays[2::3], strict=True
            )
        }
    meshes = _compiled_meshes(source)
    arrays = [one for mesh in meshes.values() for one in (mesh.vertices, mesh.faces, mesh.visual.face_colors)]
    write_cached(cached, [np.array(list(meshes)), *arrays])
    return meshes


def _compiled_meshes(source: Path) -> dict[str, trimesh.Trimesh]:
    model = compiled(source, visuals=True)
    meshes = model.geom_type == int(mujoco.mjtGeom.mjGEOM_MESH)
    parts: dict[str, list[trimesh.Trimesh]] = {}
    # MuJoCo's own viewer shows the first three groups.
    for index in np.flatnonzero(meshes & (model.geom_group < 3)):
        mesh, material = model.geom_dataid[index], model.geom_matid[index]
        vertices = mesh_vertices(model, mesh)
        faces = model.mesh_face[model.mesh_faceadr[mesh] :][: model.mesh_facenum[mesh]]
        geom_to_link = mujoco_pose(model.geom_pos[index], model.geom_quat[index])
        colour = (235 * (model.mat_rgba[material] if material >= 0 else model.geom_rgba[index])).astype(
            np.uint8
        )
        part = trimesh.Trimesh(transform(geom_to_link, vertices), faces, face_colors=colour, process=False)
        parts.setdefault(link_name(model, model.geom_bodyid[index]), []).append(part)
    return {link: trimesh.util.concatenate(pieces) for link, pieces in parts.items()}


def _mesh(solid: Solid) -> trimesh.Trimesh:
    hull = trimesh.convex.convex_hull(solid.corners)
    return trimesh.Trimesh(hull.vertices, hull.faces, face_colors=METAL, process=False)
