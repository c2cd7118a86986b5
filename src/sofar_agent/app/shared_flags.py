"""Giving several commands the same flags, as the fields of one dataclass."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from sofar_agent.app import flags
from sofar_agent.app.output import DeviceFlag, JsonFlag, reporting

Command = Callable[..., dict[str, Any]]


@dataclass(frozen=True, kw_only=True)
class PartFlags:
    """The robot, its sensors and its models. Keyword-only fields follow a subclass's own in `--help`."""

    robot: flags.Robot = None
    model: flags.Model = None
    base_url: flags.BaseUrl = None
    cameras: flags.Cameras = None
    depth_noise: flags.DepthNoise = None
    preset: flags.Preset = None
    detector: flags.Detector = None
    orientation: flags.Orientation = None
    checkpoint: flags.Checkpoint = None
    grasper: flags.Grasper = None
    device: DeviceFlag = None
    as_json: JsonFlag = False


def sharing(shared: type[Any]) -> Callable[[Command], Callable[..., None]]:
    """Make Typer commands of functions that take the dataclass first, and return their JSON fields."""
    common = inspect.signature(shared).parameters

    def decorate(command: Command) -> Callable[..., None]:
        def run(**given: Any) -> None:
            chosen = shared(**{name: given.pop(name) for name in common})
            with reporting(chosen.as_json) as fields:
                fields.update(command(chosen, **given))

        parameters = [*list(inspect.signature(command).parameters.values())[1:], *common.values()]
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        run.__doc__ = command.__doc__
        return run

    return decorate
