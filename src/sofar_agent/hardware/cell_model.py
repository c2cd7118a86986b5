"""The planner's model of a cell: its arm and effector, with the fixed obstacles as part of the robot.

That way every path avoids them, and their points are never taken for objects.
"""

from collections.abc import Sequence
from dataclasses import replace

import mujoco
import numpy as np

from sofar_agent.errors import InputError
from sofar_agent.hardware.cell_file import Cell, Obstacle
from sofar_agent.motion.paths.collision import SENSED_M
from sofar_agent.motion.robots.appearance import robot_meshes
from sofar_agent.motion.robots.assembly import OWN_CONTACT_TYPE
from sofar_agent.motion.robots.descriptions import assemble
from sofar_agent.motion.robots.effectors import TOOL_LINK
from sofar_agent.motion.robots.mujoco_parts import posed
from sofar_agent.motion.robots.robot_model import TCP_SITE, RobotModel
from sofar_agent.motion.robots.silhouette import Silhouette
from sofar_agent.spatial.poses import Array

OBSTACLE = "obstacle "


def furnished(model: RobotModel, obstacles: Sequence[Obstacle], ranges: Array | None = None) -> RobotModel:
    """`ranges` are the controller's own joint limits, which plans must also keep to."""
    if ranges is None or len(ranges) != model.joint_count:
        ranges = np.zeros((0, 2))

    def make_spec() -> mujoco.MjSpec:
        spec = model.make_spec()
        for index, obstacle in enumerate(obstacles):
            low, high = np.array([obstacle.lower_m, obstacle.upper_m])
            on_tool = obstacle.frame == "tool"
            (spec.site(TCP_SITE).parent if on_tool else spec.worldbody).add_geom(
                name=f"{OBSTACLE}{index}",
                type=mujoco.mjtGeom.mjGEOM_BOX,
                pos=(low + high) / 2,
                size=(high - low) / 2,
                contype=OWN_CONTACT_TYPE if on_tool else 1,
                margin=0 if on_tool else SENSED_M,
            )
        for joint, (low, high) in zip(spec.joints, ranges, strict=False):
            joint.range = max(joint.range[0], low), min(joint.range[1], high)
        return spec

    whole = replace(model, make_spec=make_spec)
    _check_home(whole, obstacles)
    return whole


def silhouette_of(cell: Cell, model: RobotModel) -> Silhouette:
    """What a cell's robot looks like, in the model with which it was opened."""
    assert cell.arm is not None
    meshes = robot_meshes(assemble(cell.arm, cell.effector))
    if cell.effector.kind == "jaw":
        del meshes[TOOL_LINK]  # It bears only a guess at a wrist camera's housing.
    return Silhouette(model, meshes)


def _check_home(robot: RobotModel, obstacles: Sequence[Obstacle]) -> None:
    model = robot.make_spec().compile()
    low, high = model.jnt_range[: robot.joint_count].T
    if (outside := (robot.home <= low) | (robot.home >= high)).any():
        raise InputError(
            f"`home` puts joint {outside.argmax() + 1} outside this arm's limits. Choose another."
        )
    data = posed(model, (*robot.home, *robot.hand.rest.joints))
    for geom in data.contact.geom[data.contact.dist < 0].ravel():
        if (name := model.geom(geom).name).startswith(OBSTACLE):
            raise InputError(
                f"At `home` the arm is inside {obstacles[int(name.removeprefix(OBSTACLE))].name!r}. Check "
                "that obstacle's corners, which are in metres, or choose another `home`."
            )
