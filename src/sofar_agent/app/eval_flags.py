"""The flags that every evaluation of the agent takes."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer

from sofar_agent.app import flags
from sofar_agent.app.output import DeviceFlag, JsonFlag, reporting

Episodes = Annotated[int, typer.Option(min=1, max=10_000, help="How many in all.")]


@dataclass(frozen=True)
class EvalFlags:
    seed: Annotated[int | None, typer.Option(help="Chooses the tasks. Default: 0.")] = None
    objects: Annotated[
        Path | None, typer.Option(help="A folder of meshes with objects.json. Default: generated objects.")
    ] = None
    out: Annotated[Path | None, typer.Option(help="The results folder. Giving it again resumes.")] = None
    workers: Annotated[int, typer.Option(min=1, max=256, help="Local processes.")] = 1
    ray: Annotated[str | None, typer.Option(help="A Ray cluster's address. Needs the `ray` extra.")] = None
    oracle: Annotated[
        list[str] | None, typer.Option(help="Answer a stage from simulator truth: masks, names, orientation.")
    ] = None
    vary: Annotated[
        list[str] | None,
        typer.Option(help="push, grey, paper-way, no-orientation or no-cot. See docs/evaluation.md."),
    ] = None
    model: flags.Model = None
    base_url: flags.BaseUrl = None
    cameras: flags.Cameras = None
    depth_noise: flags.DepthNoise = None
    detector: flags.Detector = None
    orientation: flags.Orientation = None
    checkpoint: flags.Checkpoint = None
    grasper: flags.Grasper = None
    device: DeviceFlag = None
    as_json: JsonFlag = False


def evaluation(command: Callable[..., dict[str, Any]]) -> Callable[..., None]:
    """Make a Typer command of a function that takes `EvalFlags` first, and returns its JSON fields."""
    shared = inspect.signature(EvalFlags).parameters
    own = list(inspect.signature(command).parameters.values())[1:]

    def run(**given: Any) -> None:
        chosen = EvalFlags(**{name: given.pop(name) for name in shared})
        with reporting(chosen.as_json) as fields:
            fields.update(command(chosen, **given))

    parameters = [*own, *shared.values()]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    run.__doc__ = command.__doc__
    return run
