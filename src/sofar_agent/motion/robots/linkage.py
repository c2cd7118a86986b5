"""A two-finger gripper's links, and how its joints move together: from a file, or from a few numbers."""

from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from xml.etree.ElementTree import Element

import mujoco
import numpy as np

from sofar_agent.errors import InputError, unknown_name
from sofar_agent.files import check_file
from sofar_agent.motion.robots import mjcf, urdf, urdf_arm
from sofar_agent.motion.robots.links import Joint, Link, Solid
from sofar_agent.spatial.poses import UP, Array, make_pose

SAMPLES = 17
MAX_LINKS = 64
MAX_SPACER_M = 0.02
SETTLING_S = 0.5
"""Given to an MJCF gripper's motor at each sample, with neither gravity nor contacts."""
PALM_RADIUS_M, PALM_KG = 0.0375, 0.8
PAD_THICKNESS_M, FINGER_THICKNESS_M, FINGER_KG = 0.008, 0.012, 0.03


@dataclass(frozen=True, eq=False)
class Linkage:
    links: tuple[Link, ...]
    """The first is the root, placed on the flange. Joints come in the order of their links."""
    sweeps: tuple[Array, ...]
    """Each is (SAMPLES, J) joint values, from one end of the travel to the other.

    Two fingers with a motor each might go either way, and give a sweep for each.
    """
    drive: int
    """The joint that the others follow."""
    source: Path | None = None
    """The MJCF file that shows what its links look like."""


def read_linkage(path: Path, root: str) -> Linkage:
    """All that hangs from one link or body of a URDF or MJCF file."""
    check_file(path, urdf.MAX_FILE_BYTES, "gripper's file")
    return _read_linkage(path.resolve(), root, path.stat().st_mtime_ns)


@lru_cache(maxsize=8)
def sliding_fingers(
    opening_m: float, finger_length_m: float, pad_m: tuple[float, float], length_m: float
) -> Linkage:
    """A block with two straight fingers. `pad_m` is a pad's width and height, and `length_m` the whole's."""
    across, half_m, palm_m = pad_m[0] / 2, opening_m / 2, length_m - finger_length_m
    size = max(PALM_RADIUS_M, across), max(PALM_RADIUS_M, half_m + FINGER_THICKNESS_M)
    block = Solid.box(((-size[0], -size[1], 0), (*size, palm_m)))
    links = [Link("palm", None, make_pose(), (block,), None, PALM_KG, UP * palm_m / 2, np.eye(3) * 1e-3)]
    pad = Solid.box(((-across, 0, finger_length_m - pad_m[1]), (across, PAD_THICKNESS_M, finger_length_m)))
    # It stands a little behind the pad, so that only the pad grips.
    shank = Solid.box(((-across, 0.001, 0), (across, FINGER_THICKNESS_M, finger_length_m - pad_m[1] / 2)))
    for name, side in (("left finger", 1), ("right finger", -1)):
        joint = Joint(name, True, np.array([0.0, 1, 0]), (0, half_m))
        to_palm = make_pose(np.diag([side, side, 1]), UP * palm_m)
        links.append(Link(name, "palm", to_palm, (pad, shank), joint, FINGER_KG, UP * finger_length_m / 2))
    return Linkage(tuple(links), (np.linspace((0, 0), (half_m, half_m), SAMPLES),), 0)


@lru_cache(maxsize=8)
def _read_linkage(path: Path, root: str, _saved_at: int) -> Linkage:
    document = urdf.parse(path)
    if document.tag == "mujoco":
        return _from_mjcf(path, root)
    if document.tag != "robot":
        raise InputError(
            f"{path} begins with <{document.tag}>. Give a URDF (<robot>) or MJCF (<mujoco>) file."
        )
    try:
        return _from_urdf(urdf.Urdf(path, document), root)
    except ValueError as error:
        raise InputError(f"{path}: in the gripper under {root!r}, {error}. Mend that.") from error


def _from_urdf(file: urdf.Urdf, root: str) -> Linkage:
    if root not in file.links:
        raise InputError(f"{file.path}: {unknown_name('root', root, file.links)}")
    links: list[Link] = []
    moving: dict[str, Element] = {}
    waiting: list[tuple[str, Element | None]] = [(root, None)]
    while waiting:
        name, element = waiting.pop()
        if name not in file.links or len(links) == MAX_LINKS:
            raise ValueError(f"the link {name!r} is missing, or there are over {MAX_LINKS} links")
        links.append(link := urdf_arm.read_link(file, name, element))
        if element is not None and link.joint is not None:
            moving[link.joint.name] = element
        waiting += [(urdf.ends_of(j)[1], j) for j in reversed(file.joints) if urdf.ends_of(j)[0] == name]
    joints = {name: urdf.read_joint(element) for name, element in moving.items()}
    free = [joint for joint in joints.values() if joint.mimics is None]
    if not joints:
        raise ValueError("no joint moves, so there are no fingers")
    if len(free) not in (1, 2) or not all(0 < np.ptp(joint.limits) < np.inf for joint in free):
        names = ", ".join(joint.name for joint in free) or "none"
        raise ValueError(
            "one joint, or one for each finger, must have limits, and all others must <mimic> it. Those that "
            f"do not: {names}"
        )

    def sweep(way: int) -> Array:
        values = {joint.name: np.linspace(*joint.limits, SAMPLES) for joint in free}
        values[free[-1].name] = values[free[-1].name][::way]
        return np.column_stack([_followed(name, moving, values) for name in moving])

    return Linkage(tuple(links), tuple(map(sweep, (1, -1)[: len(free)])), list(moving).index(free[0].name))


def _followed(name: str, moving: dict[str, Element], free: dict[str, Array]) -> Array:
    """A joint's values, by way of the joints that it mimics."""
    scale, offset = 1.0, 0.0
    for _ in moving:
        if name in free:
            return scale * free[name] + offset
        if name not in moving:
            break
        mimic = urdf.child_of(moving[name], "mimic")
        offset += scale * urdf.numbers_of(mimic, "offset", "0")[0]
        scale *= urdf.numbers_of(mimic, "multiplier", "1")[0]
        name = mimic.get("joint", "")
    raise ValueError(f"a joint mimics {name!r}, which is not a driven joint of the gripper")


def _from_mjcf(path: Path, root: str) -> Linkage:
    """Its fingers may be closed loops with springs, so it is driven by its own motors and watched."""
    model = mjcf.compiled(path)
    bodies = [model.body(index).name for index in range(1, model.nbody)]
    if root not in bodies:
        raise InputError(f"{path}: {unknown_name('root', root, filter(None, bodies))}")
    first, *rest = mjcf.read_subtree(path, root)
    if len(rest) >= MAX_LINKS:
        raise InputError(f"{path}: over {MAX_LINKS} bodies hang from {root!r}. Name the gripper's own body.")
    # A file of a gripper alone may leave room for its coupling, between the world and its first body.
    body = model.body(root)
    is_spaced = body.parentid[0] == 0 and np.linalg.norm(body.pos) < MAX_SPACER_M
    links = (replace(first, joint=None, to_parent=make_pose(None, body.pos * is_spaced)), *rest)
    by_name = {mjcf.link_name(model, index): index for index in range(model.nbody)}
    joints = [int(model.body_jntadr[by_name[link.name]]) for link in links if link.joint is not None]
    motors = {motor: driven for motor in range(model.nu) if (driven := _driven(model, motor)) in joints}
    if len(motors) not in (1, 2):
        raise InputError(
            f"{path}: {len(motors)} actuators move the bodies under {root!r}. A gripper needs one position "
            "actuator, or one for each finger."
        )
    ranges = np.array(
        [
            model.actuator_ctrlrange[motor] if model.actuator_ctrllimited[motor] else model.jnt_range[joint]
            for motor, joint in motors.items()
        ]
    )
    ways = [ranges] if len(motors) == 1 else [ranges, np.array([ranges[0], ranges[1, ::-1]])]
    sweeps = tuple(_driven_sweep(model, list(motors), way, joints) for way in ways)
    return Linkage(links, sweeps, joints.index(next(iter(motors.values()))), path)


def _driven(model: mujoco.MjModel, motor: int) -> int | None:
    """The joint that an actuator moves, or the first of its tendon's."""
    target, kind = int(model.actuator_trnid[motor, 0]), int(model.actuator_trntype[motor])
    if kind == int(mujoco.mjtTrn.mjTRN_JOINT):
        return target
    if kind == int(mujoco.mjtTrn.mjTRN_TENDON):
        wrap = model.tendon_adr[target]
        return (
            int(model.wrap_objid[wrap]) if model.wrap_type[wrap] == int(mujoco.mjtWrap.mjWRAP_JOINT) else None
        )
    return None


def _driven_sweep(model: mujoco.MjModel, motors: list[int], ranges: Array, joints: list[int]) -> Array:
    flags = mujoco.mjtDisableBit
    model.opt.disableflags |= int(flags.mjDSBL_GRAVITY) | int(flags.mjDSBL_CONTACT)
    model.opt.timestep = np.clip(model.opt.timestep, 0.0005, 0.002)
    data = mujoco.MjData(model)
    postures: list[Array] = []
    for controls in np.linspace(ranges[:, 0], ranges[:, 1], SAMPLES):
        data.ctrl[motors] = controls
        mujoco.mj_step(model, data, round(SETTLING_S / model.opt.timestep) * (1 if postures else 4))
        postures.append(data.qpos[model.jnt_qposadr[joints]].copy())
    return np.array(postures)
