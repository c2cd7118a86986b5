"""The built-in plugins. They register by entry point, as anyone else's would."""

from collections.abc import Callable
from functools import partial

from sofar_agent.agent.settings import Settings
from sofar_agent.errors import InputError
from sofar_agent.hardware.ports import Robot
from sofar_agent.perception.naming.detection import Chooser, Detector, MarkDetector
from sofar_agent.perception.orientation.protocol import OrientationModel


def _body(name: str, settings: Settings, note: Callable[[str], None]) -> Robot:
    from sofar_agent.sim.robots.arms import named_body
    from sofar_agent.sim.scenes import load_scene
    from sofar_agent.sim.sensors.cameras import DEFAULT_CAMERAS

    cameras = settings.camera_names or DEFAULT_CAMERAS
    objects = load_scene(settings.scene, settings.seed, note)
    return named_body(name, objects, cameras=cameras, depth_noise=settings.depth_noise, seed=settings.seed)


panda, panda_suction, ur5_leap = (partial(_body, name) for name in ("panda", "panda-suction", "ur5-leap"))


def libero(settings: Settings) -> Robot:
    from sofar_agent.sim.libero.robot import libero_robot
    from sofar_agent.sim.libero.suite import named_problem

    return libero_robot(named_problem(settings.scene), settings.seed)


def siglip(settings: Settings) -> Detector:
    from sofar_agent.perception.naming.siglip_detector import SiglipDetector
    from sofar_agent.perception.naming.smolvlm_detector import SmolVLMDetector

    reader = SmolVLMDetector(settings.reading_model, settings.device)
    return SiglipDetector(settings.naming_model, settings.device, reader.legibility)


def smolvlm(settings: Settings) -> Detector:
    from sofar_agent.perception.naming.smolvlm_detector import SmolVLMDetector

    return SmolVLMDetector(settings.reading_model, settings.device, settings.naming_cache)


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
