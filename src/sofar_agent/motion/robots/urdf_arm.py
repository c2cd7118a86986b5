"""An arm's or a gripper's links, from a URDF file."""

from pathlib import Path
from xml.etree.ElementTree import Element

import numpy as np
import trimesh

from sofar_agent.errors import InputError, unknown_name
from sofar_agent.motion.robots.links import Joint, Link, Solid
from sofar_agent.motion.robots.urdf import (
    Geometry,
    Urdf,
    child_of,
    ends_of,
    numbers_of,
    origin_of,
    read_joint,
)
from sofar_agent.spatial.poses import Array, make_pose, unit

MAX_MESH_BYTES = 100 * 2**20
MAX_LINK_M = 3.0


def read_chain(urdf: Urdf, flange: str) -> list[Link]:
    """From the base to the flange. Whatever else the file holds, such as a gripper, is left out."""
    path = urdf.path
    if flange not in urdf.links:
        raise InputError(f"{path}: {unknown_name('flange', flange, urdf.links)}")
    joints = {ends_of(joint)[1]: joint for joint in urdf.joints}
    links: list[Link] = []
    name: str | None = flange
    while name is not None:
        if name not in urdf.links or len(links) == len(urdf.links):
            raise InputError(f"{path}: the link {name!r} is missing, or is its own ancestor. Mend its joint.")
        try:
            links.insert(0, read_link(urdf, name, joints.get(name)))
            _check_arm_joint(joints.get(name))
        except ValueError as error:
            raise InputError(f"{path}: at the link {name!r} or its joint, {error}. Mend that.") from error
        name = links[0].parent
    return links


def read_link(urdf: Urdf, name: str, joint: Element | None) -> Link:
    """A link, with the joint that it hangs from. A fault raises ValueError."""
    inertial = child_of(urdf.links[name], "inertial")
    moments, frame = child_of(inertial, "inertia"), origin_of(inertial)
    inertia = [[numbers_of(moments, "i" + "".join(sorted(a + b)), "0")[0] for a in "xyz"] for b in "xyz"]
    return Link(
        name,
        None if joint is None else ends_of(joint)[0],
        make_pose() if joint is None else origin_of(joint),
        tuple(map(_solid, urdf.geometries(name, "collision"))),
        None if joint is None else _joint(joint),
        numbers_of(child_of(inertial, "mass"), "value", "0")[0],
        frame[:3, 3],
        frame[:3, :3] @ np.array(inertia) @ frame[:3, :3].T,
    )


def _check_arm_joint(element: Element | None) -> None:
    joint = None if element is None else read_joint(element)
    if joint and joint.kind != "fixed" and (joint.mimics is not None or joint.limits[0] == joint.limits[1]):
        raise ValueError("an arm's joint must mimic none, and its lower limit must be below the upper")


def _joint(element: Element) -> Joint | None:
    joint = read_joint(element)
    if joint.kind == "fixed":
        return None
    stated = (float(numbers_of(child_of(element, "limit"), key, "0")[0]) for key in ("effort", "velocity"))
    effort, speed = (value if value > 0 else None for value in stated)
    return Joint(joint.name, joint.kind == "prismatic", unit(joint.axis), joint.limits, effort, speed)


def _solid(shape: Geometry) -> Solid:
    if shape.mesh is None:
        size = shape.size / 2 if shape.kind == "box" else np.array([shape.size[0], shape.size[1] / 2, 1])
        return Solid(shape.kind, size, shape.to_link)
    vertices = _vertices(shape.mesh) * shape.size
    if np.ptp(vertices, axis=0).max() > MAX_LINK_M:
        raise ValueError('the mesh seems to be in millimetres, and needs scale="0.001 0.001 0.001"')
    return Solid("mesh", Solid.hull(vertices).size, shape.to_link)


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
