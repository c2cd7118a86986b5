"""`sofar eval stamina`: how soon a stop acts, and what a long script costs."""

from typing import Annotated, Any

import typer

from sofar_agent.app.agent_flags import AgentFlags, agent_command
from sofar_agent.app.output import say


@agent_command
def command(
    given: AgentFlags,
    stops: Annotated[int, typer.Option(min=0, max=1000, help="In motion, and as many in a model call.")] = 10,
    steps: Annotated[int, typer.Option(min=0, max=1000, help="Of the script.")] = 100,
) -> dict[str, Any]:
    """Time the stop, and follow time, prompt size and memory over a long script."""
    from sofar_agent.evals.benchmarks.stamina import endurance, stop_times

    settings = given.settings | {"scene": "desk"}
    metrics: dict[str, Any] = {}
    if steps:
        metrics |= endurance(steps, lambda line: say(line, "dim"), **settings)
        say(metrics["message"])
        for name, values in metrics["by_fifth"].items():
            say(f"{name:>13}  {'  '.join(map(str, values))}")
    if stops:
        local = {name: value for name, value in settings.items() if name not in ("model", "base_url", "seed")}
        metrics["stop"] = stop_times(stops, given.seed or 0, **local)
        for case, figures in metrics["stop"].items():
            say(f"{case:>13}  {', '.join(f'{name} {value}' for name, value in figures.items())}")
    return {"metrics": metrics, "episodes": [], "settings": settings}
