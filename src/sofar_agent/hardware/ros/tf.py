"""The tree of frames that `/tf` and `/tf_static` describe."""

from collections.abc import Iterator
from contextlib import contextmanager

from sofar_agent.errors import InputError, unknown_name
from sofar_agent.hardware.ros.messages import Message, frame_of, pose_of
from sofar_agent.hardware.ros.rosbridge import Rosbridge
from sofar_agent.spatial.poses import Array, invert, make_pose

TF_TOPICS, TF_MESSAGE = ("/tf_static", "/tf"), "tf2_msgs/msg/TFMessage"


class TransformTree:
    """Holds the latest transform of each frame."""

    def __init__(self) -> None:
        self._parents: dict[str, tuple[str, Message]] = {}

    def add(self, message: Message) -> None:
        for stamped in message["transforms"]:
            self._parents[stamped["child_frame_id"].lstrip("/")] = frame_of(stamped), stamped["transform"]

    def ancestors(self, frame: str) -> dict[str, Array]:
        """The pose of a frame in itself, and in each frame above it, nearest first."""
        poses, pose = {}, make_pose()
        while frame not in poses:
            poses[frame] = pose
            if frame in self._parents:
                frame, to_parent = self._parents[frame]
                pose = pose_of(to_parent["translation"], to_parent["rotation"]) @ pose
        return poses

    def joins(self, frame: str, other: str) -> bool:
        return bool(self.ancestors(frame).keys() & self.ancestors(other).keys())

    def pose(self, frame: str, within: str) -> Array:
        """The pose of one frame in another. Raises InputError if no transforms join them."""
        ours, theirs = self.ancestors(frame), self.ancestors(within)
        for shared in ours:
            if shared in theirs:
                return invert(theirs[shared]) @ ours[shared]
        known = {*self._parents, *(parent for parent, _ in list(self._parents.values()))}
        hint = f" {unknown_name('frame', within, known)}" if known and within not in known else ""
        raise InputError(f"No transforms on /tf or /tf_static join {frame!r} to {within!r}.{hint}")


@contextmanager
def listening(bridge: Rosbridge, tree: TransformTree) -> Iterator[None]:
    """Keep a tree up to date from a live robot."""
    try:
        for topic in TF_TOPICS:
            bridge.subscribe(topic, TF_MESSAGE, tree.add)
        yield
    finally:
        for topic in TF_TOPICS:
            bridge.unsubscribe(topic)
