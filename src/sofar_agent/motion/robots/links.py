"""A robot's links, whatever file they came from, and how they are put into a MuJoCo model."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import mujoco
import numpy as np
import trimesh

from sofar_agent.motion.robots.hands import Box, box_corners
from sofar_agent.motion.robots.mujoco_parts import placed
from sofar_agent.spatial.poses import Array, make_pose, transform
from sofar_agent.spatial.shapes import convex_hull

ROBOT_GROUP = 5
"""The geom group of the robot's own solids, so that a ray can leave them out."""
MAX_HULL_VERTICES = 64
ROTOR_KG_M2 = 0.1


@dataclass(frozen=True, eq=False)
class Solid:
    """A convex collision shape."""

    kind: str
    """`mesh`, or one of MuJoCo's primitives."""
    size: Array
    """MuJoCo's three sizes, or a mesh's vertices."""
    to_link: Array = field(default_factory=make_pose)
    name: str = ""

    @classmethod
    def box(cls, corners: Box) -> "Solid":
        low, high = np.array(corners)
        return cls("box", (high - low) / 2, make_pose(None, (low + high) / 2))

    @classmethod
    def hull(cls, points: Array) -> "Solid":
        return cls("mesh", points[convex_hull(points).vertices])

    @property
    def corners(self) -> Array:
        """Points whose hull it is, in the link's frame. A round shape is given as a polyhedron."""
        size = self.size
        if self.kind in ("mesh", "box"):
            local = size if self.kind == "mesh" else box_corners(np.array([[-size, size]]))
        elif self.kind == "cylinder":
            local = trimesh.creation.cylinder(size[0], 2 * size[1]).vertices
        else:
            local = trimesh.creation.icosphere(2).vertices * (size if self.kind == "ellipsoid" else size[0])
            local[:, 2] += np.sign(local[:, 2]) * size[1] * (self.kind == "capsule")
        return transform(self.to_link, local)


@dataclass(frozen=True, eq=False)
class Joint:
    name: str
    slides: bool
    axis: Array
    limits: tuple[float, float]
    """Infinite for one that turns for ever."""
    effort: float | None = None
    speed: float | None = None
    anchor: Array = field(default_factory=lambda: np.zeros(3))
    reference: float = 0.0
    """Its value when the link stands as described."""


@dataclass(frozen=True, eq=False)
class Link:
    name: str
    parent: str | None
    to_parent: Array
    solids: tuple[Solid, ...] = ()
    joint: Joint | None = None
    mass_kg: float = 0.0
    center_of_mass: Array = field(default_factory=lambda: np.zeros(3))
    inertia: Array = field(default_factory=lambda: np.zeros((3, 3)))


def add_links(spec: mujoco.MjSpec, root: mujoco.MjsBody, links: Iterable[Link]) -> None:
    """Parents come before their children, and a link with none hangs from `root`."""
    bodies: dict[str, mujoco.MjsBody] = {}
    for link in links:
        parent = root if link.parent is None else bodies[link.parent]
        body = bodies[link.name] = parent.add_body(name=link.name, **placed(link.to_parent))
        _set_inertia(body, link)
        if (joint := link.joint) is not None:
            body.add_joint(
                name=joint.name,
                type=mujoco.mjtJoint.mjJNT_SLIDE if joint.slides else mujoco.mjtJoint.mjJNT_HINGE,
                axis=joint.axis,
                pos=joint.anchor,
                range=joint.limits,
                ref=joint.reference,
                armature=ROTOR_KG_M2,
            )
        for index, solid in enumerate(link.solids):
            kind = getattr(mujoco.mjtGeom, f"mjGEOM_{solid.kind.upper()}")
            geom = body.add_geom(name=solid.name, type=kind, group=ROBOT_GROUP, **placed(solid.to_link))
            if solid.kind == "mesh":
                geom.meshname = f"{link.name} {index}"
                spec.add_mesh(name=geom.meshname, uservert=solid.size.ravel(), maxhullvert=MAX_HULL_VERTICES)
            else:
                geom.size = solid.size


def _set_inertia(body: mujoco.MjsBody, link: Link) -> None:
    """Makers' files often give no inertia, or an impossible one, which MuJoCo would refuse."""
    moments, axes = np.linalg.eigh(link.inertia)
    moments = np.maximum(moments, 1e-6)
    moments[2] = min(moments[2], 0.999 * (moments[0] + moments[1]))
    body.explicitinertial, body.mass, body.inertia = True, max(link.mass_kg, 0.001), moments
    body.ipos, body.iquat = link.center_of_mass, placed(make_pose(axes * np.linalg.det(axes)))["quat"]
