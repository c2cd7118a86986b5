"""Figures from an evaluation's episodes, and their text."""

import resource
from collections import Counter
from collections.abc import Sequence
from statistics import median
from typing import Any

from scipy.stats import binomtest

from sofar_agent.evals.records import Record

Metrics = dict[str, Any]


def rate(successes: int, count: int) -> Metrics:
    """Return a share with its 95% Wilson interval."""
    low, high = binomtest(successes, count).proportion_ci(method="wilson")
    return {
        "success": successes / count,
        "successes": successes,
        "episodes": count,
        "interval": [round(low, 3), round(high, 3)],
    }


def rate_of(records: Sequence[Record], key: str = "success") -> Metrics:
    """Return the share of records in which `key` is true. One that lacks it is a failure."""
    return rate(sum(record.get(key, False) for record in records), len(records))


def grouped(records: Sequence[Record], key: str = "track") -> dict[str, list[Record]]:
    groups: dict[str, list[Record]] = {}
    for record in records:
        groups.setdefault(record[key], []).append(record)
    return groups


def failures_by(records: Sequence[Record], key: str) -> dict[str, int]:
    return dict(Counter(record[key] for record in records if not record["success"]).most_common())


def summarise(records: Sequence[Record]) -> Metrics:
    """Compute the figures that every evaluation of the agent reports."""
    tracks = grouped(records)
    metrics = rate_of(records) | {
        "claims": sum(record["claimed"] for record in records),
        "false_claims": sum(record["claimed"] and not record["success"] for record in records),
        "false_failures": sum(record["success"] and not record["claimed"] for record in records),
        "tracks": {
            track: rate_of(some) | {"median_seconds": _median_seconds(some)} for track, some in tracks.items()
        },
        "failures_by_stage": failures_by(records, "stage"),
        "median_seconds": _median_seconds(records),
    }
    if any("official" in record for record in records):
        metrics["official"] = {track: rate_of(some, "official") for track, some in tracks.items()}
    return metrics


def _median_seconds(records: Sequence[Record]) -> dict[str, float]:
    """A stage that an episode never reached took no time. A crashed episode was not timed, so is left out."""
    timings = [record["seconds"] for record in records if record["seconds"]]
    stages = dict.fromkeys(stage for seconds in timings for stage in seconds)
    return {stage: round(median(seconds.get(stage, 0) for seconds in timings), 2) for stage in stages}


def rate_text(figure: Metrics) -> str:
    return "{successes} of {episodes}  (95%: {interval[0]:.0%} to {interval[1]:.0%})".format(**figure)


def percent_text(share: float | None, digits: int = 1) -> str:
    return "-" if share is None else f"{100 * share:.{digits}f}"


def table_text(rows: Sequence[Sequence[object]]) -> str:
    """Lay rows out in aligned columns."""
    cells = [[str(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)


def peak_memory_mb() -> float:
    """This process's peak so far, which can only stay flat if nothing piles up."""
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
