"""The flags of every command that drives a robot."""

from dataclasses import dataclass
from typing import Annotated, Any

import typer

from sofar_agent.app.shared_flags import PartFlags, sharing


@dataclass(frozen=True)
class AgentFlags(PartFlags):
    scene: Annotated[
        str | None,
        typer.Option(help="desk, kitchen, workshop, packing, drawers or a scene file. Default: desk."),
    ] = None
    seed: Annotated[int | None, typer.Option(help="Chooses the generated objects and the depth noise.")] = (
        None
    )
    approval: Annotated[
        bool | None,
        typer.Option("--approval/--no-approval", help="Ask before each motion. Default: on a real robot."),
    ] = None
    viewer: Annotated[str | None, typer.Option(help="The camera whose left and front the words mean.")] = None

    @property
    def settings(self) -> dict[str, Any]:
        """Those that were given, as `Agent` takes them."""
        return {name: value for name, value in vars(self).items() if value is not None and name != "as_json"}


agent_command = sharing(AgentFlags)
