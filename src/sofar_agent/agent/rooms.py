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
from sofar_agent.skills.workcell import Workcell

DEFAULT_ROOM = ("desk", "room")
"""The default scene of an arm stands for the default room."""


def base_cell(robot: Robot, parts: Models, aids: Aids, viewer: str | None = None) -> Workcell:
    if robot.base is None:
        raise InputError(f"The robot {robot.name} has no base. Choose another with --robot.")
    sight = RoomSight(robot, robot.base, viewer_camera(robot, viewer))
    return Workcell(sight, RoomFinder(sight, parts.detector), parts, aids)


def go2(settings: Settings, note: Callable[[str], None]) -> Robot:
    from sofar_agent.sim.robots.go2 import SENSORS, simulated_go2
    from sofar_agent.sim.room import default_room
    from sofar_agent.sim.scenes import load_scene, scene_names

    scene, seed = settings.scene, settings.seed
    if scene in scene_names() and scene not in DEFAULT_ROOM:
        raise InputError(
            f"The scene {scene!r} is a table's. For go2, leave --scene out or give a scene file."
        )
    objects, walls = default_room(seed) if scene in DEFAULT_ROOM else (load_scene(scene, seed, note), None)
    sensors = settings.camera_names or SENSORS
    return simulated_go2(objects, walls, sensors=sensors, depth_noise=settings.depth_noise, seed=seed)
