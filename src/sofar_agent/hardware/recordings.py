"""One picture out of a recording: a ROS bag, or a file that RealSense's own library wrote."""

from contextlib import closing
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from sofar_agent.errors import InputError
from sofar_agent.hardware.real.link import Link, Timeouts
from sofar_agent.hardware.real.realsense import RealSense
from sofar_agent.hardware.ros.bag import Bag, is_realsense_recording
from sofar_agent.hardware.ros.camera_topics import CameraTopics
from sofar_agent.hardware.ros.shots import Shot
from sofar_agent.spatial.poses import make_pose


@dataclass(frozen=True)
class Excerpt:
    """Which picture of a bag is wanted."""

    topics: CameraTopics
    at_s: float = 0.0
    """From the bag's start."""
    frame: str | None = None
    """The TF frame that is to be the world."""

    @property
    def is_default(self) -> bool:
        return self == Excerpt(CameraTopics())


def read_shot(path: Path, wanted: Excerpt) -> tuple[Shot, str]:
    """The picture, and a sentence on where it came from. Raises InputError, with the cause."""
    if is_realsense_recording(path):
        if not wanted.is_default:
            raise InputError(
                f"{path} is RealSense's own, and only its first picture is read. Choose no other."
            )
        return _first_picture(path), f"Read the first picture of {path}."
    with closing(Bag(path, wanted.topics, "--color-topic, --depth-topic and --info-topic")) as bag:
        found = bag.shot(wanted.at_s) if 0 <= wanted.at_s <= bag.duration_s else None
        if found is None:
            raise InputError(
                f"{path} has no picture from {wanted.at_s:g} s on. It is {bag.duration_s:.1f} s long."
            )
        shot, time_s = found
        if wanted.frame is not None:
            if shot.camera is None:
                raise InputError(f"{path} has no `CameraInfo`, so --frame cannot place its picture.")
            pose = bag.pose(shot.frame, wanted.frame.lstrip("/"), time_s)
            shot = replace(shot, camera=shot.camera | {"camera_to_world": pose, "camera_axes": "opencv"})
        return shot, f"Read {bag.topics}, {time_s:.1f} s into the bag."


def _first_picture(path: Path) -> Shot:
    link = Link(f"the recording {path}", Timeouts())
    with (
        closing(link),
        closing(RealSense(path.stem, link, path, (0, 0, 0), lambda _: make_pose(), None)) as camera,
    ):
        frame = camera.capture()
    return Shot(frame.color, frame.depth, asdict(frame.intrinsics) | {"depth_unit_m": 1.0}, frame.camera)
