"""`sofar data`: building training data."""

from pathlib import Path
from typing import Annotated

import typer

from sofar_agent.app.commands import data_dialogues, data_label
from sofar_agent.app.commands.progress import progress_bar
from sofar_agent.app.output import JsonFlag, reporting, say
from sofar_agent.errors import InputError

app = typer.Typer(help="Build training data.", rich_markup_mode=None, no_args_is_help=True)
app.command("dialogues")(data_dialogues.command)
app.command("label")(data_label.command)

OBJECTS_PER_FAMILY = 70
COPIES_PER_MESH = 20


@app.command()
def orientation(
    out: Annotated[Path, typer.Option(help="The folder to fill. An interrupted build carries on.")],
    count: Annotated[
        int | None,
        typer.Option(min=2, max=10**7, help="Objects in all. By default, 70 a family or 20 a mesh."),
    ] = None,
    objects: Annotated[
        Path | None, typer.Option(help="Labelled meshes with an objects.json, instead of the generators.")
    ] = None,
    family: Annotated[list[str] | None, typer.Option(help="Only this generated family. Repeatable.")] = None,
    views: Annotated[int, typer.Option(min=0, max=64, help="Corrupted views of each, for the scorer.")] = 5,
    seed: Annotated[int, typer.Option(min=0, max=999)] = 0,
    workers: Annotated[int, typer.Option(min=1, max=256, help="Processes.")] = 1,
    as_json: JsonFlag = False,
) -> None:
    """Build a data set for `sofar train orientation`."""
    with reporting(as_json) as result:
        from sofar_agent.evals.datasets.labelled import SEEDS_PER_SET, Generated, Meshes, Source
        from sofar_agent.evals.datasets.object_folder import read_object_folder
        from sofar_agent.sim.generators import KINDS
        from sofar_agent.training.orientation.dataset import EVERYDAY, Manifest, build_dataset

        source: Source
        if objects and family:
            raise InputError("--family chooses among the generators, so it cannot go with --objects.")
        if objects:
            entries = read_object_folder(objects)
            if not any(entry.directions for entry in entries):
                raise InputError(f"No object in {objects} has `directions`. Label at least one.")
            source = Meshes(entries, count or COPIES_PER_MESH * len(entries))
            made_from = ", ".join(entry.key for entry in entries[:1000])
        else:
            families = family or (*KINDS, *EVERYDAY)
            source = Generated(count or OBJECTS_PER_FAMILY * len(families), seed * SEEDS_PER_SET, families)
            made_from = ", ".join(families)
        manifest = Manifest(source=made_from, objects=len(source), views=views, seed=seed)
        with progress_bar("Objects") as show:
            for done in build_dataset(source, manifest, out, workers):
                show(done, len(source))
        say(f"Wrote {len(source)} objects with {views} views each to {out}.")
        result.update(status="success", folder=str(out), objects=len(source), views=views)
