"""`sofar eval open6dor`: the paper's benchmark, executed or only predicted."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from sofar_agent.app.eval_flags import Episodes, EvalFlags, evaluation
from sofar_agent.app.output import say


class Setting(StrEnum):
    execution = "execution"
    perception = "perception"


@evaluation
def command(
    flags: EvalFlags,
    tasks: Annotated[
        Path, typer.Option(help="The published task folder, or a folder of JSONL task configs.")
    ],
    setting: Annotated[
        Setting, typer.Option(help="Execute each task, or only predict its pose.")
    ] = Setting.execution,
    track: Annotated[list[str] | None, typer.Option(help="position, rotation or 6dof. Default: all.")] = None,
    episodes: Episodes = 30,
) -> dict[str, Any]:
    """Open6DOR V2, scored strictly and by its official rules side by side."""
    from sofar_agent.app.evaluation import begin, chosen, evaluate
    from sofar_agent.evals.benchmarks.open6dor.benchmark import prepare
    from sofar_agent.evals.benchmarks.open6dor.configs import TRACKS

    tracks, conditions = chosen("track", track, TRACKS) or TRACKS, begin(flags, episodes)
    bench = prepare(tasks, flags.objects, tracks, episodes, conditions, execute=setting is Setting.execution)
    for name, share in bench.coverage.items():
        say(f"{name:>12}  {share['eligible']} of {share['tasks']} tasks are eligible ({share['share']:.0%})")
    say(f"Left out while drawing, because the goal held or the layout had no room: {bench.left_out}")
    sentences = "the tasks' own" if conditions.settings.uses_vlm else "templated"
    about = {"setting": setting.value, "tasks": str(tasks.resolve()), "sentences": sentences}
    title = f"{bench.title}, {setting.value}, {sentences} sentences"
    fields = evaluate(title, bench.tasks, bench.play, conditions, flags, name="open6dor", **about)
    fields["metrics"] |= {"coverage": bench.coverage, "left_out": bench.left_out}
    return fields
