"""Building a robot and its models from settings."""

import inspect
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

from sofar_agent.agent.settings import Settings
from sofar_agent.errors import InputError
from sofar_agent.hardware.ports import Robot
from sofar_agent.motion.graspnet import EitherFormat
from sofar_agent.perception.detection import Chooser
from sofar_agent.perception.orientation.protocol import OrientationModel
from sofar_agent.perception.separation import Separator
from sofar_agent.runtime.workcell import Parts
from sofar_agent.spatial.directions import Direction
from sofar_agent.spatial.poses import Array
from sofar_agent.tools.registry import Kind, load_plugin

NEEDED = {"robot": "cameras", "detector": "score", "orientation": "predict", "grasper": "propose"}


def build_robot(settings: Settings, note: Callable[[str], None]) -> Robot:
    return _factory("robot", settings.robot, settings=settings, note=note)()


def build_parts(settings: Settings, chooser: Chooser | None = None) -> Parts:
    name = settings.detector or ("vlm" if chooser else "smolvlm")
    detector = _factory("detector", name, settings=settings, chooser=chooser)()
    return Parts(
        detector=detector,
        legibility=getattr(detector, "legibility", None) if settings.read_print else None,
        orientation=_LoadedOnUse(_factory("orientation", settings.orientation, settings=settings)),
        grasper=EitherFormat(_factory("grasper", settings.grasper, settings=settings)()),
        separate=Separator(settings.sam_model, settings.device),
        chooser=chooser,
    )


def _factory(kind: Kind, name: str, **offered: Any) -> Callable[[], Any]:
    """A plugin is a class or function. It gets those of the offered arguments that it names."""
    plugin = load_plugin(kind, name)

    def make() -> Any:
        try:
            signature = inspect.signature(plugin)
            arguments = signature.bind(
                **{key: value for key, value in offered.items() if key in signature.parameters}
            )
        except (TypeError, ValueError) as error:
            raise InputError(
                f"The {kind} {name!r} cannot be made: {error}. It may take only {', '.join(offered)}."
            ) from error
        made = plugin(*arguments.args, **arguments.kwargs)
        if not hasattr(made, NEEDED[kind]):
            raise InputError(
                f"{name!r} is not a {kind} plugin: it has no `{NEEDED[kind]}`. See docs/plugins.md."
            )
        return made

    return make


class _LoadedOnUse:
    """So that a sentence which is refused never waits for torch."""

    def __init__(self, make: Callable[[], OrientationModel]) -> None:
        self._make = make

    @cached_property
    def _model(self) -> OrientationModel:
        return self._make()

    def predict(
        self, points: Array, phrases: Sequence[str], *, colors: Array | None = None, name: str | None = None
    ) -> list[Direction]:
        return self._model.predict(points, phrases, colors=colors, name=name)
