"""`sofar eval actions`: aim, insert, pour and cut."""

from functools import partial
from typing import Annotated, Any

import typer

from sofar_agent.app.eval_flags import Episodes, EvalFlags, evaluation


@evaluation
def command(
    flags: EvalFlags,
    episodes: Episodes = 20,
    action: Annotated[list[str] | None, typer.Option(help="aim, insert, pour or cut. Default: all.")] = None,
) -> dict[str, Any]:
    """Aim one object at another, insert a rod, pour loose pieces and draw a knife across bread."""
    from sofar_agent.app.evaluation import begin, chosen, evaluate
    from sofar_agent.evals.benchmarks.actions import ACTIONS, action_tasks, play

    actions, conditions = chosen("action", action, ACTIONS) or ACTIONS, begin(flags, episodes)
    tasks = action_tasks(episodes, conditions.settings.seed, flags.objects, actions)
    return evaluate("Directed actions", tasks, partial(play, conditions), conditions, flags, name="actions")
