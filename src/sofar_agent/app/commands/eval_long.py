"""`sofar eval long`: tasks of many steps, judged on the final truth."""

from functools import partial
from typing import Annotated, Any

import typer

from sofar_agent.app.eval_flags import Episodes, EvalFlags, evaluation
from sofar_agent.app.output import say


@evaluation
def command(
    flags: EvalFlags,
    episodes: Episodes = 20,
    track: Annotated[
        list[str] | None, typer.Option(help="Only pack, sort, row, grid, stack, swap, blocker or memory.")
    ] = None,
) -> dict[str, Any]:
    """Packing, sorting, rows, grids, stacks, swaps, blockers, and tasks that need memory."""
    from sofar_agent.app.evaluation import begin, chosen, evaluate
    from sofar_agent.errors import InputError
    from sofar_agent.evals.benchmarks.long.benchmark import play
    from sofar_agent.evals.benchmarks.long.drawing import TRACKS, long_tasks
    from sofar_agent.evals.metrics import rate

    conditions = begin(flags, episodes)
    tasks = long_tasks(episodes, conditions.settings.seed, flags.objects, chosen("track", track, TRACKS))
    if not tasks:
        raise InputError(f"None of the first {episodes} tasks is of that track. Raise --episodes.")
    fields = evaluate("Long tasks", tasks, partial(play, conditions), conditions, flags, name="long")
    met, count = sum(r.get("steps_met", 0) for r in fields["episodes"]), sum(len(t.wants) for t in tasks)
    fields["metrics"]["steps"] = rate(met, count)
    say(f"Steps: {met} of {count}")
    return fields
