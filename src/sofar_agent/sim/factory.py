"""Simulated robots from plain values. This is the only module of `sim` that the agent may import.

A robot is returned as its ports, so nothing here tells where the objects are. Each function imports its own
simulator, because loading them all is slow.
"""

from collections.abc import Callable, Sequence

from sofar_agent.errors import InputError
from sofar_agent.hardware.cell_file import Cell
from sofar_agent.hardware.ports import Robot

Note = Callable[[str], None]
"""Hears of slow work, such as splitting a mesh into convex pieces."""

DEFAULT_ROOM = ("desk", "room")
"""The default scene of an arm stands for the default room."""


def arm_robot(
    name: str,
    scene: str,
    *,
    seed: int,
    cameras: Sequence[str],
    depth_noise: float,
    stereo: bool,
    has_depth: bool = True,
    note: Note | None = None,
) -> Robot:
    """A built-in arm at the table. `scene` is a name or a file, and no `cameras` means the usual ones."""
    from sofar_agent.sim.robots.arms import named_body
    from sofar_agent.sim.scenes import load_scene, scene_for
    from sofar_agent.sim.sensors.cameras import DEFAULT_CAMERAS

    objects = load_scene(scene_for(name, scene), seed, note)
    return named_body(
        name,
        objects,
        cameras=cameras or DEFAULT_CAMERAS,
        depth_noise=depth_noise,
        stereo=stereo,
        seed=seed,
        has_depth=has_depth,
    )


def cell_robot(
    cell: Cell,
    scene: str,
    *,
    seed: int,
    depth_noise: float,
    stereo: bool,
    has_depth: bool = True,
    note: Note | None = None,
) -> Robot:
    """The robot of a cell file whose driver is `sim`."""
    from sofar_agent.sim.robots.cell import simulated_cell
    from sofar_agent.sim.scenes import load_scene, scene_for

    objects = load_scene(scene_for(cell.arm.name if cell.arm else None, scene), seed, note)
    return simulated_cell(
        cell, objects, depth_noise=depth_noise, stereo=stereo, seed=seed, has_depth=has_depth
    )


def go2_robot(
    scene: str,
    *,
    seed: int,
    sensors: Sequence[str],
    depth_noise: float,
    stereo: bool,
    note: Note | None = None,
) -> Robot:
    """The GO2 in the default room, or among a scene file's objects. No `sensors` means all of them."""
    from sofar_agent.sim.robots.go2 import SENSORS, simulated_go2
    from sofar_agent.sim.room import default_room
    from sofar_agent.sim.scenes import load_scene, scene_names

    if scene in scene_names() and scene not in DEFAULT_ROOM:
        raise InputError(
            f"The scene {scene!r} is a table's. For go2, leave --scene out or give a scene file."
        )
    objects, walls = default_room(seed) if scene in DEFAULT_ROOM else (load_scene(scene, seed, note), None)
    return simulated_go2(
        objects, walls, sensors=sensors or SENSORS, depth_noise=depth_noise, stereo=stereo, seed=seed
    )


def libero_robot(scene: str, *, seed: int) -> Robot:
    """LIBERO's Panda in a task such as "libero_goal/8". The seed chooses among its initial states."""
    from sofar_agent.sim.libero import robot, suite

    return robot.libero_robot(suite.named_problem(scene), seed)
