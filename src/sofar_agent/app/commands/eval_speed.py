"""`sofar eval speed`: time by stage as the table fills."""

from functools import partial
from typing import Any

from sofar_agent.app.eval_flags import Episodes, EvalFlags, evaluation
from sofar_agent.app.output import say


@evaluation
def command(flags: EvalFlags, episodes: Episodes = 12) -> dict[str, Any]:
    """Median seconds by stage for one move among 3, 10, 20 and 30 objects."""
    from sofar_agent.app.evaluation import begin, evaluate
    from sofar_agent.evals.benchmarks.speed import crowd_tasks
    from sofar_agent.evals.tabletop.episode import run_episode

    conditions = begin(flags, episodes)
    tasks = crowd_tasks(episodes, conditions.settings.seed, flags.objects)
    fields = evaluate("Speed", tasks, partial(run_episode, conditions), conditions, flags, name="speed")
    for track, figures in fields["metrics"]["tracks"].items():
        say(
            f"{track:>12}  " + ", ".join(f"{stage} {s:g} s" for stage, s in figures["median_seconds"].items())
        )
    return fields
