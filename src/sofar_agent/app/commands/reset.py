"""`sofar reset`: lifting a stop from the command line."""

from pathlib import Path
from typing import Annotated

import typer

from sofar_agent.app.flags import Fields, with_flags
from sofar_agent.app.output import say
from sofar_agent.errors import InputError


@with_flags()
def command(
    path: Annotated[Path, typer.Argument(help="A run folder, or a real robot's cell file.")],
) -> Fields:
    """Allow motion again after a stop, also in a chat or an MCP server that is running. Nothing moves."""
    from sofar_agent.control.stop_latch import remove_stop

    was_stopped = remove_stop(_stop_file(path))
    message = "Reset. Nothing moves until the next request." if was_stopped else "The robot was not stopped."
    say(message)
    return {"status": "success", "message": message, "was_stopped": was_stopped}


def _stop_file(path: Path) -> Path:
    from sofar_agent.agent.safeguards import folder_stop_file, robot_stop_file
    from sofar_agent.hardware.cell_devices import cell_address
    from sofar_agent.hardware.cell_file import is_cell_file, read_cell

    if path.is_dir() or not is_cell_file(path.name):
        return folder_stop_file(path)
    cell = read_cell(path)
    if cell.is_simulated:
        raise InputError(
            f"{path} is a simulated robot, whose stop is kept with its run. Give the run folder."
        )
    return robot_stop_file(cell_address(cell))
