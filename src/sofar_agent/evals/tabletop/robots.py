"""The simulated robot that an evaluation's settings name."""

from collections.abc import Sequence
from pathlib import Path

from sofar_agent.agent.settings import Settings
from sofar_agent.errors import InputError
from sofar_agent.hardware.cell_file import is_cell_file, read_cell
from sofar_agent.hardware.ports import Robot
from sofar_agent.motion.robots.hands import Hand
from sofar_agent.sim.robots.arms import named_body
from sofar_agent.sim.robots.cell import simulated_cell
from sofar_agent.sim.scenes import SceneObject
from sofar_agent.sim.sensors.cameras import DEFAULT_CAMERAS


def simulated_robot(settings: Settings, objects: Sequence[SceneObject], seed: int) -> Robot:
    """A cell file's robot is always simulated here, whatever devices the file names."""
    if not is_cell_file(settings.robot):
        cameras = settings.camera_names or DEFAULT_CAMERAS
        return named_body(
            settings.robot, objects, cameras=cameras, depth_noise=settings.depth_noise, seed=seed
        )
    cell = read_cell(Path(settings.robot).expanduser())
    if cell.arm is None:
        raise InputError(f"{cell.path} names no arm, and this evaluation needs one. Choose another --robot.")
    return simulated_cell(cell, objects, depth_noise=settings.depth_noise, seed=seed, calibrated=False)


def hand_of(settings: Settings) -> Hand:
    arm = simulated_robot(settings, [], 0).arm
    assert arm is not None
    return arm.model.hand
