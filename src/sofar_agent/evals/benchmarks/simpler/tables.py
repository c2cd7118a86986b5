"""Episodes in the shape of the paper's Tables 4 and 5, with the paper's own figures beside them."""

from collections.abc import Sequence
from statistics import fmean, median
from typing import Any

from sofar_agent.evals.benchmarks.simpler.kinds import GOOGLE, KINDS, MATCHING, VARIANTS, WIDOWX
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
        setups = dict.fromkeys(record["source"] for record in own)
        rows = {setup: _row(robot, [r for r in own if r["source"] == setup]) for setup in setups}
        for setup, figures in PAPER[robot].items() if rows else ():
            rows[f"paper, {setup}"] = dict(zip(columns, figures, strict=True))
        result[robot] = rows
    return result


def _row(robot: str, records: Sequence[Record]) -> Row:
    shares = {}
    for kind, some in _by_kind(records).items():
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
        for kind, some in _by_kind(records).items()
    }


def _by_kind(records: Sequence[Record]) -> dict[str, list[Record]]:
    return {kind: some for kind in KINDS if (some := [r for r in records if r["track"] == kind])}


def as_text(records: Sequence[Record]) -> str:
    """With the paper's columns as lines, so that it fits a terminal."""
    lines = []
    for robot, rows in tables(records).items():
        lines += [TITLES[robot], "  ".join([" " * 16, *rows])] if rows else []
        for column in COLUMNS[robot] if rows else ():
            cells = (
                ("-" if row[column] is None else f"{row[column]:.3f}").rjust(len(n))
                for n, row in rows.items()
            )
            lines.append("  ".join([f"{column:>16}", *cells]))
    lines.append("Steps: the median, the benchmark's limit, and the successes within that")
    lines += [
        "{:>16}  {median}, {limit}, {successes_within_limit} of {episodes}".format(kind, **used)
        for kind, used in steps_used(records).items()
    ]
    return "\n".join(lines)
