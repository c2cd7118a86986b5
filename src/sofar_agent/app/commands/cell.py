"""`sofar cell`: starting a cell file, and checking a bench against it."""

from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from sofar_agent.app.flags import Fields, with_flags
from sofar_agent.app.output import say
from sofar_agent.errors import InputError, unknown_name

if TYPE_CHECKING:
    from sofar_agent.hardware.cell_file import Cell
    from sofar_agent.hardware.ports import Robot
    from sofar_agent.spatial.camera import Frame
    from sofar_agent.spatial.scene_graph import Workspace

app = typer.Typer(help="Start a cell file, or check a robot against one.", rich_markup_mode=None)

TABLE_BAND_M = 0.05
MIN_TABLE_SHARE = 0.02
GOOD_TABLE_M, GOOD_TABLE_SHARE = 0.003, 0.01
"""A stereo camera's depth is itself out by about this share."""


@app.command()
@with_flags()
def new(
    name: Annotated[
        str, typer.Argument(help="panda, ur5-robotiq, ur5-leap, flexiv-suction, go2, own-arm or ros2.")
    ],
    file: Annotated[Path | None, typer.Argument(help="Where to write it. Default: NAME.yaml.")] = None,
    address: Annotated[str | None, typer.Option(help="For ros2: its rosbridge, as HOST or a URL.")] = None,
    action: Annotated[
        str | None, typer.Option(help="For ros2: the arm's action, if there are several.")
    ] = None,
) -> Fields:
    """Copy a shipped cell file to fill in, or write one from what a ROS 2 robot shows."""
    from sofar_agent.hardware.cell_file import shipped_cells

    cells, file = shipped_cells(), file or Path(f"{name}.yaml")
    if name not in (*cells, "ros2"):
        raise InputError(unknown_name("shipped cell", name, [*cells, "ros2"]))
    if file.suffix.lower() not in (".yaml", ".yml"):
        raise InputError(f"A cell file's name ends in .yaml. Try {file.stem}.yaml.")
    if name == "ros2":
        written = _from_ros(file, address, action)
    elif address or action:
        raise InputError(
            f"--address and --action go with ros2. For {name}, fill in the file that is written."
        )
    else:
        arms = {file.parent / arm.name: arm.read_bytes() for arm in cells[name].parent.glob(f"{name}.urdf")}
        written = _write_new({file: cells[name].read_bytes(), **arms})
    return {"status": "success", "files": [str(target) for target in written]}


def _from_ros(file: Path, address: str | None, action: str | None) -> list[Path]:
    from sofar_agent.hardware.cell_draft import Draft, robot_description
    from sofar_agent.hardware.ros.rosbridge import bridge_url
    from sofar_agent.hardware.ros.survey import take_survey

    if address is None:
        raise InputError("Say where the robot's rosbridge is, as in --address ws://localhost:9090.")
    _refuse_existing([file])
    survey, saved = take_survey(bridge_url(address)), file.with_suffix(".urdf")
    description = robot_description(survey)
    # An earlier try may have left the same description.
    if description is not None and not (saved.is_file() and saved.read_bytes() == description.encode()):
        _write_new({saved: description.encode()})
    draft = Draft(survey, None if description is None else saved, action)
    written = _write_new({file: draft.text.encode()}) + [saved] * (description is not None)
    for note in draft.notes:
        say(note, "yellow")
    return written


def _write_new(contents: dict[Path, bytes]) -> list[Path]:
    from sofar_agent.files import write_whole

    _refuse_existing(contents)
    for target, content in contents.items():
        write_whole(target, content)
        say(f"Wrote {target}.")
    return list(contents)


def _refuse_existing(paths: Iterable[Path]) -> None:
    for path in paths:
        if path.exists():
            raise InputError(f"{path} exists already. Choose another name or folder.")


@app.command()
@with_flags()
def check(
    file: Annotated[Path, typer.Argument(help="The cell file.")],
    out: Annotated[Path | None, typer.Option(help="Save each camera's picture in this folder.")] = None,
) -> Fields:
    """Connect to every device and read it. Nothing moves."""
    from PIL import Image

    from sofar_agent.agent.settings import load_settings
    from sofar_agent.hardware.cell_file import read_cell
    from sofar_agent.outputs import write_picture

    cell = read_cell(file)
    faults: dict[str, str] = {}
    with ExitStack() as held, _opened(cell, faults, held) as robot:
        fields: Fields = _body(robot) | {"cameras": {}}
        say(f"Limits: {robot.limits.tightened(load_settings().limits).describe()}")
        for name, camera in robot.cameras.items():
            frame = camera.capture()
            lens = frame.intrinsics
            seen = fields["cameras"][name] = {"depth_share": float((frame.depth > 0).mean())}
            say(f"{name}: {lens.width}×{lens.height}, {seen['depth_share']:.0%} with depth")
            if name not in faults:
                seen.update(_table(frame, robot.workspace, faults))
            if out is not None:
                write_picture(out / f"{name}.png", Image.fromarray(frame.color))
    for fault in faults.values():
        say(fault, "red")
    if not faults:
        say("Ready for a dry run.", "bold green")
    return fields | {"status": "failed" if faults else "success", "faults": faults}


def _opened(cell: "Cell", faults: dict[str, str], held: ExitStack) -> "Robot":
    """Open a cell. A camera that has no pose yet is opened all the same, and goes into `faults`."""
    from sofar_agent.agent.settings import load_settings
    from sofar_agent.hardware.calibration.stored import camera_pose
    from sofar_agent.hardware.cell import open_cell
    from sofar_agent.hardware.cell_devices import cell_address
    from sofar_agent.memory.locks import lock_robot
    from sofar_agent.sim.robots.cell import simulated_cell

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


def _body(robot: "Robot") -> dict[str, Any]:
    from sofar_agent.motion.robots.kinematics import Kinematics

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


def _table(frame: "Frame", workspace: "Workspace", faults: dict[str, str]) -> dict[str, float]:
    """Where a camera sees the table tests its calibration, the arm's model and `table_z_m` all at once."""
    import numpy as np

    rows, columns = np.nonzero(frame.depth)
    points = frame.unproject(rows, columns)
    heights = points[workspace.contains(points), 2] - workspace.table_z_m
    heights = heights[np.abs(heights) < TABLE_BAND_M]
    if len(heights) < MIN_TABLE_SHARE * frame.depth.size:
        faults[frame.camera] = (
            f"The camera {frame.camera!r} sees no surface at `table_z_m` in the workspace. Aim it there, and "
            "check `workspace` and the camera's pose."
        )
        return {}
    offset_m = float(np.median(heights))
    say(f"{frame.camera}: sees the table at z = {workspace.table_z_m + offset_m:.4f} m")
    if abs(offset_m) > GOOD_TABLE_M + GOOD_TABLE_SHARE * float(np.median(frame.depth[rows, columns])):
        faults[frame.camera] = (
            f"The camera {frame.camera!r} sees the table {1000 * offset_m:+.0f} mm from `table_z_m`. Correct "
            "that value, or calibrate again."
        )
    return {"table_z_m": workspace.table_z_m + offset_m}
