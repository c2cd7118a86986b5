"""Reading an arm's links from a URDF file.

MuJoCo's own reader takes neither `package://` paths nor COLLADA meshes, which most makers' files use.
"""

from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np
import trimesh
from scipy.spatial.transform import Rotation

from sofar_agent.errors import InputError, unknown_name
from sofar_agent.motion.robots.links import Joint, Link, Solid
from sofar_agent.spatial.poses import Array, make_pose, unit

MAX_MESH_BYTES = 100 * 2**20
MAX_LINK_M = 3.0


def read_chain(path: Path, robot: Element, flange: str) -> list[Link]:
    """From the base to the flange. Whatever else the file holds, such as a gripper, is left out."""
    if any("xacro" in element.tag for element in robot.iter()):
        raise InputError(f"{path} holds xacro macros. Expand them first: xacro FILE > arm.urdf")
    elements = {link.get("name", ""): link for link in robot.findall("link")}
    if flange not in elements:
        raise InputError(f"{path}: {unknown_name('flange', flange, elements)}")
    joints = {child_of(joint, "child").get("link"): joint for joint in robot.findall("joint")}
    links: list[Link] = []
    name: str | None = flange
    while name is not None:
        if name not in elements or len(links) == len(elements):
            raise InputError(f"{path}: the link {name!r} is missing, or is its own ancestor. Mend its joint.")
        try:
            links.insert(0, _link(path, elements[name], joints.get(name)))
        except ValueError as error:
            raise InputError(f"{path}: at the link {name!r} or its joint, {error}. Mend that.") from error
        name = links[0].parent
    return links


def _link(path: Path, link: Element, joint: Element | None) -> Link:
    inertial = child_of(link, "inertial")
    moments, frame = child_of(inertial, "inertia"), origin_of(inertial)
    inertia = [[numbers_of(moments, "i" + "".join(sorted(a + b)), "0")[0] for a in "xyz"] for b in "xyz"]
    shapes = link.findall("collision") or link.findall("visual")
    return Link(
        link.get("name", ""),
        None if joint is None else child_of(joint, "parent").get("link", ""),
        make_pose() if joint is None else origin_of(joint),
        tuple(_solid(path, shape) for shape in shapes),
        None if joint is None else _joint(joint),
        numbers_of(child_of(inertial, "mass"), "value", "0")[0],
        frame[:3, 3],
        frame[:3, :3] @ np.array(inertia) @ frame[:3, :3].T,
    )


def _joint(joint: Element) -> Joint | None:
    kind, limit = joint.get("type"), child_of(joint, "limit")
    if kind == "fixed":
        return None
    if kind not in ("revolute", "continuous", "prismatic") or joint.find("mimic") is not None:
        raise ValueError("an arm's joints must be fixed, revolute, continuous or prismatic, and mimic none")
    lower, upper, effort, speed = (
        float(numbers_of(limit, key, "0")[0]) for key in ("lower", "upper", "effort", "velocity")
    )
    if kind != "continuous" and lower >= upper:
        raise ValueError("the lower limit must be below the upper")
    return Joint(
        joint.get("name") or child_of(joint, "child").get("link", ""),
        kind == "prismatic",
        unit(numbers_of(child_of(joint, "axis"), "xyz", "1 0 0")),
        (-np.inf, np.inf) if kind == "continuous" else (lower, upper),
        effort if effort > 0 else None,
        speed if speed > 0 else None,
    )


def _solid(path: Path, element: Element) -> Solid:
    shape = next(iter(child_of(element, "geometry")), Element("nothing"))
    if shape.tag == "mesh":
        vertices = _vertices(locate_mesh(path, shape.get("filename", ""))) * numbers_of(
            shape, "scale", "1 1 1"
        )
        if np.ptp(vertices, axis=0).max() > MAX_LINK_M:
            raise ValueError('the mesh seems to be in millimetres, and needs scale="0.001 0.001 0.001"')
        return Solid("mesh", Solid.hull(vertices).size, origin_of(element))
    if shape.tag == "box":
        size = numbers_of(shape, "size", "0 0 0") / 2
    elif shape.tag in ("sphere", "cylinder", "capsule"):
        size = np.array([numbers_of(shape, "radius", "0")[0], numbers_of(shape, "length", "1")[0] / 2, 1])
    else:
        raise ValueError(f"a geometry holds {shape.tag}, not a mesh, box, cylinder, capsule or sphere")
    if size.min() <= 0:
        raise ValueError(f"a {shape.tag} has no size")
    return Solid(shape.tag, size, origin_of(element))


def locate_mesh(urdf: Path, filename: str) -> Path:
    """A package is looked for in the folders above the file, under its own name or any other."""
    name = filename.replace("\\", "/").removeprefix("file://")
    places = [urdf.parent / name]
    if name.startswith("package://"):
        package, _, within = name.removeprefix("package://").partition("/")
        places = [folder / step / within for folder in urdf.resolve().parents for step in (package, ".")]
    found = next((place for place in places if place.is_file()), None)
    if found is None:
        raise ValueError(f"the mesh {filename!r} is not beside the file, nor in a package above it")
    return found


def _vertices(path: Path) -> Array:
    if path.stat().st_size > MAX_MESH_BYTES:
        raise ValueError(f"the mesh {path} is over the limit of {MAX_MESH_BYTES >> 20} MB")
    try:
        scene = trimesh.load(path, force="scene", process=False, skip_materials=True)
        if path.suffix.lower() == ".dae" and scene.units:
            scene = scene.convert_units("meters")
        vertices = np.concatenate([mesh.vertices for mesh in scene.dump()])
    except Exception as error:  # Each format's reader has errors of its own.
        raise ValueError(f"the mesh {path} cannot be read ({error})") from error
    if len(vertices) < 4 or not np.isfinite(vertices).all():
        raise ValueError(f"the mesh {path} is empty or damaged")
    return vertices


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
