"""`sofar eval libero`: the agent on LIBERO's and LIBERO-PRO's suites."""

from functools import partial
from typing import Annotated, Any

import typer

from sofar_agent.app.eval_flags import EvalFlags, evaluation
from sofar_agent.app.output import say
from sofar_agent.errors import InputError

SET_BY_LIBERO = ("objects", "oracle", "vary", "robot", "cameras", "depth_noise")


@evaluation
def command(
    flags: EvalFlags,
    suite: Annotated[
        str, typer.Option(help="Such as libero_spatial, libero_goal or libero_object_swap.")
    ] = "libero_object",
    episodes: Annotated[
        int | None, typer.Option(min=1, max=10_000, help="How many in all. Default: two starts a task.")
    ] = None,
    task: Annotated[
        list[int] | None, typer.Option(help="Only this task, counted from 0. Repeatable.")
    ] = None,
) -> dict[str, Any]:
    """Run LIBERO's tasks under its own check. --seed is the first of its fixed starts."""
    from sofar_agent.app.evaluation import conditions_of, evaluate
    from sofar_agent.evals.benchmarks.libero import libero_tasks, play, step_figures

    for name in SET_BY_LIBERO:
        if getattr(flags, name):
            raise InputError(f"LIBERO brings its own robot and scenes. Leave --{name.replace('_', '-')} out.")
    conditions = conditions_of(flags)
    tasks = libero_tasks(suite, episodes, conditions.settings.seed, task or ())
    result = evaluate(
        "LIBERO", tasks, partial(play, conditions), conditions, flags, name="libero", suite=suite
    )
    steps = result["metrics"]["steps"] = step_figures(result["episodes"])
    if steps["median"] is not None:
        say("Steps to success: median {median:g}, most {most}. LIBERO allows {limit}.".format(**steps))
    return result
