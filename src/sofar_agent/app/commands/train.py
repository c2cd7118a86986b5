"""`sofar train`: training and fine-tuning models."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from sofar_agent.app.commands import train_vlm
from sofar_agent.app.commands.progress import progress_bar
from sofar_agent.app.output import DeviceFlag, JsonFlag, reporting, say

app = typer.Typer(help="Train or fine-tune a model.", rich_markup_mode=None, no_args_is_help=True)
app.command("vlm")(train_vlm.command)


@app.command()
def orientation(
    data: Annotated[
        list[Path], typer.Option(help="From `sofar data orientation`, or OrienText300K's layout. Repeatable.")
    ],
    out: Annotated[Path, typer.Option(help="The run's folder. Repeating a command resumes its run.")],
    config: Annotated[
        str, typer.Option(help="A YAML file, or a recipe such as scorer, finetune or pointso-small.")
    ] = "scorer",
    changes: Annotated[
        list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change the recipe. Repeatable.")
    ] = None,
    stop_after: Annotated[
        int | None, typer.Option(min=1, help="Save and stop after this many steps.")
    ] = None,
    device: DeviceFlag = None,
    as_json: JsonFlag = False,
) -> None:
    """Train the candidate scorer or PointSO."""
    with reporting(as_json) as result:
        from sofar_agent.agent.settings import load_settings
        from sofar_agent.training.orientation.config import load_recipe

        settings, recipe = load_settings(device=device), load_recipe(config, changes or ())
        from sofar_agent.training.orientation.loop import Record
        from sofar_agent.training.orientation.train import train

        with progress_bar("Steps") as show:

            def progress(step: int, steps: int, record: Record | None) -> None:
                show(step, steps)
                if record:
                    say(
                        f"Step {step} of {steps}, {record.seconds:.0f} s: "
                        f"held-out loss {record.held_out_loss:.3f}, "
                        f"{record.held_out_within_45:.1%} within 45°, "
                        f"{record.held_out_within_5:.1%} within 5°"
                    )

            outcome = train(
                recipe,
                data,
                out,
                device=settings.device,
                text_encoder=settings.text_encoder,
                stop_after=stop_after,
                progress=progress,
            )
        if outcome is None:
            raise typer.Exit(0)  # Of several processes, only the first reports.
        finished = outcome.step == outcome.steps
        say(f"Wrote {outcome.checkpoint}." + ("" if finished else " Repeat the command to carry on."))
        result.update(status="success", finished=finished, step=outcome.step, steps=outcome.steps)
        result.update(processes=outcome.processes)
        result.update(checkpoint=str(outcome.checkpoint), history=[asdict(row) for row in outcome.history])
