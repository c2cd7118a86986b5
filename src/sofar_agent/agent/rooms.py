"""A robot that walks: its workcell, and the simulated GO2 in its room."""

from collections.abc import Callable

from sofar_agent.agent.settings import Settings
from sofar_agent.errors import InputError
from sofar_agent.hardware.ports import Robot
from sofar_agent.scene.models import Models
from sofar_agent.scene.orientation import Aids
from sofar_agent.scene.room.naming import RoomFinder
from sofar_agent.scene.room.proposer import RoomSight
from sofar_agent.scene.scene import viewer_camera
from sofar_agent.sim import factory
from sofar_agent.skills.workcell import Workcell


def base_cell(robot: Robot, parts: Models, aids: Aids, viewer: str | None = None) -> Workcell:
    if robot.base is None:
        raise InputError(f"The robot {robot.name} has no base. Choose another with --robot.")
    sight = RoomSight(robot, robot.base, viewer_camera(robot, viewer))
    return Workcell(sight, RoomFinder(sight, parts.detector), parts, aids)


def go2(settings: Settings, note: Callable[[str], None]) -> Robot:
    sensors, noise = settings.camera_names, settings.depth_noise
    return factory.go2_robot(
        settings.scene, seed=settings.seed, sensors=sensors, depth_noise=noise, note=note
    )
