"""`sofar train vlm`: tuning an open VLM to plan."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from sofar_agent.app.commands.progress import progress_bar
from sofar_agent.app.output import DeviceFlag, JsonFlag, reporting, say


def command(
    data: Annotated[
        list[Path], typer.Option(help="From `sofar data dialogues`, or any file of LLaVA rows. Repeatable.")
    ],
    out: Annotated[Path, typer.Option(help="The run's folder. Repeating a command resumes its run.")],
    config: Annotated[
        str, typer.Option(help="A YAML file, or a recipe: smolvlm or sofar-llava.")
    ] = "smolvlm",
    changes: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="KEY=VALUE", help="Change the recipe, such as model=NAME. Repeatable."),
    ] = None,
    stop_after: Annotated[int | None, typer.Option(min=1, help="Save and stop after so many steps.")] = None,
    device: DeviceFlag = None,
    as_json: JsonFlag = False,
) -> None:
    """Tune a VLM with LoRA. The agent then plans with it, given --model and the run's folder."""
    with reporting(as_json) as result:
        from sofar_agent.agent.settings import load_settings
        from sofar_agent.evals.datasets.dialogues import read_rows
        from sofar_agent.training.vlm.config import load_recipe

        settings, recipe = load_settings(device=device), load_recipe(config, changes or ())
        rows = [row for path in data for row in read_rows(path)]
        say(f"Tuning {recipe.model} on {len(rows)} dialogues.")
        from sofar_agent.training.vlm.train import Record, train

        with progress_bar("Steps") as show:

            def progress(step: int, steps: int, record: Record | None) -> None:
                show(step, steps)
                if record:
                    right = record.held_out_right
                    tested = "" if right is None else f", {right:.0%} of kept-back dialogues right"
                    say(f"Step {step} of {steps}, {record.seconds:.0f} s: loss {record.loss:.3f}{tested}")

            outcome = train(
                recipe, rows, out, device=settings.device, stop_after=stop_after, progress=progress
            )
        if outcome is None:
            raise typer.Exit(0)  # Of several processes, only the first reports.
        size = outcome.card.training
        finished = size["step"] == size["steps"]
        say(
            f"Wrote {out}. "
            + (f"Use it with --model {out}" if finished else "Repeat the command to carry on.")
        )
        result.update(status="success", finished=finished, checkpoint=str(out), **size)
        result.update(history=[asdict(record) for record in outcome.history])
