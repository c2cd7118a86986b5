"""`sofar mcp`: the robot's tools, for a model that runs elsewhere."""

from importlib.util import find_spec

from sofar_agent.app.flags import AGENT, PICTURE, Fields, Given, Out, with_flags
from sofar_agent.app.output import say
from sofar_agent.app.terminal import new_folder, terminal_agent
from sofar_agent.errors import InputError, install_extra


@with_flags(*PICTURE, *AGENT)
def command(given: Given, out: Out = None) -> Fields:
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
        terminal_agent(reopen, **given) as agent,
        recording_calls(agent, folder) as (kept, checkpointer),
    ):
        station = Station(agent, kept, checkpointer)
        say(f"Serving MCP on stdio. The journal is in {folder}.")
        serve(station, wire)
    return {"status": "success", "message": f"Served {station.calls} calls.", "run_dir": str(folder)}
