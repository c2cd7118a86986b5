"""`sofar eval labels`: how well the connected VLM filters and labels meshes."""

from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

import typer

from sofar_agent.app.commands.data_label import LabelFlags, label
from sofar_agent.app.output import say
from sofar_agent.app.shared_flags import sharing

FIGURES = {
    "filtering": "meshes were rightly kept or filtered out",
    "criterion_named": "flawed meshes failed the criterion that they were made to fail",
    "labels": "labels are right",
}


@sharing(LabelFlags)
def command(
    given: LabelFlags,
    episodes: Annotated[int, typer.Option(min=3, max=3000, help="Meshes. A third are flawed.")] = 12,
    seed: Annotated[int, typer.Option(min=0, help="Chooses the meshes and their flaws.")] = 0,
    out: Annotated[Path | None, typer.Option(help="The results folder. Giving it again resumes.")] = None,
) -> dict[str, Any]:
    """Run `sofar data label` on generated meshes, and score it against what the generators know."""
    from sofar_agent.training.labelling.export import check_folder
    from sofar_agent.training.labelling.scoring import score, summarise
    from sofar_agent.training.labelling.specimens import write_specimens

    out = out or Path("runs") / f"eval-labels-{datetime.now():%Y%m%d-%H%M%S}"
    check_folder(out)
    meshes = out / f"meshes-{episodes}-seed-{seed}"
    specimens = write_specimens(meshes, episodes, seed)
    fields, outcomes = label(meshes, out, given)
    if not outcomes:
        return fields
    by_file = {outcome.mesh: outcome for outcome in outcomes}
    records = [score(specimen, by_file[specimen.file]) for specimen in specimens]
    for record in records:
        made = record["kind"] + (f", made to fail {record['flaw']}" if record["flaw"] else "")
        lists = (f"{key}: {', '.join(record[key])}" for key in ("failed", "wrong", "unjudged") if record[key])
        say("  ".join([record["id"], made, record["status"], *lists]), None if record["success"] else "red")
    metrics = summarise(records)
    for key, meaning in FIGURES.items():
        if figure := metrics[key]:
            share = "{:.1%}; 95%: {:.0%} to {:.0%}".format(figure["success"], *figure["interval"])
            say(f"{figure['successes']} of {figure['episodes']} {meaning} ({share}).")
    say(f"{metrics['unjudged_labels']} labels have a phrase that the generators do not know.")
    settings = {"name": "labels", "seed": seed, "models": fields["models"]}
    return fields | {"metrics": metrics, "episodes": records, "settings": settings}
