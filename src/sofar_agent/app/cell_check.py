"""The work of `sofar cell check`: reading a bench, and holding it against its cell file."""

from contextlib import ExitStack
from math import degrees, radians
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from sofar_agent.agent.settings import load_settings
from sofar_agent.app.output import say
from sofar_agent.app.overlay import overlaid
from sofar_agent.errors import InputError
from sofar_agent.hardware.calibration.stored import camera_pose
from sofar_agent.hardware.cell import open_cell
from sofar_agent.hardware.cell_devices import cell_address
from sofar_agent.hardware.cell_file import Cell
from sofar_agent.hardware.cell_model import silhouette_of
from sofar_agent.hardware.cell_survey import SeenTable, find_table, propose_workspace
from sofar_agent.hardware.ports import Robot, sensor_of
from sofar_agent.memory.locks import lock_robot
from sofar_agent.motion.robots.kinematics import Kinematics
from sofar_agent.outputs import write_picture
from sofar_agent.sim.robots.cell import simulated_cell
from sofar_agent.spatial.camera import Frame
from sofar_agent.spatial.poses import UP, Array, angle_between

GOOD_TABLE_M, GOOD_TABLE_SHARE = 0.003, 0.01
"""A stereo camera's depth is itself out by about this share."""
GOOD_TILT_RAD = radians(2.5)
MAX_HOME_LEAN_RAD = radians(60)
MIN_ARM_SHARE = 0.002
"""Of the picture. With less of the arm in it, nothing is said of the arm."""
THROUGH_M, MAX_THROUGH_SHARE = 0.03, 0.3
"""The camera may measure this far behind the model on this share of it, since hulls fill in hollows."""


def check_cell(cell: Cell, out: Path | None) -> dict[str, Any]:
    """Print what is found, and return the command's JSON fields. Nothing moves."""
    faults: dict[str, str] = {}
    with ExitStack() as held, _opened(cell, faults, held) as robot:
        fields: dict[str, Any] = _body(robot) | {"cameras": {}}
        say(f"Limits: {robot.limits.tightened(load_settings().limits).describe()}")
        _say_if_aimed_away(robot)
        tables = []
        for name, camera in robot.cameras.items():
            frame = camera.capture()
            lens, picture = frame.intrinsics, Image.fromarray(frame.color)
            seen = fields["cameras"][name] = {"depth_share": float((frame.depth > 0).mean())}
            has_depth = sensor_of(camera).has_depth
            depth_text = f"{seen['depth_share']:.0%} with depth" if has_depth else "a webcam"
            say(f"{name}: {lens.width}×{lens.height}, {depth_text}")
            if name not in faults:
                if has_depth and (table := _table(frame, robot.workspace.table_z_m, faults)):
                    tables.append(table)
                    seen.update(table_z_m=table.z_m, table_tilt_rad=table.tilt_rad)
                if robot.arm is not None:
                    model_depth = _model_depth(cell, robot, frame)
                    seen.update(_arm(frame, model_depth, faults))
                    picture = overlaid(frame, model_depth, robot.workspace)
                if not has_depth:
                    say(f"{name}: with no depth, only its picture can show a wrong pose or table height")
            if out is not None:
                write_picture(out / f"{name}.png", picture)
        if tables and robot.arm is not None:
            fields["proposed_workspace"] = _proposal(cell, tables, Kinematics(robot.arm.model))
    if cell.arm is not None:
        where = f"The pictures in {out} show" if out else "Add --out DIR for pictures that show"
        say(f"{where} the arm's model in green and the workspace in yellow, for each camera with a pose.")
    for fault in faults.values():
        say(fault, "red")
    if not faults:
        say("Ready for a dry run.", "bold green")
    return fields | {"status": "failed" if faults else "success", "faults": faults}


def _opened(cell: Cell, faults: dict[str, str], held: ExitStack) -> Robot:
    """Open a cell. A camera that has no pose yet is opened all the same, and goes into `faults`."""

    if cell.is_simulated:
        return simulated_cell(cell, [])
    held.callback(lock_robot(cell_address(cell)).release)
    poses: dict[str, Any] = dict.fromkeys(cell.cameras)
    for name in poses:
        try:
            poses[name] = camera_pose(cell, name)
        except InputError as error:
            faults[name] = str(error)
    return open_cell(cell, cameras=poses, flexiv_python=load_settings().flexiv_python)


def _body(robot: Robot) -> dict[str, Any]:

    facts: dict[str, Any] = {}
    if robot.arm is not None and robot.effector is not None:
        joints, state = robot.arm.joints(), robot.effector.state()
        tool = Kinematics(robot.arm.model).tcp_to_world(joints)
        facts.update(joints=joints, tool_position=tool[:3, 3], effector_joints=state.joints)
    if robot.base is not None:
        facts.update(base_position=robot.base.base_to_world()[:3, 3])
    facts = {name: [round(float(value), 4) for value in values] for name, values in facts.items()}
    for name, values in facts.items():
        say(f"{name.replace('_', ' ')}: {values}")
    return facts


def _say_if_aimed_away(robot: Robot) -> None:
    if robot.arm is None:
        return
    approach = Kinematics(robot.arm.model).tcp_to_world(robot.arm.model.home)[:3, 2]
    if (lean_rad := angle_between(approach, -UP)) > MAX_HOME_LEAN_RAD:
        say(
            f"At `home` the tool points {degrees(lean_rad):.0f}° from straight down. If the arm does not, "
            "its flange's z does not point out of it: turn the effector with `mount`.",
            "yellow",
        )


def _model_depth(cell: Cell, robot: Robot, frame: Frame) -> Array:
    assert robot.arm is not None and robot.effector is not None
    joints = np.append(robot.arm.joints(), robot.effector.state().joints)
    return silhouette_of(cell, robot.arm.model).render(joints, frame.intrinsics, frame.camera_to_world)[0]


def _arm(frame: Frame, model_depth: Array, faults: dict[str, str]) -> dict[str, float]:
    """How much of the arm's model the camera sees through. What stands before the arm is no fault."""
    compared = (model_depth > 0) & (frame.depth > 0)
    if compared.mean() < MIN_ARM_SHARE:
        return {}
    share = float(np.mean((frame.depth - model_depth)[compared] > THROUGH_M))
    say(f"{frame.camera}: sees through {share:.0%} of the arm's model")
    if share > MAX_THROUGH_SHARE:
        faults.setdefault(
            frame.camera,
            f"The camera {frame.camera!r} sees no arm in {share:.0%} of the place where its model is. Look "
            "at the picture. Check the arm's file and joints, or calibrate again.",
        )
    return {"arm_missed_share": share}


def _table(frame: Frame, stated_z_m: float, faults: dict[str, str]) -> SeenTable | None:
    """Where a camera sees the table tests its calibration, the arm's model and `table_z_m` all at once."""
    name, table = frame.camera, find_table(frame, stated_z_m)
    if table is None:
        faults[name] = f"The camera {name!r} sees no level surface. Aim it at the table, and check its pose."
        return None
    say(f"{name}: sees the table at z = {table.z_m:z.4f} m, {degrees(table.tilt_rad):.1f}° from level")
    offset_m, range_m = table.z_m - stated_z_m, float(np.median(frame.project(table.points)[1]))
    if table.tilt_rad > GOOD_TILT_RAD:
        faults[name] = (
            f"The camera {name!r} sees the table {degrees(table.tilt_rad):.1f}° from level. Calibrate it."
        )
    elif abs(offset_m) > GOOD_TABLE_M + GOOD_TABLE_SHARE * range_m:
        faults[name] = (
            f"The camera {name!r} sees the table {1000 * offset_m:+.0f} mm from `table_z_m`. Correct that "
            "value, or calibrate again."
        )
    return table


def _proposal(cell: Cell, tables: list[SeenTable], kinematics: Kinematics) -> dict[str, Any] | None:
    keys = propose_workspace(tables, kinematics, cell.obstacles)
    if keys is None:
        say("The arm reaches none of the table that the cameras see.", "yellow")
    else:
        say("In view and in reach, to copy into the cell file:")
        say(f"  workspace: {{{', '.join(f'{key}: {value}' for key, value in keys.items())}}}")
    return keys
