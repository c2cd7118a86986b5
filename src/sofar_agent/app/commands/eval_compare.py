"""`sofar eval compare`: two results, episode by episode."""

from pathlib import Path
from typing import Annotated

import typer

from sofar_agent.app.output import JsonFlag, reporting, say


def command(
    a: Annotated[Path, typer.Argument(help="A results folder.")],
    b: Annotated[Path, typer.Argument(help="Another, with some of the same tasks.")],
    as_json: JsonFlag = False,
) -> None:
    """Pair two evaluations' episodes, and test whether they differ."""
    with reporting(as_json) as fields:
        from sofar_agent.evals.benchmarks.compare import compare

        fields.update(compare(a, b))
        for side, folder in (("a", a), ("b", b)):
            only = ", ".join(fields[f"only_{side}"]) or "none"
            say(f"{folder}: {fields[side]['successes']} of {fields['paired']}. Only here: {only}")
        say(f"The chance of so uneven a split if they are equally good: {fields['p_value']:.3g}")
