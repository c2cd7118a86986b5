"""The work of `sofar calibrate --lens`: a person shows a webcam the board. The arm is not connected."""

import sys
from contextlib import closing
from dataclasses import asdict
from pathlib import Path
from typing import Any

from sofar_agent.app.output import say
from sofar_agent.errors import InputError
from sofar_agent.hardware.calibration.board import Board
from sofar_agent.hardware.calibration.lens import Lens, check_lens_path, save_lens, solve_lens
from sofar_agent.hardware.cell import open_video
from sofar_agent.hardware.cell_file import read_cell
from sofar_agent.hardware.real.link import Link
from sofar_agent.hardware.real.webcam import VideoStream
from sofar_agent.spatial.poses import Array

ADVICE = (
    "Hold the board still before the camera, and press Enter. Take 15 to 20 views: at each edge and corner "
    "of the picture, near and far, and tilted by 20° or more each way. Then type `done`."
)


def calibrate_lens(path: Path, wanted: str | None, board: Board) -> dict[str, Any]:
    """Save a webcam's lens beside its cell file, and return the command's JSON fields."""
    cell = read_cell(path)
    camera = cell.camera_named(wanted)
    if cell.is_simulated or not cell.cameras[camera].is_webcam:
        raise InputError(f"--lens is for a real webcam, with a `device`. {camera!r} knows its own lens.")
    check_lens_path(cell, camera)
    link = Link(f"the camera {camera!r}", cell.timeouts.build())
    with closing(link), closing(open_video(cell, camera, link)) as stream:
        lens = _guided(stream, board, cell.cameras[camera].size)
    file = save_lens(cell, camera, lens)
    say(
        f"The focal length is {lens.intrinsics.fx:.0f} px, and the fit's error {lens.reprojection_px:.1f} px."
    )
    say(f"Wrote {file}. Now find the camera's pose: run this again without --lens.")
    return {"status": "success", "camera": camera, "file": str(file), **asdict(lens)}


def _guided(stream: VideoStream, board: Board, size: tuple[int, int]) -> Lens:
    views: list[tuple[Array, Array]] = []
    say(ADVICE)
    while True:
        say("Enter to take a view, or `done`:", "bold")
        line = sys.stdin.readline()
        if not line:
            return solve_lens(views, size)
        if line.strip().lower() == "done":
            try:
                return solve_lens(views, size)
            except InputError as error:
                say(f"{error} The views so far are kept.", "yellow")
        elif (corners := board.corners_in(stream.read())) is None:
            say("Too little of the board is in view.")
        else:
            views.append(corners)
            say(f"View {len(views)}: {len(corners[0])} corners")
