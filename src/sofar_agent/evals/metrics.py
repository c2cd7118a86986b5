"""Figures from an evaluation's episodes."""

from collections import Counter
from collections.abc import Sequence
from statistics import median
from typing import Any

from scipy.stats import binomtest

from sofar_agent.evals.records import Record


def rate(successes: int, count: int) -> dict[str, Any]:
    """A share with its 95% Wilson interval."""
    low, high = binomtest(successes, count).proportion_ci(method="wilson")
    return {
        "success": successes / count,
        "successes": successes,
        "episodes": count,
        "interval": [round(low, 3), round(high, 3)],
    }


def summarise(records: Sequence[Record]) -> dict[str, Any]:
    tracks = {
        track: [r for r in records if r["track"] == track]
        for track in dict.fromkeys(r["track"] for r in records)
    }
    official = {
        track: rate(sum(r.get("official", False) for r in some), len(some)) for track, some in tracks.items()
    }
    return {
        **({"official": official} if any("official" in record for record in records) else {}),
        **rate(sum(record["success"] for record in records), len(records)),
        "claims": sum(record["claimed"] for record in records),
        "false_claims": sum(record["claimed"] and not record["success"] for record in records),
        "tracks": {
            track: rate(sum(r["success"] for r in some), len(some))
            | {"median_seconds": _median_seconds(some)}
            for track, some in tracks.items()
        },
        "failures_by_stage": dict(Counter(r["stage"] for r in records if not r["success"]).most_common()),
        "median_seconds": _median_seconds(records),
    }


def _median_seconds(records: Sequence[Record]) -> dict[str, float]:
    stages = dict.fromkeys(stage for record in records for stage in record["seconds"])
    return {stage: round(median(r["seconds"].get(stage, 0) for r in records), 2) for stage in stages}
