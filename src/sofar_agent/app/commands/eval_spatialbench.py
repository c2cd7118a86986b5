"""`sofar eval spatialbench`: the paper's Table 6."""

from pathlib import Path
from typing import Annotated, Any

import typer

from sofar_agent.app.eval_flags import EvalFlags, evaluation
from sofar_agent.app.output import say
from sofar_agent.app.picture_benchmark import DepthModel, NoTools, Sample, run_benchmark


@evaluation
def command(
    flags: EvalFlags,
    data: Annotated[Path, typer.Option(help="spatial_data.json or its folder, with images/ beside it.")],
    episodes: Sample = None,
    no_tools: NoTools = False,
    depth_model: DepthModel = None,
) -> dict[str, Any]:
    """6-DoF SpatialBench: questions about photos, on position and orientation."""
    from sofar_agent.evals.benchmarks.questions.published import read_spatialbench
    from sofar_agent.evals.benchmarks.questions.tables import by_subject, table_6

    fields = run_benchmark(
        "6-DoF SpatialBench",
        read_spatialbench(data),
        flags,
        episodes,
        no_tools=no_tools,
        depth_model=depth_model,
        name="spatialbench",
        data=str(data.resolve()),
    )
    fields["metrics"] |= by_subject(fields["episodes"])
    say(table_6(fields["method"], fields["estimates_depth"], fields["metrics"]))
    return fields
