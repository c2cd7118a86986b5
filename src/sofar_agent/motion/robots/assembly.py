"""An arm from a file, joined to an end effector and checked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path

import mujoco
import numpy as np

from sofar_agent.errors import InputError
from sofar_agent.files import check_file
from sofar_agent.motion.robots import mjcf, urdf, urdf_arm
from sofar_agent.motion.robots.effectors import TOOL_LINK, Effector
from sofar_agent.motion.robots.links import Joint, Link, Solid, add_links
from sofar_agent.motion.robots.mujoco_parts import posed
from sofar_agent.motion.robots.robot_model import TCP_SITE, RobotModel
from sofar_agent.spatial.poses import Array, transform

ARM_PREFIX = "arm/"
"""Keeps a file's names apart from the effector's and the scene's."""
JOINT_COUNTS = range(5, 11)
MAX_SWING_RAD = 4.0
"""Each way from home. More would only wind up the cables."""
USUAL_SPEED_RAD_S, USUAL_ACCELERATION_RAD_S2 = 1.2, 3.0
USUAL_SLIDE_M_S = 0.25
SPEED_SHARE = 0.8
"""Of the top speed that a file states."""
NEIGHBOURS = 2
"""The hulls of links this few joints apart may overlap at home, though the links do not."""
MAX_BARE_M = 0.005
"""A link this short only joins two axes, as in a wrist, and needs no shape."""
OWN_CONTACT_TYPE = 2
"""The effector's solids meet everything but each other."""


@dataclass(frozen=True, eq=False)
class ArmFile:
    links: tuple[Link, ...]
    source: Path | None
    """The MJCF file that shows what its links look like."""

    def with_solids(self, extra: Mapping[str, Solid]) -> "ArmFile":
        links = (
            replace(link, solids=(*link.solids, extra[link.name])) if link.name in extra else link
            for link in self.links
        )
        return replace(self, links=tuple(links))


def read_arm(path: Path, flange: str) -> ArmFile:
    check_file(path, urdf.MAX_FILE_BYTES, "arm's file")
    return _read_arm(path.resolve(), flange, path.stat().st_mtime_ns)


@lru_cache(maxsize=8)
def _read_arm(path: Path, flange: str, _saved_at: int) -> ArmFile:
    root = urdf.parse(path)
    if root.tag == "robot":
        return ArmFile(tuple(urdf_arm.read_chain(urdf.Urdf(path, root), flange)), None)
    if root.tag == "mujoco":
        return ArmFile(tuple(mjcf.read_chain(path, flange)), path)
    raise InputError(f"{path} begins with <{root.tag}>. Give a URDF (<robot>) or MJCF (<mujoco>) file.")


@dataclass(frozen=True, eq=False)
class Assembly:
    name: str
    arm: ArmFile
    """Standing in the world, with its names prefixed and its limits narrowed."""
    effector: Effector
    mount: Array
    home: Array
    max_speed: Array
    max_acceleration: Array

    @classmethod
    def of(
        cls,
        name: str,
        arm: ArmFile,
        effector: Effector,
        *,
        base: Array,
        mount: Array,
        home: Sequence[float],
        joint_limits: Sequence[tuple[float, float]] | None,
        max_speed: Sequence[float] | None,
        max_acceleration: Sequence[float] | None,
    ) -> "Assembly":
        joints = [link.joint for link in arm.links if link.joint is not None]
        _check_counts(
            joints,
            home=home,
            joint_limits=joint_limits,
            max_speed=max_speed,
            max_acceleration=max_acceleration,
        )
        if not any(link.solids for link in arm.links):
            raise InputError(f"The arm {name} has no collision shapes, so no path can be checked. Add them.")
        _check_shapes(name, arm.links)
        _check_units(name, joints, joint_limits, max_speed)
        wanted = joint_limits or [(value - MAX_SWING_RAD, value + MAX_SWING_RAD) for value in home]
        narrowed = iter([_narrowed(*given) for given in zip(joints, wanted, home, strict=True)])
        links = tuple(
            replace(
                link,
                name=ARM_PREFIX + link.name,
                parent=None if link.parent is None else ARM_PREFIX + link.parent,
                to_parent=base @ link.to_parent if link.parent is None else link.to_parent,
                joint=None if link.joint is None else next(narrowed),
                solids=tuple(replace(solid, name="") for solid in link.solids),
            )
            for link in arm.links
        )
        usual = np.array([USUAL_SLIDE_M_S if joint.slides else USUAL_SPEED_RAD_S for joint in joints])
        stated = np.array([joint.speed or np.inf for joint in joints])
        return cls(
            name,
            replace(arm, links=links),
            effector,
            mount,
            np.array(home),
            np.minimum(max_speed or np.minimum(SPEED_SHARE * stated, usual), stated),
            np.array(max_acceleration or [USUAL_ACCELERATION_RAD_S2] * len(joints)),
        )

    @property
    def joints(self) -> list[Joint]:
        return [link.joint for link in self.arm.links if link.joint is not None]

    @cached_property
    def model(self) -> RobotModel:
        excused = self._excused_pairs()
        return RobotModel(
            self.name,
            lambda: self._spec(excused),
            self.home,
            self.max_speed,
            self.max_acceleration,
            self.effector.hand,
        )

    def _spec(self, excused: Sequence[tuple[str, str]]) -> mujoco.MjSpec:
        spec = mujoco.MjSpec()
        spec.compiler.degree, spec.option.integrator = False, mujoco.mjtIntegrator.mjINT_IMPLICITFAST
        tool, *rest = self.effector.links
        tool = replace(tool, parent=self.arm.links[-1].name, to_parent=self.mount @ tool.to_parent)
        add_links(spec, spec.worldbody, [*self.arm.links, tool, *rest])
        spec.body(TOOL_LINK).add_site(name=TCP_SITE)
        for link in self.effector.links:
            for geom in spec.body(link.name).geoms:
                geom.contype = OWN_CONTACT_TYPE
        for first, second in excused:
            spec.add_exclude(bodyname1=first, bodyname2=second)
        return spec

    def _excused_pairs(self) -> list[tuple[str, str]]:
        """Links whose overlap means nothing. Any other overlap at home is a fault of the config."""
        names = [link.name for link in self.arm.links]
        depths = dict(zip(names, np.cumsum([link.joint is not None for link in self.arm.links]), strict=True))
        # The first joint only turns on the spot, hard by the table.
        fixed, turret = ([name for name in names if depths[name] == depth] for depth in (0, 1))
        excused = {(one, two) for one in ("world", *fixed) for two in turret}
        try:
            model = self._spec(sorted(excused)).compile()
        except ValueError as error:
            raise InputError(
                f"The arm {self.name} cannot be built: {' '.join(str(error).split())}"
            ) from error
        for geoms in posed(model, (*self.home, *self.effector.hand.rest.joints)).contact.geom:
            one, two = (model.body(body).name for body in sorted(model.geom_bodyid[geoms]))
            if depths.get(two, len(self.home)) - depths.get(one, len(self.home)) > NEIGHBOURS:
                raise InputError(
                    f"At `home`, {one.removeprefix(ARM_PREFIX)} and {two.removeprefix(ARM_PREFIX)} collide. "
                    "Choose another `home`, and check that the flange's z points out of the arm."
                )
            excused.add((one, two))
        return sorted(excused)


def _check_counts(joints: Sequence[Joint], **lists: Sequence[object] | None) -> None:
    names = ", ".join(joint.name for joint in joints) or "none"
    if len(joints) not in JOINT_COUNTS:
        raise InputError(
            f"An arm needs {JOINT_COUNTS[0]} to {JOINT_COUNTS[-1]} joints between its base and its flange, "
            f"and this has {len(joints)} ({names}). Check `flange`."
        )
    for key, values in lists.items():
        if values is not None and len(values) != len(joints):
            raise InputError(f"`{key}` has {len(values)} values. Give one for each joint: {names}.")


def _check_shapes(arm: str, links: Sequence[Link]) -> None:
    """Refuse a moving link that has a length and no shape. Links that are fixed to it count as part of it."""
    moving = [(index, link.joint) for index, link in enumerate(links) if link.joint is not None]
    ends = [index for index, _ in moving[1:]] + [len(links)]
    for (start, joint), end in zip(moving, ends, strict=True):
        if any(link.solids for link in links[start:end]):
            continue
        # From this joint to the next one, or to the flange.
        end_to_start = np.eye(4)
        for link in links[start + 1 : end + 1]:
            end_to_start = end_to_start @ link.to_parent
        next_joint = links[end].joint if end < len(links) else None
        far_end = transform(end_to_start, np.zeros(3) if next_joint is None else next_joint.anchor)
        if np.linalg.norm(far_end - joint.anchor) > MAX_BARE_M:
            raise InputError(
                f"The link {links[start].name!r} of the arm {arm} has no collision shape, so paths cannot "
                "keep it clear. Add one."
            )


def _check_units(
    arm: str,
    joints: Sequence[Joint],
    joint_limits: Sequence[tuple[float, float]] | None,
    max_speed: Sequence[float] | None,
) -> None:
    """Refuse limits in degrees or millimetres, whether the arm's file gives them or the cell file."""
    for index, joint in enumerate(joints):
        if fault := urdf.wrong_unit(joint.name, joint.limits, slides=joint.slides):
            raise InputError(f"In the file of the arm {arm}, {fault}.")
        if joint_limits and (fault := urdf.wrong_unit(joint.name, joint_limits[index], slides=joint.slides)):
            raise InputError(f"In `joint_limits`, {fault}.")
        if max_speed and max_speed[index] > urdf.MAX_TURN_RAD:
            raise InputError(
                f"`max_speed` of {joint.name!r} is {max_speed[index]:g}, which looks like degrees or "
                "millimetres. Give radians or metres a second."
            )


def _narrowed(joint: Joint, wanted: tuple[float, float], home: float) -> Joint:
    low, high = max(joint.limits[0], wanted[0]), min(joint.limits[1], wanted[1])
    if not low < home < high or abs(home) > 2 * np.pi:
        raise InputError(
            f"`home` puts {joint.name} at {home:g}, outside its limits. Give radians, inside both the file's "
            "limits and any `joint_limits`."
        )
    return replace(joint, name=ARM_PREFIX + joint.name, limits=(low, high))
