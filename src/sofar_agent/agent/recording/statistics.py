"""The statistics that LeRobot keeps of each feature, and normalises a policy's inputs by."""

from typing import Any

import numpy as np

from sofar_agent.spatial.poses import Array

Statistics = dict[str, Any]
"""Nested lists by name, as they are stored."""
PERCENTILES = (1, 10, 50, 90, 99)


def statistics_of(samples: Array, frames: int) -> Statistics:
    """Over the first axis. `frames` is their weight against other episodes'."""
    samples = samples.astype(float)
    figures = {"min": samples.min(0), "max": samples.max(0), "mean": samples.mean(0), "std": samples.std(0)}
    figures |= {f"q{share:02}": np.percentile(samples, share, axis=0) for share in PERCENTILES}
    return {name: value.tolist() for name, value in figures.items()} | {"count": [frames]}


def merged(one: Statistics, two: Statistics) -> Statistics:
    """Those of two sets together. The quantiles are only weighted means of the two sets' own."""
    both = {name: np.array([one[name], two[name]]) for name in one}
    counts = both.pop("count")[:, 0]
    figures = {name: np.average(values, axis=0, weights=counts) for name, values in both.items()}
    variances = both["std"] ** 2 + (both["mean"] - figures["mean"]) ** 2
    figures["std"] = np.sqrt(np.average(variances, axis=0, weights=counts))
    figures["min"], figures["max"] = both["min"].min(0), both["max"].max(0)
    return {name: value.tolist() for name, value in figures.items()} | {"count": [int(counts.sum())]}
