"""`sofar eval goals`: a tuned VLM against its untuned self."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from sofar_agent.app.eval_flags import Episodes
from sofar_agent.app.output import DeviceFlag, JsonFlag, reporting, say

if TYPE_CHECKING:
    from sofar_agent.evals.datasets.dialogues import Row
    from sofar_agent.evals.records import Record
    from sofar_agent.planners.tuned.planner import Reply


def command(
    model: Annotated[Path, typer.Option(help="A folder from `sofar train vlm`.")],
    data: Annotated[Path, typer.Option(help="A folder from `sofar data dialogues`.")],
    episodes: Episodes = 50,
    baseline: Annotated[bool, typer.Option(help="Also ask the untuned model, with three examples.")] = True,
    device: DeviceFlag = None,
    as_json: JsonFlag = False,
) -> None:
    """Goals stated rightly, for requests whose scenes and wordings were held out of training."""
    with reporting(as_json) as result:
        from sofar_agent.agent.settings import load_settings
        from sofar_agent.errors import InputError
        from sofar_agent.evals.benchmarks.goals import check_gradable, examples_from, figures
        from sofar_agent.evals.datasets.dialogues import HELD_OUT_FILE, read_rows
        from sofar_agent.perception.models.hub import resolve_device
        from sofar_agent.planners.tuned.folder import read_card

        card, rows = read_card(model), read_rows(data, HELD_OUT_FILE)[:episodes]
        check_gradable(rows, data)
        if baseline and not data.is_dir():
            raise InputError("The baseline takes its examples from a folder. Give one, or --no-baseline.")
        examples = examples_from(read_rows(data)) if baseline else []
        from sofar_agent.planners.tuned.model import LocalVlm, require_extra

        require_extra()
        vlm = LocalVlm(card.base, card.picture_px, resolve_device(load_settings(device=device).device))
        shown = [turn for row in examples for turn in row.turns]
        untuned = _ask("Untuned", partial(vlm.reply, examples=shown), rows) if baseline else []
        vlm.adopt(model)
        records = _ask("Tuned", vlm.reply, rows)
        metrics = figures(records)
        if untuned:
            metrics["untuned"] = figures(untuned)
            metrics["gain"] = metrics["success"] - metrics["untuned"]["success"]
        for name, figure in (("Untuned", metrics.get("untuned")), ("Tuned", metrics)):
            if figure:
                (low, high), helped = figure["interval"], figure["given_names"]["successes"]
                say(
                    f"{name}: {figure['successes']} of {len(rows)} (95%: {low:.0%} to {high:.0%}), "
                    f"and {helped} by the goal alone, whatever names it sought."
                )
        settings = {"model": str(model), "data": str(data), "examples": [row.id for row in examples]}
        result.update(metrics=metrics, episodes=records, untuned_episodes=untuned)
        result.update(settings=settings | card.model_dump(exclude={"format_version"}))


def _ask(title: str, reply: "Reply", rows: "list[Row]") -> "list[Record]":
    from sofar_agent.evals.benchmarks.goals import grade

    records = []
    for number, row in enumerate(rows, 1):
        records.append(record := grade(reply, row))
        verdict = "ok" if record["success"] else f"FAILED ({record['stage']})"
        say(f"{title} {number}/{len(rows)}  {verdict}  {record['instruction']}  {record['replies']}")
    return records
