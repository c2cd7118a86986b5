"""The paper's detectors, as plugins."""

from sofar_agent.agent.settings import Settings
from sofar_agent.perception.naming.detection import Detector
from sofar_agent.perception.naming.dino import DinoDetector
from sofar_agent.perception.naming.florence import FlorenceDetector


def florence(settings: Settings) -> Detector:
    return FlorenceDetector(settings.florence_model, settings.device)


def dino(settings: Settings) -> Detector:
    return DinoDetector(settings.dino_model, settings.device)
