"""Meshes made ready for ray casting: a ray caster, and the colour at any point hit."""

from functools import lru_cache

import numpy as np
import trimesh
from PIL import Image

from sofar_agent.motion.robots.hands import box_corners
from sofar_agent.perception.ray_casting import ray_caster
from sofar_agent.spatial.poses import Array

MAX_TEXTURE_PX = 1024
"""Rays sample a texture without filtering, so a finer one would only sparkle."""
SMOOTH_COS = np.cos(np.radians(30))
PLAIN_GREY = (170, 170, 170)


class Prop:
    """One surface, in the frame of the body that carries it."""

    def __init__(self, mesh: trimesh.Trimesh) -> None:
        triangles = np.asarray(mesh.triangles, dtype=np.float32)
        self.caster = ray_caster(triangles)
        self.corners = box_corners(np.array([[triangles.min(axis=(0, 1)), triangles.max(axis=(0, 1))]]))
        self._normals = _corner_normals(triangles, np.asarray(mesh.faces))
        self._texture, self._paint = _paint(mesh)

    def cast(self, origin: Array, rays: Array) -> tuple[Array, Array, Array]:
        """For each ray: how many of its lengths away the hit is (inf for none), the face and its weights."""
        return self.caster.hits(origin, rays)

    def look(self, faces: Array, weights: Array) -> tuple[Array, Array]:
        """Colours from 0 to 255, and normals."""
        paint = np.einsum("nc,nck->nk", weights, self._paint[faces])
        if self._texture is not None:
            height, width = self._texture.shape[:2]
            paint = self._texture[
                ((1 - paint[:, 1]) * height).astype(int) % height, (paint[:, 0] * width).astype(int) % width
            ]
        return paint, np.einsum("nc,nck->nk", weights, self._normals[faces])


def link_prop(mesh: trimesh.Trimesh) -> Prop:
    """The prop of a robot's link. It is kept with the mesh, and so built once for any number of episodes."""
    if "prop" not in mesh.metadata:
        mesh.metadata["prop"] = Prop(mesh)
    return mesh.metadata["prop"]


def _corner_normals(triangles: Array, faces: Array) -> Array:
    """(F, 3, 3): smooth over gentle curves, and flat at sharp edges."""
    flat = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    shared = np.column_stack([np.bincount(faces.ravel(), flat[:, axis].repeat(3)) for axis in range(3)])
    flat = (flat / (np.linalg.norm(flat, axis=1, keepdims=True) + 1e-20))[:, None]
    smooth = (shared / (np.linalg.norm(shared, axis=1, keepdims=True) + 1e-20))[faces]
    return np.where((smooth * flat).sum(axis=2, keepdims=True) > SMOOTH_COS, smooth, flat).astype(np.float32)


def _paint(mesh: trimesh.Trimesh) -> tuple[Array | None, Array]:
    """A texture with each corner's coordinates in it, or None with each corner's colour."""
    visual, shape = mesh.visual, (len(mesh.faces), 3, 3)
    if visual.kind == "vertex":
        return None, visual.vertex_colors[mesh.faces, :3].astype(np.float32)
    if visual.kind == "face":
        return None, np.broadcast_to(visual.face_colors[:, None, :3].astype(np.float32), shape)
    if visual.kind != "texture":
        return None, np.broadcast_to(np.array(PLAIN_GREY, np.float32), shape)
    image = getattr(visual.material, "baseColorTexture", None) or getattr(visual.material, "image", None)
    if image is None or visual.uv is None:
        return None, np.broadcast_to(visual.material.main_color[:3].astype(np.float32), shape)
    image = image.convert("RGB")
    image.thumbnail((MAX_TEXTURE_PX, MAX_TEXTURE_PX), Image.Resampling.BOX)
    return np.asarray(image), visual.uv[mesh.faces].astype(np.float32)


@lru_cache(maxsize=1)
def wood(size_px: int = 1024) -> Array:
    """A pale grain for the table top, (size, size, 3)."""
    rng = np.random.default_rng(0)
    grain = sum(
        strength
        * np.asarray(
            Image.fromarray(rng.normal(size=cells).astype(np.float32)).resize(
                (size_px,) * 2, Image.Resampling.BICUBIC
            )
        )
        for cells, strength in (((12, 3), 0.02), ((90, 5), 0.018), ((400, 14), 0.012))
    )
    return np.clip(np.multiply.outer(1 + grain, (214, 190, 156)), 0, 255).astype(np.uint8)
