"""`sofar eval articulation`: open and close drawers, doors and lids."""

from functools import partial
from typing import Any

from sofar_agent.app.eval_flags import Episodes, EvalFlags, evaluation
from sofar_agent.errors import InputError


@evaluation
def command(flags: EvalFlags, episodes: Episodes = 30) -> dict[str, Any]:
    """Open and close generated drawers, doors and lids. Without --robot, gripper and suction take turns."""
    from sofar_agent.app.evaluation import begin, evaluate
    from sofar_agent.evals.benchmarks.articulation import ROBOTS, articulation_tasks, play

    if flags.objects is not None or flags.vary:
        raise InputError("This evaluation draws its own scenes. Leave out --objects and --vary.")
    conditions, robots = begin(flags, episodes), (flags.robot,) if flags.robot else ROBOTS
    tasks = articulation_tasks(episodes, conditions.settings.seed, robots)
    about = {"name": "articulation", "robots": ", ".join(robots)}
    return evaluate("Drawers, doors and lids", tasks, partial(play, conditions), conditions, flags, **about)
