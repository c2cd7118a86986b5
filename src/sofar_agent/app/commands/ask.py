"""`sofar ask`: one question, answered by measuring."""

from typing import Annotated

import typer

from sofar_agent.app.flags import AGENT, PICTURE, Fields, Given, Out, with_flags
from sofar_agent.app.terminal import carry_out, new_folder, terminal_agent


@with_flags(*PICTURE, "depth_model", *AGENT)
def command(
    given: Given,
    text: Annotated[str, typer.Argument(help="The question, such as 'How far is the mug from the bowl?'")],
    out: Out = None,
) -> Fields:
    """Answer a question by measuring. No object moves."""
    folder = out or new_folder()
    with terminal_agent(**given) as agent:
        return carry_out(agent, folder, lambda: agent.ask(text, out=folder))
