"""Building a robot and its models from settings."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from sofar_agent.agent.cells import cell_robot, is_cell_file
from sofar_agent.agent.rooms import base_cell
from sofar_agent.agent.settings import Settings
from sofar_agent.control.gate import Approve, Motion
from sofar_agent.errors import InputError, StoppedError
from sofar_agent.hardware.ports import Robot
from sofar_agent.motion.grasping.graspnet import EitherFormat
from sofar_agent.perception.naming.detection import Chooser
from sofar_agent.perception.orientation.protocol import OrientationModel
from sofar_agent.perception.tabletop.separation import Separator
from sofar_agent.scene.models import Models
from sofar_agent.scene.orientation import Aids
from sofar_agent.skills.workcell import Workcell, arm_cell
from sofar_agent.spatial.directions import Direction
from sofar_agent.spatial.poses import Array
from sofar_agent.tools.registry import Kind, load_plugin

NEEDED = {"robot": "cameras", "detector": "score", "orientation": "predict", "grasper": "propose"}


def build_robot(settings: Settings, note: Callable[[str], None]) -> Robot:
    if is_cell_file(settings.robot):
        return cell_robot(settings, note)
    return _factory("robot", settings.robot, settings=settings, note=note)()


def detector_name(settings: Settings, *, has_vlm: bool) -> str:
    return settings.detector or ("florence" if settings.preset == "paper" else "vlm" if has_vlm else "siglip")


def orientation_name(settings: Settings) -> str:
    return settings.orientation or ("pointso" if settings.preset == "paper" else "shipped")


def build_models(settings: Settings, chooser: Chooser | None = None) -> Models:
    name, orientation = detector_name(settings, has_vlm=chooser is not None), orientation_name(settings)
    detector = _factory("detector", name, settings=settings, chooser=chooser)()
    return Models(
        detector=detector,
        legibility=getattr(detector, "legibility", None) if settings.read_print else None,
        orientation=_LoadedOnUse(_factory("orientation", orientation, settings=settings)),
        grasper=EitherFormat(_factory("grasper", settings.grasper, settings=settings)()),
        separate=Separator(settings.sam_model, settings.device),
        chooser=chooser,
    )


def build_cell(settings: Settings, robot: Robot | None, parts: Models) -> Workcell:
    """Without a robot, the scene is the picture that the settings name."""
    aids = Aids(settings.extra_views, settings.vlm_arrows, settings.use_symmetry)
    if robot is not None:
        if settings.depth or settings.camera:
            raise InputError("A depth or camera file needs its colour picture. Give --image too.")
        make = base_cell if robot.arm is None and robot.base is not None else arm_cell
        return make(
            replace(robot, limits=robot.limits.tightened(settings.limits)), parts, aids, settings.viewer
        )
    from sofar_agent.agent.photo import photo_cell

    depth, camera = (Path(name) if name else None for name in (settings.depth, settings.camera))
    return photo_cell(Path(settings.image or ""), depth, camera, settings, parts, aids)


def guard(cell: Workcell, settings: Settings, approve: Approve | None) -> None:
    """A real robot needs approval unless the settings waive it. Any robot gets it if there is an approver."""
    needed = cell.robot.simulation is None if settings.approval is None else settings.approval
    cell.gate.approve = approve or (_nobody_to_ask if needed else None)


def _nobody_to_ask(motion: Motion) -> bool:
    raise StoppedError(
        f"A motion needs approval ({motion.text}), and there is nobody to ask. Run it in a terminal, give "
        "Agent an `approve` function, or waive approval with SOFAR_APPROVAL=false."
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
