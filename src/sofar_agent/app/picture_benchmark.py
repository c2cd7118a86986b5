"""What the commands of the published question benchmarks share."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

import typer

from sofar_agent.app.eval_flags import EvalFlags
from sofar_agent.errors import InputError

if TYPE_CHECKING:
    from sofar_agent.evals.benchmarks.questions.published import PictureQuestion

Sample = Annotated[int | None, typer.Option(min=1, help="A seeded sample of this many. Default: all.")]
NoTools = Annotated[bool, typer.Option("--no-tools", help="The baseline: the same VLM answers unaided.")]
DepthModel = Annotated[
    str | None, typer.Option(help="A metric depth model. Without it, lengths are unknown.")
]
SIMULATION_FLAGS = ("objects", "robot", "oracle", "vary", "cameras", "depth_noise")


def run_benchmark(
    title: str,
    questions: Sequence["PictureQuestion"],
    flags: EvalFlags,
    count: int | None,
    *,
    no_tools: bool,
    depth_model: str | None,
    **about: str,
) -> dict[str, Any]:
    """The command's JSON fields, with `method` as a table's row names it."""
    from sofar_agent.agent.settings import Settings, load_settings
    from sofar_agent.app.evaluation import evaluate
    from sofar_agent.evals.agent import Conditions
    from sofar_agent.evals.benchmarks.questions.published import ask_with_tools, ask_without_tools, sample

    for name in SIMULATION_FLAGS:
        if getattr(flags, name):
            raise InputError(f"--{name.replace('_', '-')} is for simulated scenes. Leave it out here.")
    given = {name: value for name, value in vars(flags).items() if name in Settings.model_fields}
    settings = load_settings(**given | {"depth_model": depth_model})
    if no_tools and not settings.uses_vlm:
        raise InputError("--no-tools asks a VLM alone. Connect one with --model or --base-url.")
    conditions, planner = Conditions(settings), settings.model or ("VLM" if settings.uses_vlm else "offline")
    method = f"{planner}, no tools" if no_tools else f"SoFar ({planner})"
    play = partial(ask_without_tools if no_tools else ask_with_tools, conditions)
    chosen = sample(questions, count, settings.seed)
    fields = evaluate(title, chosen, play, conditions, flags, method=method, **about)
    return fields | {"method": method, "estimates_depth": bool(settings.depth_model) and not no_tools}
