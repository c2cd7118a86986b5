"""`sofar train`: training and fine-tuning models."""

from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

from sofar_agent.app.flags import Fields, Given, with_flags
from sofar_agent.app.output import progress_bar, say

app = typer.Typer(help="Train or fine-tune a model.", rich_markup_mode=None, no_args_is_help=True)

Folder = Annotated[Path, typer.Option(help="The run's folder. Repeating a command resumes its run.")]
Changes = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change the recipe. Repeatable.")
]
StopAfter = Annotated[int | None, typer.Option(min=1, help="Save and stop after this many steps.")]


@app.command()
@with_flags("device")
def vlm(
    given: Given,
    data: Annotated[
        list[Path], typer.Option(help="From `sofar data dialogues`, or any file of LLaVA rows. Repeatable.")
    ],
    out: Folder,
    config: Annotated[
        str, typer.Option(help="A YAML file, or a recipe: smolvlm or sofar-llava.")
    ] = "smolvlm",
    changes: Changes = None,
    stop_after: StopAfter = None,
) -> Fields:
    """Tune a VLM with LoRA. The agent then plans with it, given --model and the run's folder."""
    from sofar_agent.agent.settings import load_settings
    from sofar_agent.evals.datasets.dialogues import read_rows
    from sofar_agent.training.vlm.config import load_recipe

    settings, recipe = load_settings(**given), load_recipe(config, changes or ())
    rows = [row for path in data for row in read_rows(path)]
    say(f"Tuning {recipe.model} on {len(rows)} dialogues.")
    from sofar_agent.training.vlm.train import train

    fields = _watch(train, recipe, rows, out, device=settings.device, stop_after=stop_after)
    if fields["finished"]:
        say(f"Use it with --model {out}")
    return fields


@app.command()
@with_flags("device")
def orientation(
    given: Given,
    data: Annotated[
        list[Path], typer.Option(help="From `sofar data orientation`, or OrienText300K's layout. Repeatable.")
    ],
    out: Folder,
    config: Annotated[
        str, typer.Option(help="A YAML file, or a recipe such as scorer, finetune or pointso-small.")
    ] = "scorer",
    changes: Changes = None,
    stop_after: StopAfter = None,
) -> Fields:
    """Train the candidate scorer or PointSO."""
    from sofar_agent.agent.settings import load_settings
    from sofar_agent.training.orientation.config import load_recipe

    settings, recipe = load_settings(**given), load_recipe(config, changes or ())
    from sofar_agent.training.orientation.train import train

    return _watch(
        train,
        recipe,
        data,
        out,
        device=settings.device,
        text_encoder=settings.text_encoder,
        stop_after=stop_after,
    )


@app.command()
@with_flags("device")
def pictures(
    given: Given,
    out: Folder,
    share: Annotated[float, typer.Option(min=0.01, max=10, help="Of the usual number of objects.")] = 1.0,
    workers: Annotated[int, typer.Option(min=1, max=256, help="Processes.")] = 1,
) -> Fields:
    """Rebuild the probes that read directions from pictures, from generated objects."""
    from sofar_agent.agent.settings import load_settings
    from sofar_agent.training.pictures.build import build_probes

    settings = load_settings(**given)
    with progress_bar("Objects") as show:
        path = build_probes(out, settings, share, workers, show)
    say(f"Wrote {path}.")
    return {"status": "success", "checkpoint": str(path)}


def _watch(train: Callable[..., Any], *arguments: Any, **keywords: Any) -> Fields:
    """Train with a progress bar, and report the outcome."""
    with progress_bar("Steps") as show:

        def progress(step: int, steps: int, record: Any) -> None:
            show(step, steps)
            if record:
                say(f"Step {step} of {steps}, {record.seconds:.0f} s: {record}")

        outcome = train(*arguments, **keywords, progress=progress)
    if outcome is None:
        raise typer.Exit(0)  # Of several processes, only the first reports.
    finished = outcome.step == outcome.steps
    say(f"Wrote {outcome.checkpoint}." + ("" if finished else " Repeat the command to carry on."))
    fields: Fields = asdict(outcome) | {
        "status": "success",
        "finished": finished,
        "checkpoint": str(outcome.checkpoint),
    }
    return fields.pop("size") | fields
