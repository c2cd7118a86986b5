"""`sofar eval simpler`: SimplerEnv through a child process, or look-alikes of its tasks in our simulator."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from sofar_agent.app.eval_flags import Episodes, EvalFlags, evaluation
from sofar_agent.app.output import say
from sofar_agent.errors import InputError

OURS_ONLY = ("oracle", "robot", "cameras", "depth_noise")
"""Flags that need our own simulator."""


@evaluation
def command(
    flags: EvalFlags,
    python: Annotated[
        str | None, typer.Option(envvar="SOFAR_SIMPLER_PYTHON", help="A Python that has SimplerEnv.")
    ] = None,
    look_alikes: Annotated[
        bool, typer.Option("--look-alikes", help="Its kinds of task in our simulator. Needs no SimplerEnv.")
    ] = False,
    kind: Annotated[
        list[str] | None, typer.Option(help="Such as pick-standing, move-near or spoon. Default: all ten.")
    ] = None,
    setup: Annotated[
        list[str] | None, typer.Option(help="visual-matching or variant-aggregation. Default: both.")
    ] = None,
    patience: Annotated[
        float, typer.Option(min=0.1, max=86_400, help="Seconds to wait for one reply from SimplerEnv.")
    ] = 300,
    episodes: Episodes = 50,
) -> dict[str, Any]:
    """SimplerEnv's tasks for the Google Robot and the WidowX, as the paper's Tables 4 and 5."""
    from sofar_agent.app.evaluation import chosen
    from sofar_agent.evals.benchmarks.simpler.kinds import KINDS
    from sofar_agent.evals.benchmarks.simpler.tables import as_text, steps_used, tables

    kinds = chosen("kind", kind, list(KINDS)) or tuple(KINDS)
    if flags.objects:
        raise InputError("SimplerEnv's sentences name their own objects. Leave out --objects.")
    if look_alikes and setup:
        raise InputError("The look-alikes have only one setup. Leave out --setup.")
    if look_alikes:
        fields = _look_alikes(flags, episodes, kinds)
    else:
        fields = _benchmark(flags, episodes, kinds, setup, python, patience)
    say(as_text(fields["episodes"]))
    fields["metrics"] |= {"tables": tables(fields["episodes"]), "steps": steps_used(fields["episodes"])}
    return fields


def _look_alikes(flags: EvalFlags, episodes: int, kinds: tuple[str, ...]) -> dict[str, Any]:
    from sofar_agent.app.evaluation import begin, evaluate
    from sofar_agent.evals.benchmarks.simpler.look_alikes import look_alike_tasks, play

    conditions, title = begin(flags, episodes), "Look-alikes of SimplerEnv's tasks, in our simulator"
    tasks = look_alike_tasks(episodes, conditions.settings.seed, kinds)
    return evaluate(title, tasks, partial(play, conditions), conditions, flags, name="simpler-look-alikes")


def _benchmark(
    flags: EvalFlags,
    episodes: int,
    kinds: tuple[str, ...],
    setup: list[str] | None,
    python: str | None,
    patience_s: float,
) -> dict[str, Any]:
    from sofar_agent.app.evaluation import chosen, conditions_of, evaluate
    from sofar_agent.evals.benchmarks.simpler.episodes import play
    from sofar_agent.evals.benchmarks.simpler.kinds import MATCHING, VARIANTS
    from sofar_agent.evals.benchmarks.simpler.protocol import simpler_tasks
    from sofar_agent.sim.simpler.world import Launch

    if not python:
        raise InputError(
            "SimplerEnv needs an environment of its own. Name its Python in --python or "
            "SOFAR_SIMPLER_PYTHON, or run --look-alikes. See docs/simpler.md."
        )
    conditions = conditions_of(flags)
    unusable = [f"--{name.replace('_', '-')}" for name in OURS_ONLY if getattr(flags, name)]
    for flag in unusable + [f"--vary {name}" for name in conditions.variations if name in ("push", "grey")]:
        raise InputError(f"SimplerEnv has its own robots and scenes. Leave out {flag}, or add --look-alikes.")
    names = {name.replace(" ", "-"): name for name in (MATCHING, VARIANTS)}
    setups = [names[name] for name in chosen("setup", setup, list(names)) or names]
    tasks = simpler_tasks(episodes, conditions.settings.seed, kinds, setups)
    if not tasks:
        raise InputError("The WidowX's tasks have only visual matching. Leave out --setup.")
    launch = Launch(str(Path(python).expanduser()), patience_s)
    return evaluate("SimplerEnv", tasks, partial(play, launch, conditions), conditions, flags, name="simpler")
