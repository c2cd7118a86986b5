"""`sofar mcp`: the robot's tools, for a model that runs elsewhere."""

from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any

import typer

from sofar_agent.app import flags
from sofar_agent.app.agent_flags import AgentFlags, agent_command
from sofar_agent.app.output import say
from sofar_agent.app.terminal import new_folder, terminal_agent
from sofar_agent.errors import InputError, install_extra


@agent_command
def command(
    given: AgentFlags,
    out: flags.Out = None,
    image: Annotated[Path | None, typer.Option(help="Serve this picture, in place of a robot.")] = None,
    depth: Annotated[Path | None, typer.Option(help="The picture's depth: a 16-bit PNG or an .npy.")] = None,
    camera: Annotated[Path | None, typer.Option(help="The picture's camera file.")] = None,
) -> dict[str, Any]:
    """Serve the tools to an MCP client over stdio, behind the same limits, approval and stop."""
    if find_spec("mcp") is None:
        raise InputError(f"The MCP library is missing. {install_extra('mcp')}")
    from sofar_agent.app.inside import holds, recording_calls
    from sofar_agent.app.mcp.station import Station
    from sofar_agent.app.mcp.stdio import reserved_stdout, serve

    folder = out or new_folder()
    reopen = folder if holds(folder, "mcp") else None
    with (
        reserved_stdout() as wire,
        terminal_agent(reopen, image=image, depth=depth, camera=camera, **given.settings) as agent,
        recording_calls(agent, folder) as (kept, checkpointer),
    ):
        station = Station(agent, kept, checkpointer)
        say(f"Serving MCP on stdio. The journal is in {folder}.")
        serve(station, wire)
    return {"status": "success", "message": f"Served {station.calls} calls.", "run_dir": str(folder)}
