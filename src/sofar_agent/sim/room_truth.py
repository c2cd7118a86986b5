"""What only a simulated room knows. For scoring and reports: the agent never imports this."""

from dataclasses import replace

from sofar_agent.hardware.ports import Robot
from sofar_agent.sim.room import Room
from sofar_agent.spatial.poses import Array, quat_xyzw
from sofar_agent.spatial.stances import pose_of

BASE_ID = "robot"


def room_of(robot: Robot) -> Room | None:
    """None for a real robot, and for an arm."""
    return robot.clock if isinstance(robot.clock, Room) else None


def pose_fields(room: Room) -> dict[str, dict[str, list[float]]]:
    """Every object's pose and the base's, as a command's `truth` gives them."""
    poses = {BASE_ID: pose_of(room.stance)} | {item.id: item.mesh_to_world for item in room.objects}
    return {
        key: {"position": pose[:3, 3].round(6).tolist(), "quat_xyzw": quat_xyzw(pose).round(6).tolist()}
        for key, pose in poses.items()
    }


def carry(room: Room, object_id: str, stance: Array) -> None:
    """Stand an object somewhere else, as a person might while the robot walks."""
    pose = pose_of(stance)
    room.furnish([replace(one, mesh_to_world=pose) if one.id == object_id else one for one in room.objects])
