"""The robot of a cell file, as `--robot FILE.yaml` names one."""

from collections.abc import Callable, Iterable
from pathlib import Path

from sofar_agent.agent.settings import Settings
from sofar_agent.errors import InputError
from sofar_agent.hardware.cell_file import Cell, read_cell
from sofar_agent.hardware.ports import Robot
from sofar_agent.sim import factory

SIMULATION_SETTINGS = ("scene", "sensors", "depth_noise")


def cell_robot(settings: Settings, note: Callable[[str], None]) -> Robot:
    cell = _with_cameras(read_cell(Path(settings.robot).expanduser()), settings.camera_names)
    if cell.is_simulated:
        return factory.cell_robot(
            cell,
            settings.scene,
            seed=settings.seed,
            depth_noise=settings.depth_noise,
            stereo=settings.is_stereo,
            has_depth=settings.has_depth,
            note=note,
        )
    refuse_simulation_settings(settings, str(cell.path), SIMULATION_SETTINGS)
    from sofar_agent.hardware.cell import open_cell

    return open_cell(cell, flexiv_python=settings.flexiv_python)


def refuse_simulation_settings(settings: Settings, robot: str, names: Iterable[str]) -> None:
    """Whoever gives one of these, even at its default, expects a simulation and must not get a real robot."""
    for name in names:
        if name in settings.model_fields_set:
            raise InputError(f"{robot} is a real robot, and `{name}` is for a simulated one. Leave it out.")


def _with_cameras(cell: Cell, names: list[str]) -> Cell:
    chosen = {name: cell.cameras[cell.camera_named(name)] for name in names}
    return cell.model_copy(update={"cameras": chosen or cell.cameras})
