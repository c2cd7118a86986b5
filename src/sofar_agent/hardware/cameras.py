"""Cameras that are no device: one that shows a picture, and one that re-expresses another's poses."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from sofar_agent.hardware.ports import Base, Camera, sensor_of
from sofar_agent.spatial.camera import Frame
from sofar_agent.spatial.poses import Array, invert
from sofar_agent.spatial.sensor_model import SensorModel


@dataclass(frozen=True)
class StillCamera:
    """Always shows one frame, such as a picture from a file."""

    frame: Frame
    camera_to_tcp: None = None

    def capture(self, width: int | None = None) -> Frame:
        return self.frame


@dataclass(frozen=True)
class BaseFrameCamera:
    """Gives a camera's frames in the frame of the base that carries it, where the base's arm plans."""

    camera: Camera
    base: Base
    tcp_to_base: Callable[[], Array]

    @property
    def camera_to_tcp(self) -> Array | None:
        return self.camera.camera_to_tcp

    @property
    def sensor(self) -> SensorModel:
        return sensor_of(self.camera)

    def capture(self, width: int | None = None) -> Frame:
        frame = self.camera.capture(width)
        if self.camera_to_tcp is not None:
            return replace(frame, camera_to_world=self.tcp_to_base() @ self.camera_to_tcp)
        return replace(frame, camera_to_world=invert(self.base.base_to_world()) @ frame.camera_to_world)
