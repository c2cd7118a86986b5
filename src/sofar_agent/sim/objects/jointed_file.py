"""A user's jointed URDF, such as one in PartNet-Mobility's layout, as a simulated object."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np
import trimesh

from sofar_agent.errors import InputError
from sofar_agent.motion.robots.urdf import child_of, locate_mesh, numbers_of, origin_of, parse
from sofar_agent.sim.object_model import MovingPart, ObjectModel
from sofar_agent.sim.objects.cabinets import MASS_KG
from sofar_agent.sim.objects.meshes import SIZE_RANGE_M, convex_pieces, read_surfaces, welded
from sofar_agent.spatial.joints import Joint
from sofar_agent.spatial.poses import Array, make_pose, unit

MAX_FILE_BYTES, MAX_LINKS, MAX_SHAPES = 5 * 2**20, 100, 2000
PART_MASS_KG, SLIDE_FRICTION_N, HINGE_FRICTION_NM = 0.5, 4.0, 0.4
"""Such files seldom state these, or state them for another scale."""
THINNEST_M = 0.001
"""Boards often come as bare faces, which have no volume to collide with."""


@dataclass
class _Group:
    """Links that are fixed to one another."""

    name: str | None
    parent: "_Group | None" = None
    joint: Joint | None = None
    travel: float = 0.0
    shown: list[trimesh.Trimesh] = field(default_factory=list)
    solid: list[trimesh.Trimesh] = field(default_factory=list)

    @property
    def carrier(self) -> str | None:
        """A link with no shape has no mass to move, so its joint stays still."""
        if self.parent is None:
            return None
        return self.parent.name if self.parent.solid else self.parent.carrier


def load_jointed(
    path: Path, mass_kg: float | None = None, scale: float = 1.0, note: Callable[[str], None] | None = None
) -> ObjectModel:
    """Each moving part has its link's name, and is shut at that limit of its joint which is nearer to 0."""
    if not path.is_file():
        raise InputError(f"The URDF file {path} does not exist. Check its path.")
    if path.stat().st_size > MAX_FILE_BYTES:
        raise InputError(f"{path} is over the limit of {MAX_FILE_BYTES >> 20} MB. Is it the right file?")
    robot = parse(path)
    try:
        fixed, *moving = _groups(path, robot, scale)
    except ValueError as error:
        raise InputError(f"{path}: {error}. Mend that.") from error
    if not fixed.solid:
        raise InputError(
            f"{path}: no link that is fixed to the root has a shape. Give it a body to stand on."
        )
    longest = float(welded([mesh for group in (fixed, *moving) for mesh in group.solid]).extents.max())
    if not SIZE_RANGE_M[0] < longest < SIZE_RANGE_M[1]:
        raise InputError(
            f"{path} would be {longest:.3g} m long. Give its entry a `scale`: "
            f"{0.35 * scale / max(longest, 1e-9):.2g} makes it 0.35 m, which suits the table."
        )

    def pieces(group: _Group) -> tuple[Array, ...]:
        return tuple(
            _thick(p) for mesh in group.solid for p in convex_pieces(welded([mesh]), path.name, note)
        )

    parts = tuple(
        MovingPart(
            group.name,
            tuple(group.shown),
            pieces(group),
            PART_MASS_KG,
            group.joint.axis,
            group.joint.hinge,
            group.travel,
            SLIDE_FRICTION_N if group.joint.hinge is None else HINGE_FRICTION_NM,
            group.carrier,
        )
        for group in moving
        if group.solid and group.name and group.joint
    )
    return ObjectModel(
        robot.get("name") or path.stem, tuple(fixed.shown), pieces(fixed), mass_kg or MASS_KG, parts=parts
    )


def _groups(path: Path, robot: Element, scale: float) -> list[_Group]:
    """The fixed one first, and each after the one that carries it."""
    links, joints = {link.get("name", ""): link for link in robot.findall("link")}, robot.findall("joint")
    ends = [tuple(child_of(joint, end).get("link", "") for end in ("parent", "child")) for joint in joints]
    roots = set(links) - {child for _, child in ends}
    if any("xacro" in element.tag for element in robot.iter()):
        raise ValueError("it holds xacro macros, which `xacro FILE > object.urdf` expands")
    if len(links) > MAX_LINKS or len(list(robot.iter("geometry"))) > MAX_SHAPES:
        raise ValueError(f"it has over {MAX_LINKS} links or {MAX_SHAPES} shapes")
    for name in {name for pair in ends for name in pair} - set(links):
        raise ValueError(f"a joint names the link {name!r}, which is missing")
    if len(roots) != 1 or len(joints) != len(links) - 1:
        raise ValueError("its links and joints do not form one tree")
    colours = {material.get("name"): material for material in robot.iter("material") if len(material)}
    groups = [_Group(None)]
    waiting = [(roots.pop(), make_pose(), groups[0])]
    while waiting:
        name, pose, group = waiting.pop(0)
        link, to_mesh = links.pop(name), np.diag([scale, scale, scale, 1]) @ pose
        shown, solid = (
            link.findall(a) or link.findall(b) for a, b in (("visual", "collision"), ("collision", "visual"))
        )
        group.shown += [mesh for shape in shown for mesh in _meshes(path, shape, to_mesh, colours)]
        group.solid += [welded(list(_meshes(path, shape, to_mesh, colours))) for shape in solid]
        for element, (parent, child) in zip(joints, ends, strict=True):
            if parent == name:
                child_pose, moving = _jointed(element, pose @ origin_of(element), _Group(child, group), scale)
                groups += [moving] if moving else []
                waiting.append((child, child_pose, moving or group))
    for name in links:
        raise ValueError(f"the link {name!r} is its own ancestor")
    return groups


def _jointed(element: Element, pose: Array, group: _Group, scale: float) -> tuple[Array, _Group | None]:
    """The child's pose when shut, and its group if it moves. Dials and castors, with no limits, do not."""
    kind, limit = element.get("type"), child_of(element, "limit")
    lower, upper = (float(numbers_of(limit, key, "0")[0]) for key in ("lower", "upper"))
    if kind not in ("fixed", "continuous", "revolute", "prismatic") or lower > upper:
        raise ValueError(
            f"the joint {element.get('name')!r} must be fixed, continuous, revolute or prismatic, and "
            "its lower limit must not be above the upper"
        )
    if kind in ("fixed", "continuous") or lower == upper:
        return pose, None
    axis = pose[:3, :3] @ unit(numbers_of(child_of(element, "axis"), "xyz", "1 0 0"))
    shut, sign = (lower, 1) if abs(lower) <= abs(upper) else (upper, -1)
    hinge = None if kind == "prismatic" else pose[:3, 3]
    group.joint = Joint(sign * axis, None if hinge is None else hinge * scale)
    group.travel = (upper - lower) * (scale if hinge is None else 1)
    return Joint(axis, hinge).motion(shut) @ pose, group


def _meshes(
    path: Path, element: Element, to_mesh: Array, colours: dict[str | None, Element]
) -> Iterator[trimesh.Trimesh]:
    shape, to_mesh = (
        next(iter(child_of(element, "geometry")), Element("nothing")),
        to_mesh @ origin_of(element),
    )
    if shape.tag == "mesh":
        stretch = np.diag([*numbers_of(shape, "scale", "1 1 1"), 1])
        for surface in read_surfaces(locate_mesh(path, shape.get("filename", ""))):
            yield surface.apply_transform(to_mesh @ stretch)
        return
    radius, length = (float(numbers_of(shape, key, "0")[0]) for key in ("radius", "length"))
    if shape.tag == "box" and (size := numbers_of(shape, "size", "0 0 0")).min() > 0:
        mesh = trimesh.creation.box(size)
    elif shape.tag == "cylinder" and min(radius, length) > 0:
        mesh = trimesh.creation.cylinder(radius, length, sections=16)
    elif shape.tag == "sphere" and radius > 0:
        mesh = trimesh.creation.icosphere(2, radius)
    else:
        raise ValueError(
            f"a geometry holds {shape.tag}, and must be a mesh, or a box, cylinder or sphere with a size"
        )
    material = child_of(element, "material")
    rgba = numbers_of(
        child_of(material if len(material) else colours.get(material.get("name"), material), "color"),
        "rgba",
        "0.7 0.7 0.7 1",
    )
    paint = np.tile((255 * rgba.clip(0, 1)).astype(np.uint8), (len(mesh.vertices), 1))
    yield trimesh.Trimesh(mesh.vertices, mesh.faces, vertex_colors=paint, process=False).apply_transform(
        to_mesh
    )


def _thick(piece: Array) -> Array:
    if np.linalg.eigvalsh(np.cov(piece.T))[0] > (THINNEST_M / 2) ** 2:
        return piece
    return (piece[:, None] + np.array(list(product((-0.5, 0.5), repeat=3))) * THINNEST_M).reshape(-1, 3)
