"""`sofar run`: one instruction, carried out and verified."""

from pathlib import Path
from typing import Annotated, Any

import typer

from sofar_agent.app import flags
from sofar_agent.app.agent_flags import AgentFlags, agent_command
from sofar_agent.app.terminal import carry_out, new_folder, terminal_agent


@agent_command
def command(
    given: AgentFlags,
    text: Annotated[
        str, typer.Argument(help="What to do, such as 'Stand the bottle upright left of the mug'.")
    ],
    out: flags.Out = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Plan the first move and stop. Nothing moves.")
    ] = False,
    image: Annotated[Path | None, typer.Option(help="Plan from this picture, in place of a robot.")] = None,
    depth: Annotated[Path | None, typer.Option(help="The picture's depth: a 16-bit PNG or an .npy.")] = None,
    camera: Annotated[Path | None, typer.Option(help="The picture's camera file.")] = None,
) -> dict[str, Any]:
    """Carry out an instruction, look again, and report what was measured."""
    folder = out or new_folder()
    with terminal_agent(image=image, depth=depth, camera=camera, **given.settings) as agent:
        fields = carry_out(agent, folder, lambda: agent.run(text, out=folder, dry_run=dry_run))
    return (fields["plan"] or {}) | fields
