"""`sofar data dialogues`: planning dialogues from simulated scenes."""

import math
from pathlib import Path
from typing import Annotated

import typer

from sofar_agent.app.commands.progress import progress_bar
from sofar_agent.app.output import JsonFlag, reporting, say

HELD_OUT, HELD_OUT_SHARE = 50, 0.1


def command(
    out: Annotated[Path, typer.Option(help="The folder to fill. An interrupted build carries on.")],
    count: Annotated[int, typer.Option(min=1, max=10**6, help="Dialogues to train on.")] = 3000,
    held_out: Annotated[
        int | None,
        typer.Option(min=1, max=10**4, help="Test dialogues besides. Default: a tenth, and at most 50."),
    ] = None,
    per_scene: Annotated[int, typer.Option(min=1, max=100, help="Dialogues about each picture.")] = 16,
    seed: Annotated[int, typer.Option(min=0, max=2**31 - 1)] = 0,
    as_json: JsonFlag = False,
) -> None:
    """Build LLaVA rows for `sofar train vlm`."""
    with reporting(as_json) as result:
        from sofar_agent.evals.datasets.dialogues import HELD_OUT_FILE, ROWS_FILE
        from sofar_agent.training.vlm.dialogues import Manifest, build_dialogues

        tests = held_out or min(HELD_OUT, math.ceil(count * HELD_OUT_SHARE))
        with progress_bar("Dialogues") as show:
            for done in build_dialogues(out, Manifest(seed=seed, per_scene=per_scene), count, tests):
                show(done, count + tests)
        rows, test_rows = (str((out / name).resolve()) for name in (ROWS_FILE, HELD_OUT_FILE))
        say(f"Wrote {count} dialogues to {rows}, and {tests} with other scenes and wordings to {test_rows}.")
        result.update(status="success", rows=rows, count=count, held_out=test_rows, held_out_count=tests)
