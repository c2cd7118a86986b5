"""A camera that always shows one frame, such as a picture from a file."""

from dataclasses import dataclass

from sofar_agent.spatial.camera import Frame


@dataclass(frozen=True)
class StillCamera:
    frame: Frame
    camera_to_tcp: None = None

    def capture(self, width: int | None = None) -> Frame:
        return self.frame
