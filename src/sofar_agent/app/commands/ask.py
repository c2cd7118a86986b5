"""`sofar ask`: one question, answered by measuring."""

from pathlib import Path
from typing import Annotated, Any

import typer

from sofar_agent.app import flags
from sofar_agent.app.agent_flags import AgentFlags, agent_command
from sofar_agent.app.terminal import carry_out, new_folder, terminal_agent


@agent_command
def command(
    given: AgentFlags,
    text: Annotated[str, typer.Argument(help="The question, such as 'How far is the mug from the bowl?'")],
    image: Annotated[
        Path | None, typer.Option(help="Ask about this picture, in place of a robot's scene.")
    ] = None,
    depth: Annotated[Path | None, typer.Option(help="The picture's depth: a 16-bit PNG or an .npy.")] = None,
    camera: Annotated[Path | None, typer.Option(help="The picture's camera file.")] = None,
    depth_model: Annotated[str | None, typer.Option(help="A metric depth model, for a plain photo.")] = None,
    out: flags.Out = None,
) -> dict[str, Any]:
    """Answer a question by measuring. No object moves."""
    folder = out or new_folder()
    with terminal_agent(
        image=image, depth=depth, camera=camera, depth_model=depth_model, **given.settings
    ) as agent:
        return carry_out(agent, folder, lambda: agent.ask(text, out=folder))
