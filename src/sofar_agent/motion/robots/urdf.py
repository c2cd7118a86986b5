"""Reading a URDF file, whether it holds an arm or a jointed object.

MuJoCo's own reader takes neither `package://` paths nor COLLADA meshes, which most makers' files use.
Links and joints are read only when asked for, so a fault in an unused part does no harm. A fault raises
ValueError, to which the caller adds the place.
"""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Literal
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np
from scipy.spatial.transform import Rotation

from sofar_agent.errors import InputError
from sofar_agent.spatial.poses import Array, make_pose

MAX_FILE_BYTES = 10 * 2**20
JOINT_KINDS = ("fixed", "continuous", "revolute", "prismatic")
MAX_TURN_RAD, MAX_TURN_DEG = 13.0, 720.0
"""No joint with a limit turns much over twice each way. A yet larger number stands for no limit."""
MAX_SLIDE_M, MAX_SLIDE_MM = 20.0, 900.0


@dataclass(frozen=True, eq=False)
class Geometry:
    kind: str
    size: Array
    """A box's three sides, a mesh's three scales, or the radius and the length of any other kind."""
    to_link: Array
    mesh: Path | None
    material: Element


@dataclass(frozen=True, eq=False)
class UrdfJoint:
    name: str
    kind: str
    to_parent: Array
    axis: Array
    """As written, so not always of unit length."""
    limits: tuple[float, float]
    mimics: str | None
    """The joint that it follows."""


class Urdf:
    def __init__(self, path: Path, robot: Element) -> None:
        if any("xacro" in element.tag for element in robot.iter()):
            raise InputError(f"{path} holds xacro macros. Expand them first: xacro FILE > plain.urdf")
        self.path = path
        self.links = {link.get("name", ""): link for link in robot.findall("link")}
        self.joints = robot.findall("joint")
        self._materials = {one.get("name"): one for one in robot.iter("material") if len(one)}

    def geometries(self, link: str, kind: Literal["collision", "visual"]) -> list[Geometry]:
        """A link's shapes of one kind, or of the other if it has none."""
        element = self.links[link]
        shapes = element.findall(kind) or element.findall("visual") or element.findall("collision")
        return [self._geometry(shape) for shape in shapes]

    def _geometry(self, element: Element) -> Geometry:
        shape, mesh = next(iter(child_of(element, "geometry")), Element("nothing")), None
        if shape.tag == "mesh":
            mesh, size = (
                _locate_mesh(self.path, shape.get("filename", "")),
                numbers_of(shape, "scale", "1 1 1"),
            )
        elif shape.tag == "box":
            size = numbers_of(shape, "size", "0 0 0")
        elif shape.tag in ("sphere", "cylinder", "capsule"):
            length = numbers_of(shape, "length", "1" if shape.tag == "sphere" else "0")
            size = np.append(numbers_of(shape, "radius", "0"), length)
        else:
            raise ValueError(f"a geometry holds {shape.tag}, not a mesh, box, cylinder, capsule or sphere")
        if mesh is None and size.min() <= 0:
            raise ValueError(f"a {shape.tag} has no size")
        material = child_of(element, "material")
        if len(material) == 0:
            material = self._materials.get(material.get("name"), material)
        return Geometry(shape.tag, size, origin_of(element), mesh, material)


def ends_of(joint: Element) -> tuple[str, str]:
    """The names of its parent link and its child link."""
    return child_of(joint, "parent").get("link", ""), child_of(joint, "child").get("link", "")


def read_joint(joint: Element) -> UrdfJoint:
    name, kind = joint.get("name") or ends_of(joint)[1], joint.get("type", "")
    if kind not in JOINT_KINDS:
        raise ValueError(f"the joint {name!r} must be fixed, continuous, revolute or prismatic")
    # Exporters leave any values in a fixed joint's axis and limits.
    moving = Element("joint") if kind == "fixed" else joint
    lower, upper = (float(numbers_of(child_of(moving, "limit"), key, "0")[0]) for key in ("lower", "upper"))
    if kind == "continuous":
        lower, upper = -np.inf, np.inf
    if lower > upper:
        raise ValueError(f"the lower limit of the joint {name!r} must not be above the upper")
    if fault := wrong_unit(name, (lower, upper), slides=kind == "prismatic"):
        raise ValueError(fault)
    axis = numbers_of(child_of(moving, "axis"), "xyz", "1 0 0")
    return UrdfJoint(
        name, kind, origin_of(joint), axis, (lower, upper), child_of(moving, "mimic").get("joint")
    )


def wrong_unit(joint: str, limits: tuple[float, float], *, slides: bool) -> str | None:
    """Say so if a joint's limits are not in radians or metres, since they would then limit nothing."""
    low, high = limits
    if slides and any(MAX_SLIDE_M < abs(limit) <= MAX_SLIDE_MM for limit in limits):
        return f"the limits of {joint!r}, {low:g} to {high:g}, look like millimetres and must be metres"
    if not slides and any(MAX_TURN_RAD < abs(limit) <= MAX_TURN_DEG for limit in limits):
        return f"the limits of {joint!r}, {low:g} to {high:g}, look like degrees and must be radians"
    return None


def _locate_mesh(urdf: Path, filename: str) -> Path:
    """A package is looked for in the folders above the file, under any name, and then in a sourced ROS."""
    name = filename.replace("\\", "/").removeprefix("file://")
    places = [urdf.parent / name]
    if name.startswith("package://"):
        package, _, within = name.removeprefix("package://").partition("/")
        places = [folder / step / within for folder in urdf.resolve().parents for step in (package, ".")]
        prefixes = filter(None, os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep))
        places += [Path(prefix, "share", package, within) for prefix in prefixes]
    found = next((place for place in places if place.is_file()), None)
    if found is None:
        raise ValueError(
            f"the mesh {filename!r} is not beside the file, nor in a package above it or on AMENT_PREFIX_PATH"
        )
    return found


def child_of(element: Element, tag: str) -> Element:
    found = element.find(tag)
    return Element(tag) if found is None else found


def origin_of(element: Element) -> Array:
    origin = child_of(element, "origin")
    rotation = Rotation.from_euler("xyz", numbers_of(origin, "rpy", "0 0 0"))
    return make_pose(rotation.as_matrix(), numbers_of(origin, "xyz", "0 0 0"))


def numbers_of(element: Element, key: str, default: str) -> Array:
    """As many as the default has."""
    values, count = np.array(element.get(key, default).split(), float), len(default.split())
    if len(values) != count or not np.isfinite(values).all():
        raise ValueError(f"`{key}` of <{element.tag}> must be {count} finite number{'s' * (count > 1)}")
    return values


def parse(path: Path) -> Element:
    """The root of a URDF or MJCF file, in whatever encoding it declares."""
    try:
        return ElementTree.fromstring(path.read_bytes().lstrip())
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise InputError(f"{path} is not XML: {error}. Give a URDF or MJCF file.") from error
