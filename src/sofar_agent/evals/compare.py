"""Two evaluations, paired by episode."""

from pathlib import Path
from typing import Any

from scipy.stats import binomtest

from sofar_agent.errors import InputError
from sofar_agent.evals.metrics import rate
from sofar_agent.evals.runner import EPISODES_FILE, read_episodes


def compare(first: Path, second: Path) -> dict[str, Any]:
    """Only episodes with the same id and instruction count. The p-value is McNemar's exact test."""
    ours, theirs = (_by_task(path) for path in (first, second))
    shared = [task for task in ours if task in theirs]
    if not shared:
        raise InputError(f"{first} and {second} share no episode. Run both with the same tasks and seed.")
    only_a = [task[0] for task in shared if ours[task] and not theirs[task]]
    only_b = [task[0] for task in shared if theirs[task] and not ours[task]]
    differing = len(only_a) + len(only_b)
    return {
        "paired": len(shared),
        "a": rate(sum(ours[task] for task in shared), len(shared)),
        "b": rate(sum(theirs[task] for task in shared), len(shared)),
        "only_a": only_a,
        "only_b": only_b,
        "p_value": float(binomtest(len(only_a), differing).pvalue) if differing else 1.0,
    }


def _by_task(path: Path) -> dict[tuple[str, str], bool]:
    records = read_episodes(path.parent if path.is_file() else path)
    if not records:
        raise InputError(f"{path} holds no {EPISODES_FILE}. Give an evaluation's results folder.")
    return {(record["id"], record["instruction"]): record["success"] for record in records}
