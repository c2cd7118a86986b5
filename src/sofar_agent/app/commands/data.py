"""`sofar data`: building training data."""

import math
from pathlib import Path
from typing import Annotated

import typer

from sofar_agent.app.commands import data_label
from sofar_agent.app.flags import Fields, with_flags
from sofar_agent.app.output import progress_bar, say
from sofar_agent.errors import InputError

app = typer.Typer(help="Build training data.", rich_markup_mode=None, no_args_is_help=True)
app.command("label")(data_label.command)

OBJECTS_PER_FAMILY = 70
COPIES_PER_MESH = 20
HELD_OUT, HELD_OUT_SHARE = 50, 0.1

Folder = Annotated[Path, typer.Option(help="The folder to fill. An interrupted build carries on.")]


@app.command()
@with_flags()
def orientation(
    out: Folder,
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
) -> Fields:
    """Build a data set for `sofar train orientation`."""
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
    return {"status": "success", "folder": str(out), "objects": len(source), "views": views}


@app.command()
@with_flags()
def dialogues(
    out: Folder,
    count: Annotated[int, typer.Option(min=1, max=10**6, help="Dialogues to train on.")] = 3000,
    held_out: Annotated[
        int | None,
        typer.Option(min=1, max=10**4, help="Test dialogues besides. Default: a tenth, and at most 50."),
    ] = None,
    per_scene: Annotated[int, typer.Option(min=1, max=100, help="Dialogues about each picture.")] = 16,
    seed: Annotated[int, typer.Option(min=0, max=2**31 - 1)] = 0,
) -> Fields:
    """Build LLaVA rows for `sofar train vlm`."""
    from sofar_agent.evals.datasets.dialogues import HELD_OUT_FILE, ROWS_FILE
    from sofar_agent.training.vlm.dialogues import Manifest, build_dialogues

    tests = held_out or min(HELD_OUT, math.ceil(count * HELD_OUT_SHARE))
    with progress_bar("Dialogues") as show:
        for done in build_dialogues(out, Manifest(seed=seed, per_scene=per_scene), count, tests):
            show(done, count + tests)
    rows, test_rows = (str((out / name).resolve()) for name in (ROWS_FILE, HELD_OUT_FILE))
    say(f"Wrote {count} dialogues to {rows}, and {tests} with other scenes and wordings to {test_rows}.")
    return {"status": "success", "rows": rows, "count": count, "held_out": test_rows, "held_out_count": tests}
