"""`sofar eval rearrange`: seeded tasks under strict scoring."""

from functools import partial
from typing import Any

from sofar_agent.app.eval_flags import Episodes, EvalFlags, evaluation


@evaluation
def command(flags: EvalFlags, episodes: Episodes = 20) -> dict[str, Any]:
    """Position, orientation and mixed tasks in the simulator, with failures counted by stage."""
    from sofar_agent.app.evaluation import begin, evaluate
    from sofar_agent.evals.benchmarks.rearrange import rearrange_tasks
    from sofar_agent.evals.tabletop.episode import run_episode
    from sofar_agent.evals.tabletop.robots import hand_of

    conditions = begin(flags, episodes)
    tasks = rearrange_tasks(episodes, conditions.settings.seed, flags.objects, hand_of(conditions.settings))
    return evaluate(
        "Rearrangement", tasks, partial(run_episode, conditions), conditions, flags, name="rearrange"
    )
