"""The built-in plugins. They register by entry point, as anyone else's would."""

from collections.abc import Callable

from sofar_agent.agent.settings import Settings
from sofar_agent.errors import InputError
from sofar_agent.hardware.ports import Robot
from sofar_agent.perception.detection import Chooser, Detector, MarkDetector
from sofar_agent.perception.orientation.protocol import OrientationModel


def panda(settings: Settings, note: Callable[[str], None]) -> Robot:
    from sofar_agent.hardware.sim.panda import DEFAULT_CAMERAS, simulated_panda
    from sofar_agent.hardware.sim.scenes import load_scene

    cameras = settings.camera_names or DEFAULT_CAMERAS
    objects = load_scene(settings.scene, settings.seed, note)
    return simulated_panda(objects, cameras=cameras, depth_noise=settings.depth_noise, seed=settings.seed)


def smolvlm(settings: Settings) -> Detector:
    from sofar_agent.perception.naming import SmolVLMDetector

    return SmolVLMDetector(settings.naming_model, settings.device, settings.naming_cache)


def marks(chooser: Chooser | None) -> Detector:
    if chooser is None:
        raise InputError("The detector 'vlm' needs a connected model. Give --model or --base-url.")
    return MarkDetector(chooser)


def shipped(settings: Settings) -> OrientationModel:
    from sofar_agent.perception.orientation.loading import load_orientation_model

    return load_orientation_model(
        settings.checkpoint, device=settings.device, text_encoder=settings.text_encoder
    )


def pointso(settings: Settings) -> OrientationModel:
    if settings.checkpoint is None:
        raise InputError(
            "PointSO's weights are a separate download. Give their path or hub name with --checkpoint."
        )
    return shipped(settings)
