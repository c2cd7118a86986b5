"""What a run folder holds every later process to: its robot, its approval, its limits and a stop."""

import json
from contextlib import closing
from dataclasses import replace
from math import inf, isfinite
from pathlib import Path
from typing import Self

from pydantic import BaseModel, Field, ValidationError

from sofar_agent.agent.job_folder import JOB_FILE, JobFolder, read_order
from sofar_agent.errors import InputError
from sofar_agent.files import write_whole
from sofar_agent.hardware.robot_state import state_file
from sofar_agent.memory.store import STORE_FILE, Store
from sofar_agent.motion.paths.limits import Limits
from sofar_agent.scene.room.observer import RoomObserver
from sofar_agent.skills.workcell import Workcell

LIMIT_SETTINGS = ("fence_m", "speed_share", "tool_speed_m_s")
STOP_FILE = ".stopped"
Bound = float | None
"""None where there is no limit."""


class Safeguards(BaseModel, frozen=True, allow_inf_nan=False):
    """They are part of `job.json`, and only ever get stricter."""

    simulated: bool | None = None
    """None if the folder does not tell."""
    address: str | None = None
    """That of the real robot."""
    approval: bool = False
    fence_m: tuple[Bound, Bound, Bound, Bound, Bound, Bound] | None = None
    speed_share: float = Field(default=1.0, gt=0, le=1)
    tool_speed_m_s: Bound = Field(default=None, gt=0)

    @classmethod
    def in_force(cls, cell: Workcell) -> Self:
        robot, limits = cell.robot, cell.robot.limits
        values = {
            "simulated": robot.simulation is not None,
            "address": robot.address,
            "approval": cell.gate.approve is not None,
            "fence_m": [_bound(value) for value in (*limits.lower_m, *limits.upper_m)],
            "speed_share": limits.speed_share,
            "tool_speed_m_s": _bound(limits.tool_speed_m_s),
        }
        return cls.model_validate(values)

    @classmethod
    def of_folder(cls, folder: Path) -> Self:
        """Read a folder's. For one that has none, they follow from its settings and its saved state."""
        order = read_order(folder)
        values = order.safeguards
        if values is None:
            values = {name: order.settings[name] for name in LIMIT_SETTINGS if name in order.settings}
            values["simulated"] = _has_saved_world(folder)
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            raise InputError(f"{folder / JOB_FILE} is damaged, so the run cannot be reopened.") from error

    @property
    def limits(self) -> Limits:
        fence = self.fence_m or (None,) * 6
        x0, y0, z0 = (-inf if value is None else value for value in fence[:3])
        x1, y1, z1 = (inf if value is None else value for value in fence[3:])
        return Limits((x0, y0, z0), (x1, y1, z1), self.speed_share, self.tool_speed_m_s or inf)

    def refuse_other_robot(self, folder: Path, *, simulated: bool, address: str | None) -> None:
        """Raise InputError unless this is the robot that the folder's objects and goals belong to."""
        if self.simulated is not None and simulated != self.simulated:
            was, now = ("simulated", "real") if self.simulated else ("real", "simulated")
            raise InputError(
                f"{folder} was begun on a {was} robot, and cannot go on with a {now} one. Start a new run."
            )
        if self.address is not None and address != self.address:
            raise InputError(
                f"{folder} was begun on the robot at {self.address}, and this is another. Start a new run."
            )


def store_safeguards(folder: JobFolder, cell: Workcell) -> None:
    """Write those in force into `job.json`, if they differ. An approval that it asks for stays."""
    now = Safeguards.in_force(cell).model_dump(mode="json")
    before = folder.order.safeguards or {}
    now["approval"] |= bool(before.get("approval"))
    if now != before:
        order = folder.order.model_copy(update={"safeguards": now})
        write_whole(folder.path / JOB_FILE, json.dumps(order.model_dump(mode="json"), indent=1))
        folder.order = order


def tighten(cell: Workcell, limits: Limits) -> None:
    """Hold a workcell's arm and base to these limits as well as their own."""
    limits = cell.robot.limits.tightened(limits)
    if any(low >= high for low, high in zip(limits.lower_m, limits.upper_m, strict=True)):
        raise InputError(
            "The boxes in `fence_m`, the cell file and any reopened run have no space in common, so the "
            "robot could go nowhere. Change `fence_m`, or start a new run."
        )
    cell.robot = replace(cell.robot, limits=limits)
    if cell.has_arm:
        cell.arm.limits = limits
    if cell.room is not None and isinstance(cell.room.observer, RoomObserver):
        cell.room.observer.base.limits = limits


def robot_stop_file(address: str) -> Path:
    """Where a real robot's stop is kept. It belongs to the robot, so that a new run does not lift it."""
    return state_file("stopped", address)


def folder_stop_file(folder: Path) -> Path:
    """Where the stop of a folder's robot is kept. A simulated robot lives in its folder."""
    address = Safeguards.of_folder(folder).address
    return folder / STOP_FILE if address is None else robot_stop_file(address)


def _bound(value: float) -> Bound:
    return value if isfinite(value) else None


def _has_saved_world(folder: Path) -> bool | None:
    """Whether a simulated world was saved with the workcell. None if nothing was saved yet."""
    if not (folder / STORE_FILE).exists():
        return None
    with closing(Store(folder)) as store:
        state = store.state()
    return "world" in state if "cell" in state else None
