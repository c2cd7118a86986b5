"""The built-in plugins. They register by entry point, as anyone else's would."""

from collections.abc import Callable
from functools import partial

from sofar_agent.agent.settings import Settings
from sofar_agent.errors import InputError
from sofar_agent.hardware.ports import Robot
from sofar_agent.perception.naming.detection import Chooser, Detector, MarkDetector
from sofar_agent.perception.orientation.protocol import OrientationModel
from sofar_agent.sim import factory


def _body(name: str, settings: Settings, note: Callable[[str], None]) -> Robot:
    return factory.arm_robot(
        name,
        settings.scene,
        seed=settings.seed,
        cameras=settings.camera_names,
        depth_noise=settings.depth_noise,
        stereo=settings.is_stereo,
        has_depth=settings.has_depth,
        note=note,
    )


panda, panda_suction = partial(_body, "panda"), partial(_body, "panda-suction")
ur5_leap, ur5_robotiq = partial(_body, "ur5-leap"), partial(_body, "ur5-robotiq")
so101 = partial(_body, "so101")


def go2(settings: Settings, note: Callable[[str], None]) -> Robot:
    if not settings.has_depth:
        raise InputError("The GO2 needs depth to walk. Choose other `sensors` than webcam.")
    sensors, noise = settings.camera_names, settings.depth_noise
    return factory.go2_robot(
        settings.scene,
        seed=settings.seed,
        sensors=sensors,
        depth_noise=noise,
        stereo=settings.is_stereo,
        note=note,
    )


def libero(settings: Settings) -> Robot:
    return factory.libero_robot(settings.scene, seed=settings.seed)


def siglip(settings: Settings) -> Detector:
    from sofar_agent.perception.naming.siglip_detector import SiglipDetector

    return SiglipDetector(settings.naming_model, settings.device)


def smolvlm(settings: Settings) -> Detector:
    from sofar_agent.perception.naming.smolvlm_detector import SmolVLMDetector

    return SmolVLMDetector(settings.reading_model, settings.device, settings.naming_cache)


def florence(settings: Settings) -> Detector:
    from sofar_agent.perception.naming.florence import FlorenceDetector

    return FlorenceDetector(settings.florence_model, settings.device)


def dino(settings: Settings) -> Detector:
    from sofar_agent.perception.naming.dino import DinoDetector

    return DinoDetector(settings.dino_model, settings.device)


def marks(chooser: Chooser | None) -> Detector:
    if chooser is None:
        raise InputError(
            "The detector 'vlm' needs a connected model that is sent pictures. Give --model or --base-url, "
            "and leave SOFAR_MAX_PICTURES above 0."
        )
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
