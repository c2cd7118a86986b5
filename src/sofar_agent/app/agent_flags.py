"""The flags of every command that drives a robot."""

from dataclasses import dataclass
from typing import Annotated, Any

import typer

from sofar_agent.app import flags
from sofar_agent.app.output import DeviceFlag, JsonFlag
from sofar_agent.app.shared_flags import sharing


@dataclass(frozen=True)
class AgentFlags:
    scene: Annotated[
        str | None,
        typer.Option(help="desk, kitchen, workshop, packing, drawers or a scene file. Default: desk."),
    ] = None
    robot: flags.Robot = None
    seed: Annotated[int | None, typer.Option(help="Chooses the generated objects and the depth noise.")] = (
        None
    )
    model: flags.Model = None
    base_url: flags.BaseUrl = None
    approval: Annotated[
        bool | None,
        typer.Option("--approval/--no-approval", help="Ask before each motion. Default: on a real robot."),
    ] = None
    viewer: Annotated[str | None, typer.Option(help="The camera whose left and front the words mean.")] = None
    cameras: flags.Cameras = None
    depth_noise: flags.DepthNoise = None
    preset: flags.Preset = None
    detector: flags.Detector = None
    orientation: flags.Orientation = None
    checkpoint: flags.Checkpoint = None
    grasper: flags.Grasper = None
    device: DeviceFlag = None
    as_json: JsonFlag = False

    @property
    def settings(self) -> dict[str, Any]:
        """Those that were given, as `Agent` takes them."""
        return {name: value for name, value in vars(self).items() if value is not None and name != "as_json"}


agent_command = sharing(AgentFlags)
