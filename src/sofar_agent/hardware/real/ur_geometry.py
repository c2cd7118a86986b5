"""A UR's factory calibration. Each arm differs from its drawing, which can put the tool centimetres off."""

import socket
import struct
import time
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate

import mujoco
import numpy as np

from sofar_agent.errors import InputError
from sofar_agent.motion.robots.mujoco_parts import placed, posed, world_pose
from sofar_agent.motion.robots.robot_model import TCP_SITE, RobotModel
from sofar_agent.spatial.poses import UP, Array, invert, make_pose, spin

PRIMARY_PORT = 30001
ROBOT_STATE, KINEMATICS_INFO = 16, 5
HEADER = struct.Struct(">IB")
"""Begins each message and each part of one: its size, with the header, and its kind."""
KINEMATICS = struct.Struct(">24x24d")
"""After six checksums: theta, a, d and alpha, each for six joints."""
MAX_MESSAGE_BYTES = 2**20
JOINTS = 6
SAME_ARM_M, SAME_ARM_RAD = 0.015, 0.05
"""No calibration moves an axis further. The nearest two models, the UR5 and the UR5e, differ by 7 cm."""


def read_calibration(host: str, timeout_s: float) -> Array:
    """(6, 4) Denavit-Hartenberg parameters, which the controller sends unasked to each new client."""
    end = time.monotonic() + timeout_s
    with socket.create_connection((host, PRIMARY_PORT), timeout_s) as line, line.makefile("rb") as stream:
        while time.monotonic() < end and len(header := stream.read(HEADER.size)) == HEADER.size:
            size, kind = HEADER.unpack(header)
            if not HEADER.size <= size <= MAX_MESSAGE_BYTES:
                break
            message = stream.read(size - HEADER.size)
            for part, content in _parts(message) if kind == ROBOT_STATE else ():
                if part == KINEMATICS_INFO:
                    return np.reshape(KINEMATICS.unpack_from(content), (4, JOINTS)).T
    raise ConnectionError(f"it sent no calibration on port {PRIMARY_PORT}")


def calibrated(robot: RobotModel, parameters: Array, base_to_world: Array) -> tuple[RobotModel, Array]:
    """The model with the arm's own axes, and the controller's base frame in the world.

    Calibrated frames may lie metres along an axis, so the links keep their places and only the lines that
    they turn about are moved. Raises InputError if the model is of another arm.
    """
    model = robot.make_spec().compile()
    data = posed(model, np.zeros(JOINTS))
    anchors, axes = data.xanchor[:JOINTS], data.xaxis[:JOINTS]
    # The base link of UR's own URDF is half a turn from the controller's base.
    for controller in (base_to_world, base_to_world @ make_pose(spin(UP, np.pi))):
        frames = np.array(list(accumulate(map(_link_pose, parameters), np.matmul, initial=controller)))
        origins, true_axes = frames[:JOINTS, :3, 3], frames[:JOINTS, :3, 2]
        true_anchors = _nearest_on(origins, true_axes, anchors)
        if (
            np.abs(true_anchors - anchors).max() < SAME_ARM_M
            and np.abs(true_axes - axes).max() < SAME_ARM_RAD
        ):
            break
    else:
        raise InputError(
            f"The UR's own dimensions are not those of the model {robot.name}. `name: ur5` is a UR5e: for "
            "any other UR, give its URDF as `file`."
        )
    # With all joints at zero, the drawing's flange is square to the base.
    flange = frames[-1, :3, :3]
    tilt = flange @ (controller[:3, :3] @ np.rint(controller[:3, :3].T @ flange)).T
    wrist, true_wrist = _wrist_centre(anchors, axes), _wrist_centre(true_anchors, true_axes)
    tool = model.site_bodyid[model.site(TCP_SITE).id]
    tool_to_world = make_pose(tilt, true_wrist - tilt @ wrist) @ world_pose(data.body(tool))
    tool_to_parent = placed(invert(world_pose(data.body(model.body_parentid[tool]))) @ tool_to_world)
    links = [invert(world_pose(data.body(body))) for body in model.jnt_bodyid[:JOINTS]]

    def make_spec() -> mujoco.MjSpec:
        spec = robot.make_spec()
        for joint, to_link, anchor, axis in zip(spec.joints, links, true_anchors, true_axes, strict=False):
            joint.pos, joint.axis = to_link[:3] @ (*anchor, 1), to_link[:3, :3] @ axis
        body = spec.site(TCP_SITE).parent
        body.pos, body.quat = tool_to_parent["pos"], tool_to_parent["quat"]
        return spec

    return replace(robot, make_spec=make_spec), controller


def _parts(message: bytes) -> Iterator[tuple[int, bytes]]:
    while len(message) >= HEADER.size:
        size, kind = HEADER.unpack_from(message)
        yield kind, message[HEADER.size : size]
        message = message[max(size, HEADER.size) :]


def _link_pose(parameters: Array) -> Array:
    theta, a, d, alpha = parameters
    return make_pose(spin(UP, theta), (0, 0, d)) @ make_pose(spin((1, 0, 0), alpha), (a, 0, 0))


def _nearest_on(origins: Array, directions: Array, points: Array) -> Array:
    return origins + directions * np.sum((points - origins) * directions, axis=-1, keepdims=True)


def _wrist_centre(anchors: Array, axes: Array) -> Array:
    """Where the last axis crosses the one before it, to which it is square."""
    return _nearest_on(anchors[-1], axes[-1], anchors[-2])
