"""`sofar eval embspatial`: the paper's Table 8."""

from pathlib import Path
from typing import Annotated, Any

import typer

from sofar_agent.app.eval_flags import EvalFlags, evaluation
from sofar_agent.app.output import say
from sofar_agent.app.picture_benchmark import DepthModel, NoTools, Sample, run_benchmark


@evaluation
def command(
    flags: EvalFlags,
    data: Annotated[Path, typer.Option(help="embspatial_bench.json or its folder.")],
    episodes: Sample = None,
    no_tools: NoTools = False,
    depth_model: DepthModel = None,
) -> dict[str, Any]:
    """EmbSpatial-Bench: questions about indoor views, on near, far, left, right, above and under."""
    from sofar_agent.evals.benchmarks.questions.published import read_embspatial
    from sofar_agent.evals.benchmarks.questions.tables import table_8

    fields = run_benchmark(
        "EmbSpatial-Bench",
        read_embspatial(data),
        flags,
        episodes,
        no_tools=no_tools,
        depth_model=depth_model,
        name="embspatial",
        data=str(data.resolve()),
    )
    say(table_8(fields["method"], fields["metrics"]))
    return fields
