"""`sofar calibrate`: where a camera is, from a printed board."""

import sys
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from sofar_agent.app.flags import Fields, with_flags
from sofar_agent.app.keyboard import YES, fresh_answer
from sofar_agent.app.output import say
from sofar_agent.errors import InputError, StoppedError

if TYPE_CHECKING:
    from sofar_agent.control.calibration import Calibrator
    from sofar_agent.control.gate import Motion
    from sofar_agent.hardware.calibration.board import Board
    from sofar_agent.hardware.calibration.solve import Solution
    from sofar_agent.hardware.cell_file import Cell

SQUARE_RANGE_MM = (10, 100)


@with_flags()
def command(
    cell_file: Annotated[Path | None, typer.Argument(metavar="CELL", help="The cell file.")] = None,
    camera: Annotated[str | None, typer.Option(help="Which of its cameras, if it has several.")] = None,
    auto: Annotated[
        bool, typer.Option("--auto", help="The arm moves itself, once you approve. Otherwise you move it.")
    ] = False,
    square_mm: Annotated[float, typer.Option(help="A square's side, as you measure it on the print.")] = 30.0,
    board: Annotated[Path | None, typer.Option(help="Only write the board, to this .pdf file.")] = None,
) -> Fields:
    """Find a wrist or fixed camera's pose from a printed board, and save it beside the cell file."""
    from sofar_agent.hardware.calibration.board import Board, opencv, write_board

    if (board is None) == (cell_file is None):
        raise InputError("Write the board with `--board board.pdf`, and then run again with a cell file.")
    if not SQUARE_RANGE_MM[0] <= square_mm <= SQUARE_RANGE_MM[1]:
        raise InputError("--square-mm is in millimetres, from {} to {}.".format(*SQUARE_RANGE_MM))
    opencv()
    if board is not None:
        write_board(board)
        say(f"Wrote {board}. Print it at 100%, and glue it to something flat and stiff.")
        return {"status": "success", "board": str(board)}
    assert cell_file is not None
    return _calibrate(cell_file, camera, Board(square_mm / 1000), auto)


def _calibrate(path: Path, wanted: str | None, board: "Board", auto: bool) -> dict[str, Any]:
    from sofar_agent.evals.benchmarks.calibration import error_text, rehearsal, true_error
    from sofar_agent.hardware.calibration.stored import (
        calibration_path,
        check_calibration_path,
        save_calibration,
    )
    from sofar_agent.hardware.cell_file import read_cell
    from sofar_agent.spatial.poses import transform

    cell = read_cell(path)
    camera, truth = cell.camera_named(wanted), None
    if cell.arm is None:
        raise InputError(
            "Calibration needs an arm. Measure where a base's camera is, and give that as its `pose`."
        )
    check_calibration_path(cell, camera)
    with ExitStack() as opened:
        if cell.is_simulated:
            say("Rehearsing in simulation, with a noisy camera and arm.")
            calibrator, truth = rehearsal(cell, camera, board, noise=1.0, seed=0, note=say)
        else:
            calibrator = _connect(cell, camera, board, opened)
        try:
            solution = _toured(calibrator) if auto or cell.is_simulated else _guided(calibrator)
        except KeyboardInterrupt:
            raise StoppedError("Stopped. The arm holds still, and nothing was saved.") from None
    stored, file = save_calibration(cell, camera, solution), calibration_path(cell, camera)
    fields = {"status": "success", "camera": camera, "file": str(file), **stored.model_dump(mode="json")}
    say(
        f"From {solution.views} views ({solution.left_out} more left out), which agree within "
        f"{1000 * solution.scatter_m:.1f} mm and {solution.reprojection_px:.1f} px."
    )
    say(f"Estimated error: {error_text(solution.error_m, solution.error_rad)}.", "bold green")
    if truth is not None:
        miss_m, miss_rad = true_error(solution, truth)
        fields.update(true_error_m=miss_m, true_error_rad=miss_rad)
        say(f"True error: {error_text(miss_m, miss_rad)}.")
    if calibrator.on_wrist:
        fields["board_z_m"] = height_m = float(transform(solution.board_to_holder, board.center)[2])
        say(f"The board's face is at z = {height_m:.4f} m. Less its thickness, that is `table_z_m`.")
    say(f"Wrote {file}.")
    return fields


def _connect(cell: "Cell", camera: str, board: "Board", opened: ExitStack) -> "Calibrator":
    from sofar_agent.agent.safeguards import robot_stop_file
    from sofar_agent.agent.settings import load_settings
    from sofar_agent.control.arm import ArmController
    from sofar_agent.control.calibration import Calibrator
    from sofar_agent.control.gate import Gate
    from sofar_agent.hardware.cell import open_cell
    from sofar_agent.hardware.cell_devices import cell_address
    from sofar_agent.memory.locks import lock_robot
    from sofar_agent.memory.run_log import RunLog

    settings = load_settings()
    opened.callback(lock_robot(cell_address(cell)).release)
    robot = opened.enter_context(
        open_cell(cell, cameras={camera: None}, flexiv_python=settings.flexiv_python)
    )
    robot = replace(robot, limits=robot.limits.tightened(settings.limits))
    say(f"Limits: {robot.limits.describe()}")
    arm = ArmController(robot, Gate(), RunLog())
    arm.gate.stop_latch.keep_in(robot_stop_file(cell_address(cell)))
    arm.gate.approve = _approve
    return Calibrator(robot, arm, robot.cameras[camera], board, say)


def _toured(calibrator: "Calibrator") -> "Solution":
    calibrator.tour()
    return calibrator.solve()


def _guided(calibrator: "Calibrator") -> "Solution":
    say(
        "Move the arm so that the camera sees the board, let go, and press Enter. Take 15 to 20 poses, near "
        "and far, tilted by 20° or more each way. Then type `done`."
    )
    while True:
        say("Enter to take a view, or `done`:", "bold")
        line = sys.stdin.readline()
        if not line:
            return calibrator.solve()
        if line.strip().lower() != "done":
            calibrator.take_view()
            continue
        try:
            return calibrator.solve()
        except InputError as error:
            say(f"{error} The views so far are kept.", "yellow")


def _approve(motion: "Motion") -> bool:
    question = f"{motion.text} (about {motion.duration_s:.0f} s). Table clear, and the stop at hand?"
    return fresh_answer(question) in YES
