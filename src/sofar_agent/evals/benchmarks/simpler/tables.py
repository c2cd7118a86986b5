"""Episodes in the shape of the paper's Tables 4 and 5, with the paper's own figures beside them."""

from collections.abc import Iterable, Sequence
from statistics import fmean, median
from typing import Any

from sofar_agent.evals.benchmarks.simpler.kinds import GOOGLE, KINDS, MATCHING, VARIANTS, WIDOWX
from sofar_agent.evals.metrics import (
    Metrics,
    grouped,
    table_text,
)
from sofar_agent.evals.records import Record

Row = dict[str, float | None]
PICKS, DRAWERS = ("pick-horizontal", "pick-vertical", "pick-standing"), ("open-drawer", "close-drawer")
PUTS = tuple(name for name, kind in KINDS.items() if kind.robot == WIDOWX)
COLUMNS = {
    GOOGLE: (*PICKS, "pick", "move-near", *DRAWERS, "drawer", "average"),
    WIDOWX: (*(column for name in PUTS for column in (f"grasp-{name}", name)), "average"),
}
AVERAGED = {GOOGLE: {"pick": PICKS, "drawer": DRAWERS, "average": (*PICKS, "move-near", *DRAWERS)}}
AVERAGED[WIDOWX] = {"average": PUTS}
PAPER = {
    GOOGLE: {
        VARIANTS: (0.861, 0.960, 0.901, 0.907, 0.740, 0.200, 0.394, 0.297, 0.676),
        MATCHING: (0.770, 1.000, 1.000, 0.923, 0.917, 0.227, 0.578, 0.403, 0.749),
    },
    WIDOWX: {MATCHING: (0.625, 0.583, 0.750, 0.667, 0.917, 0.708, 0.667, 0.375, 0.583)},
}
TITLES = {GOOGLE: "The Google Robot's tasks (Table 4)", WIDOWX: "The WidowX's tasks (Table 5)"}


def tables(records: Sequence[Record]) -> dict[str, dict[str, Row]]:
    """For each robot, a row for each setup that was run, and the paper's. None marks what was not run."""
    result = {}
    for robot, columns in COLUMNS.items():
        own = [record for record in records if KINDS[record["track"]].robot == robot]
        rows = {setup: _row(robot, some) for setup, some in grouped(own, "source").items()}
        for setup, figures in PAPER[robot].items() if rows else ():
            rows[f"paper, {setup}"] = dict(zip(columns, figures, strict=True))
        result[robot] = rows
    return result


def _row(robot: str, records: Sequence[Record]) -> Row:
    shares = {}
    for kind, some in grouped(records).items():
        shares[kind] = fmean(record["success"] for record in some)
        shares[f"grasp-{kind}"] = fmean(record.get("grasped", False) for record in some)
    for column, kinds in AVERAGED[robot].items():
        if all(kind in shares for kind in kinds):
            shares[column] = fmean(shares[kind] for kind in kinds)
    return {column: round(shares[column], 3) if column in shares else None for column in COLUMNS[robot]}


def steps_used(records: Sequence[Record]) -> dict[str, dict[str, Any]]:
    """An episode that crashed has no count of steps."""
    return {
        kind: {
            "median": median(counts) if (counts := [r["steps"] for r in some if "steps" in r]) else None,
            "limit": KINDS[kind].step_limit,
            "successes_within_limit": sum(record.get("success_within_limit", False) for record in some),
            "episodes": len(some),
        }
        for kind, some in grouped(records).items()
    }


def table_lines(metrics: Metrics) -> Iterable[str]:
    """Write the tables with the paper's columns as lines, so that they fit a terminal."""
    for robot, rows in metrics["tables"].items():
        if rows:
            yield TITLES[robot]
            lines = [[column, *(_cell(row[column]) for row in rows.values())] for column in COLUMNS[robot]]
            yield table_text([["", *rows], *lines])
    yield "Steps: the median, the benchmark's limit, and the successes within that"
    for kind, used in metrics["steps"].items():
        yield "{:>16}  {median}, {limit}, {successes_within_limit} of {episodes}".format(kind, **used)


def _cell(share: float | None) -> str:
    return "-" if share is None else f"{share:.3f}"
