"""The end effectors that fit on any arm's flange: their links, and what the planner knows of each."""

from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

import numpy as np

from sofar_agent.motion.robots import leap, panda
from sofar_agent.motion.robots.hands import Box, Hand, SuctionCup, box_corners
from sofar_agent.motion.robots.linkage import Linkage
from sofar_agent.motion.robots.linked_jaw import measure_jaw
from sofar_agent.motion.robots.links import Link, Solid
from sofar_agent.motion.robots.mjcf import menagerie, read_subtree
from sofar_agent.spatial.poses import UP, Array, invert, make_pose, shifted, spin, transform

TOOL_LINK = "tool"
"""Its frame is the tool frame."""
JAW_PREFIX = "jaw/"
"""Keeps a gripper's own names apart from the arm's and the scene's."""
CAMERA_HOUSING = np.array([[(-0.021, -0.01, -0.025), (0.021, 0.015, -0.002)]])
"""In the camera's frame."""
WRIST_RADIUS_M, WRIST_LENGTH_M = 0.045, 0.09
"""The planner's boxes take in the end of the arm, so that hopeless grasps are dropped early."""
SEAT_M = 0.004
"""A cup's hard seat stops this far short of the surface. Its lip bridges the gap."""
PUMP_RADIUS_M, PUMP_LENGTH_M = 0.03, 0.05
LEAP_FLANGE_M = 0.172
CAMERA_GAP_M, CAMERA_BACK_M = 0.015, 0.075
"""Where a linked jaw's camera usually is: beside its palm, and behind its fingertips."""


@dataclass(frozen=True, eq=False)
class Effector:
    hand: Hand
    links: tuple[Link, ...]
    """The first is the tool link, placed on the flange."""
    camera_to_tcp: Array
    source: Path | None = None
    """The MJCF file that shows what its links look like."""
    mount_in_root: Array = field(default_factory=make_pose)
    """The frame that goes on the flange, in that of its file's root. The fingers point along its z."""


def jaw(camera_to_tcp: Array | None) -> Effector:
    """The Franka Hand."""
    camera = panda.CAMERA_TO_TCP if camera_to_tcp is None else camera_to_tcp
    body = (*(box for box in panda.JAW.body if box != panda.CAMERA_BOX), _housing(camera))
    source = menagerie(panda.DESCRIPTION)
    palm, *fingers = _franka_hand(source)
    palm = replace(palm, parent=TOOL_LINK, to_parent=make_pose(None, -UP * panda.PAD_CENTRE_M))
    tool = _tool_link(panda.PAD_CENTRE_M, (), camera)
    return Effector(replace(panda.JAW, body=body), (tool, palm, *fingers), camera, source)


def linked_jaw(camera_to_tcp: Array | None, linkage: Linkage) -> Effector:
    """Any other jaw. Its root sits on the flange, turned so that its fingers point out of the arm."""
    hand, tool_to_mount = measure_jaw(linkage)
    aside_m = max((-low[0] for low, _ in hand.body), default=WRIST_RADIUS_M) + CAMERA_GAP_M
    camera = camera_beside(-aside_m, -CAMERA_BACK_M, 0.0) if camera_to_tcp is None else camera_to_tcp
    # Files that point the fingers along z are mounted as they are, and others with the same axes as the tool.
    is_upright = tool_to_mount[2, 2] > 0.5
    to_flange = tool_to_mount if is_upright else make_pose(tool_to_mount[:3, :3].T) @ tool_to_mount
    length_m = float(to_flange[2, 3])
    links = [replace(_tool_link(length_m, (), camera), to_parent=to_flange)]
    values = iter(hand.postures.T)
    for link in linkage.links:
        joint = link.joint
        if joint is not None:
            reach = np.append(next(values), joint.reference)
            joint = replace(joint, name=JAW_PREFIX + joint.name, limits=(reach.min(), reach.max() + 1e-6))
        links.append(
            replace(
                link,
                name=JAW_PREFIX + link.name,
                parent=TOOL_LINK if link.parent is None else JAW_PREFIX + link.parent,
                to_parent=invert(tool_to_mount) @ link.to_parent if link.parent is None else link.to_parent,
                joint=joint,
                solids=tuple(replace(solid, name="") for solid in link.solids),
            )
        )
    body = (*hand.body, _wrist(length_m), _housing(camera))
    return Effector(
        replace(hand, body=body), tuple(links), camera, linkage.source, tool_to_mount @ invert(to_flange)
    )


def suction(camera_to_tcp: Array | None, radius_m: float, vacuum_pa: float, length_m: float) -> Effector:
    """A cup on a straight stem, below a vacuum generator."""
    camera = camera_beside(0.05, -0.085, 0.0) if camera_to_tcp is None else camera_to_tcp
    spans = (
        (radius_m, -0.02, -SEAT_M),
        (0.6 * radius_m, PUMP_LENGTH_M - length_m, -0.02),
        (PUMP_RADIUS_M, -length_m, PUMP_LENGTH_M - length_m),
    )
    solids = tuple(
        Solid("cylinder", np.array([radius, (high - low) / 2, 0]), make_pose(None, UP * (low + high) / 2))
        for radius, low, high in spans
    )
    body = (*(_column(*span) for span in spans), _wrist(length_m), _housing(camera))
    cup = SuctionCup(radius_m, float(vacuum_pa * np.pi * radius_m**2), body)
    return Effector(cup, (_tool_link(length_m, solids, camera),), camera)


def leap_hand(camera_to_tcp: Array | None) -> Effector:
    """A right hand, with the back of its palm on the flange."""
    camera = camera_beside(-0.112, -0.105, 0.2) if camera_to_tcp is None else camera_to_tcp
    bracket = _column(0.03, -LEAP_FLANGE_M, -0.148)
    palm, *digits = leap.leap_links()
    links = (_tool_link(LEAP_FLANGE_M, (Solid.box(bracket),), camera), replace(palm, parent=TOOL_LINK))
    hand = leap.LeapHand((bracket, _wrist(LEAP_FLANGE_M), _housing(camera)))
    return Effector(hand, (*links, *digits), camera, menagerie(leap.DESCRIPTION))


@cache
def _franka_hand(source: Path) -> list[Link]:
    return read_subtree(source, "hand")


def _tool_link(length_m: float, solids: tuple[Solid, ...], camera_to_tcp: Array) -> Link:
    housing = Solid.box(CAMERA_HOUSING[0])
    solids = (*solids, replace(housing, to_link=camera_to_tcp @ housing.to_link))
    return Link(
        TOOL_LINK,
        None,
        make_pose(None, UP * length_m),
        solids,
        None,
        0.2,
        -UP * length_m * 0.7,
        np.eye(3) * 3e-4,
    )


def camera_beside(aside_m: float, back_m: float, inward_rad: float) -> Array:
    """Beside the tool, with the top of its picture away from it."""
    upright = make_pose(spin(UP, np.copysign(np.pi / 2, aside_m)) @ spin((1, 0, 0), -inward_rad))
    return shifted(upright, (aside_m, 0, back_m))


def _housing(camera_to_tcp: Array) -> Box:
    corners = transform(camera_to_tcp, box_corners(CAMERA_HOUSING))
    return tuple(corners.min(axis=0).tolist()), tuple(corners.max(axis=0).tolist())


def _column(radius_m: float, low_m: float, high_m: float) -> Box:
    return (-radius_m, -radius_m, low_m), (radius_m, radius_m, high_m)


def _wrist(length_m: float) -> Box:
    return _column(WRIST_RADIUS_M, -length_m - WRIST_LENGTH_M, -length_m)
