"""What the evaluation commands share: running tasks with progress, and showing the figures."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

from sofar_agent.agent.endpoint import describe_planner
from sofar_agent.agent.run_folder import RUN_FILE
from sofar_agent.agent.settings import Settings, load_settings
from sofar_agent.app.eval_flags import EvalFlags
from sofar_agent.app.output import say
from sofar_agent.app.report import render_page, write_report
from sofar_agent.errors import InputError, unknown_name
from sofar_agent.evals.agent import Conditions
from sofar_agent.evals.metrics import summarise
from sofar_agent.evals.oracle import ORACLES
from sofar_agent.evals.records import Record
from sofar_agent.evals.runner import RUNS, Play, Task, Workers, run_tasks
from sofar_agent.evals.variations import VARIATIONS

PAGE = "index.html"


def chosen(what: str, given: Sequence[str] | None, valid: Sequence[str]) -> tuple[str, ...]:
    """A flag may be repeated, or hold a list with commas."""
    names = {name.strip() for text in given or () for name in text.split(",")}
    for name in names - set(valid):
        raise InputError(unknown_name(what, name, valid))
    return tuple(name for name in valid if name in names)


def conditions_of(flags: EvalFlags) -> Conditions:
    settings = load_settings(**{name: v for name, v in vars(flags).items() if name in Settings.model_fields})
    oracles, variations = chosen("oracle", flags.oracle, ORACLES), chosen("variation", flags.vary, VARIATIONS)
    return Conditions(settings, oracles, variations)


def begin(flags: EvalFlags, episodes: int) -> Conditions:
    conditions = conditions_of(flags)
    wait = " Each new mesh is first split into convex pieces, once." if flags.objects else ""
    say(f"Drawing {episodes} tasks.{wait}")
    return conditions


def evaluate(
    title: str,
    tasks: Sequence[Task],
    play: Play,
    conditions: Conditions,
    flags: EvalFlags,
    /,
    **about: str,
) -> dict[str, Any]:
    """Returns the command's JSON fields. `about` holds its `name` and what else chose the tasks."""
    settings = {
        **about,
        "seed": conditions.settings.seed,
        "objects": flags.objects and str(flags.objects.resolve()),
        "planner": describe_planner(conditions.settings),
        **conditions.describe(),
    }
    title += f" (oracle: {', '.join(conditions.oracles)})" if conditions.oracles else ""
    title += f" ({', '.join(conditions.variations)})" if conditions.variations else ""
    folder = flags.out or Path("runs") / f"eval-{about['name']}-{datetime.now():%Y%m%d-%H%M%S}"
    say(f"{title}. Planner: {settings['planner']}. To resume, run again with --out {folder}")
    finished: list[Record] = []

    def show(record: Record) -> None:
        finished.append(record)
        verdict = "ok" if record["success"] else f"FAILED ({record['stage']})"
        say(
            f"{len(finished):>4}/{len(tasks)}  {record['id']}  {verdict}  {record['instruction']}",
            None if record["success"] else "red",
        )

    records = run_tasks(tasks, play, settings, folder, Workers(flags.workers, flags.ray), show)
    metrics = summarise(records)
    _write_page(folder, title, settings, metrics, records)
    for name, figure in {**metrics["tracks"], "all": metrics}.items():
        low, high = figure["interval"]
        say(f"{name:>12}  {figure['successes']} of {figure['episodes']}  (95%: {low:.0%} to {high:.0%})")
    for name, figure in metrics.get("official", {}).items():
        say(f"{name:>12}  {figure['successes']} of {figure['episodes']} by the official rules")
    say(f"False claims: {metrics['false_claims']} of {metrics['claims']}")
    say(
        "Failures by stage: "
        + (", ".join(f"{k} {n}" for k, n in metrics["failures_by_stage"].items()) or "none")
    )
    say(f"Report: {folder / PAGE}")
    return {
        "title": title,
        "metrics": metrics,
        "episodes": records,
        "settings": settings,
        "report": str(folder / PAGE),
    }


def _write_page(
    folder: Path,
    title: str,
    settings: Mapping[str, Any],
    metrics: Mapping[str, Any],
    records: Sequence[Record],
) -> None:
    links = {
        record["id"]: write_report(folder / RUNS / record["id"]).relative_to(folder).as_posix()
        for record in records
        if not record["success"] and (folder / RUNS / record["id"] / RUN_FILE).exists()
    }
    page = render_page(
        "evaluation.html", title=title, settings=settings, metrics=metrics, records=records, links=links
    )
    (folder / PAGE).write_text(page, encoding="utf-8", errors="replace")
