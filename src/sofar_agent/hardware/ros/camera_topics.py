"""Which of a bag's or a robot's topics together make one RGB-D camera."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile

import numpy as np

from sofar_agent.errors import InputError, unknown_name
from sofar_agent.hardware.ros.messages import Message, frame_of, pixels_of

SAME_LENS_PX = 0.5
TRANSPORTS = ("/compressedDepth", "/compressed")


@dataclass(frozen=True)
class CameraTopics:
    color: str | None = None
    depth: str | None = None
    info: str | None = None

    def __str__(self) -> str:
        return " with ".join(filter(None, (self.color, self.depth, self.info)))

    @property
    def is_rectified(self) -> bool:
        """By ROS's convention, `image_rect` and its kin have had their lens corrected."""
        return "rect" in _untransported(self.color or "").rpartition("/")[2]


@dataclass(frozen=True, eq=False)
class _Stream:
    topic: str
    role: str
    """The field of `CameraTopics` that it can fill."""
    size: tuple[int, int]
    frame: str
    matrix: tuple[float, ...] = ()

    @property
    def folder(self) -> str:
        return _untransported(self.topic).rpartition("/")[0]


class CameraFinder:
    """Judges by one message from each image and `CameraInfo` topic."""

    def __init__(self, samples: Mapping[str, Message]) -> None:
        self._streams: list[_Stream] = []
        self._unreadable: dict[str, str] = {}
        for topic, message in samples.items():
            try:
                self._streams.append(_stream(topic, message))
            except ValueError as error:
                self._unreadable[topic] = str(error)

    def cameras(self, wanted: CameraTopics) -> list[CameraTopics]:
        """Every set that agrees with `wanted`. Those without depth count only if no depth is offered."""
        colors, depths, infos = (self._offered(role, getattr(wanted, role)) for role in vars(wanted))
        found: list[CameraTopics] = []
        for color in colors:
            fitting = [info for info in infos if info.size == color.size or wanted.info]
            fitting = _nearest(fitting, color)
            # Aligned depth comes with a copy of the colour's `CameraInfo`.
            if all(_same_lens(info, fitting[0]) for info in fitting):
                fitting = fitting[:1]
            lenses: list[_Stream | None] = [*fitting] or [None]
            for info in lenses:
                aligned = [depth for depth in depths if wanted.depth or self._is_aligned(depth, color, info)]
                names = [depth.topic for depth in _nearest(aligned, color)] if depths else [None]
                found += [CameraTopics(color.topic, name, info.topic if info else None) for name in names]
        return [topics for topics in found if topics.info] or found

    def only_camera(self, wanted: CameraTopics, source: str, how_to_choose: str) -> CameraTopics:
        """Raises InputError, with what there is, unless exactly one set fits."""
        found = self.cameras(wanted)
        if len(found) == 1:
            return found[0]
        if found:
            raise InputError(
                f"Several cameras fit in {source}: {'; '.join(map(str, found))}. Choose with {how_to_choose}."
            )
        if not self._offered("color", wanted.color):
            raise InputError(f"There is no colour picture in {source}. {self.describe()}")
        raise InputError(
            f"No depth in {source} is aligned with its colour. {self.describe()} Have the camera's driver "
            "align depth to colour, as `align_depth.enable:=true` does on a RealSense."
        )

    def describe(self) -> str:
        lines = [f"{s.topic} ({s.role}, {s.size[0]}x{s.size[1]})" for s in self._streams]
        lines += [f"{topic} (unusable: {cause})" for topic, cause in self._unreadable.items()]
        return f"Its camera topics are: {', '.join(lines) or 'none'}."

    def _offered(self, role: str, named: str | None) -> list[_Stream]:
        streams = {stream.topic: stream for stream in self._streams if stream.role == role}
        if named is None:
            # A compressed copy is no second camera.
            return [s for name, s in streams.items() if _untransported(name) not in streams.keys() - {name}]
        if named in self._unreadable:
            raise InputError(f"The topic {named} cannot be used: {self._unreadable[named]}.")
        if named not in streams:
            raise InputError(unknown_name(f"{role} topic", named, streams or ["none"]))
        return [streams[named]]

    def _is_aligned(self, depth: _Stream, color: _Stream, color_info: _Stream | None) -> bool:
        """Depth in another frame is not, if that is another camera's, or its own lens is another."""
        if depth.size != color.size:
            return False
        if depth.frame == color.frame:
            return True
        for other in self._streams:
            if other.role == "color" and other.frame == depth.frame:
                return False
            is_its_lens = other.role == "info" and other.folder == depth.folder
            if is_its_lens and color_info is not None and not _same_lens(other, color_info):
                return False
        return True


def _stream(topic: str, message: Message) -> _Stream:
    if "k" in message:
        size = message["width"], message["height"]
        return _Stream(topic, "info", size, frame_of(message), tuple(message["k"]))
    pixels = pixels_of(message)
    if message.get("encoding") == "mono16" and "depth" not in topic.lower():
        raise ValueError("it is grey, and so neither colour nor depth")
    size = pixels.shape[1], pixels.shape[0]
    return _Stream(topic, "color" if pixels.ndim == 3 else "depth", size, frame_of(message))


def _nearest(streams: Sequence[_Stream], color: _Stream) -> list[_Stream]:
    """Those in the colour's frame if there are any, and of them the ones whose names are most like its."""
    likenesses: tuple[Callable[[_Stream], int], ...] = (
        lambda stream: stream.frame == color.frame,
        lambda stream: _shared_depth(stream.folder, color.folder),
    )
    for likeness in likenesses:
        best = max(map(likeness, streams), default=0)
        streams = [stream for stream in streams if likeness(stream) == best]
    return list(streams)


def _shared_depth(one: str, other: str) -> int:
    """How many leading parts two names have in common."""
    return sum(takewhile(bool, map(str.__eq__, one.split("/"), other.split("/"))))


def _same_lens(one: _Stream, other: _Stream) -> bool:
    return bool(np.allclose(one.matrix, other.matrix, atol=SAME_LENS_PX))


def _untransported(topic: str) -> str:
    return next((topic.removesuffix(suffix) for suffix in TRANSPORTS if topic.endswith(suffix)), topic)
