"""The flags that every evaluation of the agent takes."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer

from sofar_agent.app.shared_flags import PartFlags, sharing

Episodes = Annotated[int, typer.Option(min=1, max=10_000, help="How many in all.")]


@dataclass(frozen=True)
class EvalFlags(PartFlags):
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
        typer.Option(
            help="push, grey, paper-way, no-orientation, no-cot or no-memory. See docs/benchmarks.md."
        ),
    ] = None


evaluation = sharing(EvalFlags)
