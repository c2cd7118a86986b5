"""`sofar resume`: going on after a stop, a fault or a kill."""

from pathlib import Path
from typing import Annotated, Any

import typer

from sofar_agent.app.agent_flags import AgentFlags, agent_command
from sofar_agent.app.terminal import carry_out, terminal_agent


@agent_command
def command(
    given: AgentFlags, folder: Annotated[Path, typer.Argument(help="The run folder.")]
) -> dict[str, Any]:
    """Look again and finish a job that was cut short. No motion is replayed."""
    with terminal_agent(folder, **given.settings) as agent:
        return carry_out(agent, folder, lambda: agent.resume(folder))
