"""`sofar eval kills`: killing a run at random moments, and resuming it."""

from functools import partial
from typing import Any

from sofar_agent.app.eval_flags import Episodes, EvalFlags, evaluation
from sofar_agent.errors import InputError


@evaluation
def command(flags: EvalFlags, episodes: Episodes = 20) -> dict[str, Any]:
    """Kill a script's process, mid-grasp included. It must resume with nothing lost or repeated."""
    from sofar_agent.app.evaluation import begin, evaluate
    from sofar_agent.evals.benchmarks.kills import kills, play

    if flags.objects or flags.oracle or flags.vary:
        raise InputError(
            "This runs the product as it is, in its own scene. Leave out --objects, --oracle and --vary."
        )
    conditions = begin(flags, episodes)
    tasks = kills(episodes, conditions.settings.seed)
    return evaluate("Kills", tasks, partial(play, conditions), conditions, flags, name="kills")
