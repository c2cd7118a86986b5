"""From a mesh file to what labelling needs of it: the sheet of six views, a cloud and a fingerprint."""

import hashlib
import io
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import trimesh
from PIL import Image, ImageDraw, ImageFont
from scipy.ndimage import laplace

from sofar_agent.errors import InputError
from sofar_agent.evals.datasets.orientext import CLOUD_POINTS
from sofar_agent.perception.orientation.mesh_points import outside_points
from sofar_agent.sim.objects.meshes import read_surfaces
from sofar_agent.sim.sensors.props import Prop
from sofar_agent.sim.sensors.render import draw
from sofar_agent.spatial.camera import Intrinsics
from sofar_agent.spatial.poses import Array, invert, transform
from sofar_agent.training.labelling import sheet
from sofar_agent.training.labelling.sheet import EYE_DISTANCE, TILE_PX, VIEWS

MAX_TRIANGLES = 5_000_000
MAX_SAMPLES = 16 * CLOUD_POINTS
BACKDROP = (206, 216, 228)
"""Neither white nor grey, which many meshes are."""
FILLED_SHARE = 0.82
STEP_DEPTH = 0.08
"""A jump in depth of this many half lengths is outlined, so that a rim shows against a floor behind it."""
BLACK_LEVEL = 30
"""Lifting black to this lets a dark part's outline show."""


@dataclass(frozen=True, eq=False)
class Rendered:
    fingerprint: str
    """Of the shape, then a hyphen, then of its paint. It does not depend on the file's name."""
    jpeg: bytes
    cloud: Array
    """(CLOUD_POINTS, 6): xyz on the file's axes, centred and within ±1, and colour from 0 to 255."""


def render_mesh(path: Path) -> Rendered:
    surfaces = read_surfaces(path)
    if sum(len(surface.faces) for surface in surfaces) > MAX_TRIANGLES:
        raise InputError(f"The mesh {path} has over {MAX_TRIANGLES:,} triangles. Simplify it first.")
    try:
        _normalise(surfaces)
        props, up = [Prop(surface) for surface in surfaces], sheet.likely_up(path.name)
        fingerprint = _fingerprint(surfaces, props, up)
        return Rendered(fingerprint, _sheet(surfaces, props, up), _cloud(surfaces, props))
    except InputError:
        raise
    except Exception as error:  # Textures are decoded only now, and fail as variously as meshes do.
        raise InputError(f"The mesh {path} cannot be drawn ({error}). Export it again.") from error


def _normalise(surfaces: Sequence[trimesh.Trimesh]) -> None:
    """Rays are cast in single precision, which a mesh far from its origin would not survive."""
    for surface in surfaces:
        _colour_if_untextured(surface)
        surface.remove_unreferenced_vertices()
    corners = np.concatenate([surface.bounds for surface in surfaces])
    centre, half = (corners.min(axis=0) + corners.max(axis=0)) / 2, np.ptp(corners, axis=0).max() / 2
    if half == 0:
        raise InputError("The mesh has no size. Export it again.")
    for surface in surfaces:
        surface.vertices = (surface.vertices - centre) / half


def _colour_if_untextured(surface: trimesh.Trimesh) -> None:
    """A material with no picture is one plain colour, unless the vertices have their own."""
    visual = surface.visual
    if visual.kind != "texture":
        return
    image = getattr(visual.material, "baseColorTexture", None) or getattr(visual.material, "image", None)
    if image is None or visual.uv is None:
        own = visual.vertex_attributes.data.get("color")
        if own is not None and own.dtype == np.uint16:
            own = own / np.iinfo(np.uint16).max
        colours = np.tile(visual.material.main_color, (len(surface.vertices), 1)) if own is None else own
        surface.visual = trimesh.visual.ColorVisuals(surface, vertex_colors=colours)


def _fingerprint(surfaces: Sequence[trimesh.Trimesh], props: Sequence[Prop], up: int) -> str:
    shape, paint = hashlib.sha256(), hashlib.sha256(bytes([up]))
    for surface, prop in zip(surfaces, props, strict=True):
        shape.update(np.rint(surface.triangles * 1e4).astype("<i2").tobytes())
        # Enough spots to tell two textures apart even on a mesh of a few faces.
        faces = np.arange(max(len(surface.faces), 256)) % len(surface.faces)
        weights = np.modf(np.outer(np.arange(len(faces)), (0.7549, 0.5698, 0.4142)))[0] + 0.1
        colours, _ = prop.look(faces, weights / weights.sum(axis=1, keepdims=True))
        paint.update(np.rint(colours).astype(np.uint8).tobytes())
    return f"{shape.hexdigest()[:16]}-{paint.hexdigest()[:8]}"


def _sheet(surfaces: Sequence[trimesh.Trimesh], props: Sequence[Prop], up: int) -> bytes:
    vertices = np.concatenate([surface.vertices for surface in surfaces])
    mesh_to_cameras = {view: invert(sheet.camera_to_mesh(view, up)) for view in VIEWS}
    seen = (transform(pose, vertices) for pose in mesh_to_cameras.values())
    widest = max(np.abs(points[:, :2] / points[:, 2:]).max() for points in seen)
    lens = Intrinsics.from_field_of_view(TILE_PX, TILE_PX, 2 * np.arctan(widest / FILLED_SHARE))
    picture = Image.new("RGB", sheet.SIZE_PX)
    for view, mesh_to_camera in mesh_to_cameras.items():
        tile = _tile(props, lens, mesh_to_camera)
        _number(tile, view, up)
        left, top = (sheet.centre_px(view) - TILE_PX / 2).astype(int)
        picture.paste(tile, (left, top))
    encoded = io.BytesIO()
    picture.save(encoded, "JPEG", quality=88)
    return encoded.getvalue()


def _tile(props: Sequence[Prop], lens: Intrinsics, mesh_to_camera: Array) -> Image.Image:
    """The mesh turns and the camera stays, so that every side is lit alike whichever is up."""
    color = np.zeros((TILE_PX, TILE_PX, 3), np.uint8)
    depth = np.full((TILE_PX, TILE_PX), 2 * EYE_DISTANCE, np.float32)
    camera_to_world = sheet.camera_to_mesh(1, 3)
    draw([(prop, camera_to_world @ mesh_to_camera) for prop in props], lens, camera_to_world, color, depth)
    color = (BLACK_LEVEL + color * np.float32(1 - BLACK_LEVEL / 255)).astype(np.uint8)
    color[depth == 2 * EYE_DISTANCE] = BACKDROP
    # A slope, however steep, has no second difference.
    color[laplace(depth) < -STEP_DEPTH] //= 3
    return Image.fromarray(color)


def _number(tile: Image.Image, view: int, up: int) -> None:
    pen, small = ImageDraw.Draw(tile), ImageFont.load_default(16)
    pen.rectangle((0, 0, TILE_PX - 1, TILE_PX - 1), outline="white", width=2)
    pen.rectangle((2, 2, 84, 30), "black")
    pen.text((43, 16), f"View {view}", "white", ImageFont.load_default(22), anchor="mm")
    for other, way in sheet.sides(view, up).items():
        x, y = TILE_PX / 2 + way * (TILE_PX / 2 - 16)
        pen.ellipse((x - 11, y - 11, x + 11, y + 11), "white", "black")
        pen.text((x, y), str(other), "black", small, anchor="mm")


def _cloud(surfaces: Sequence[trimesh.Trimesh], props: Sequence[Prop]) -> Array:
    rng = np.random.default_rng(0)
    cloud = outside_points(surfaces, CLOUD_POINTS, rng)
    if len(cloud) < CLOUD_POINTS:
        # What is buried in the object was dropped, so this many more make up for it.
        more = 1.3 * CLOUD_POINTS * (CLOUD_POINTS / max(len(cloud), 1) - 1) + 100
        cloud = np.vstack([cloud, outside_points(surfaces, int(min(more, MAX_SAMPLES)), rng)])
    if not len(cloud):
        raise InputError("The mesh has no outside. Export it again.")
    cloud = np.resize(cloud, (CLOUD_POINTS, 6))
    for surface, prop in zip(surfaces, props, strict=True):
        if surface.visual.kind == "texture":
            _paint(cloud, prop)
    return cloud.astype(np.float32)


def _paint(cloud: Array, prop: Prop) -> None:
    """A point has its triangle's mean colour so far, which would wipe the print off a plain box."""
    low, high = prop.corners.min(axis=0) - 1e-4, prop.corners.max(axis=0) + 1e-4
    waiting = np.flatnonzero(((low <= cloud[:, :3]) & (cloud[:, :3] <= high)).all(axis=1))
    for eye in EYE_DISTANCE * np.array(list(VIEWS.values())):
        if not len(waiting):
            break
        lengths, faces, weights = prop.cast(eye, (cloud[waiting, :3] - eye).astype(np.float32))
        seen = np.abs(lengths - 1) < 1e-5
        cloud[waiting[seen], 3:] = prop.look(faces[seen], weights[seen])[0]
        waiting = waiting[~seen]
