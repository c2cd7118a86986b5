"""`sofar eval navigation`: walk to a named face of an object."""

from dataclasses import replace
from functools import partial
from typing import Any

from sofar_agent.app.eval_flags import Episodes, EvalFlags, evaluation
from sofar_agent.errors import InputError


@evaluation
def command(flags: EvalFlags, episodes: Episodes = 30) -> dict[str, Any]:
    """Walk the simulated GO2 to the front, back or side of an object in generated rooms."""
    from sofar_agent.app.evaluation import begin, evaluate
    from sofar_agent.evals.benchmarks.navigation import play, room_tasks

    if flags.objects or flags.vary or flags.robot not in (None, "go2"):
        raise InputError(
            "This evaluation walks go2 among generated furniture. Leave out --objects, --vary and --robot."
        )
    conditions = begin(replace(flags, robot="go2"), episodes)
    if "masks" in conditions.oracles:
        raise InputError("Rooms have no oracle for masks. Choose from: names, orientation.")
    tasks = room_tasks(episodes, conditions.settings.seed)
    return evaluate("Navigation", tasks, partial(play, conditions), conditions, flags, name="navigation")
