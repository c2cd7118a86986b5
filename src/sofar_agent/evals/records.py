"""A task, and the record of its episode as `episodes.jsonl` stores it."""

from dataclasses import dataclass, field
from typing import Any

from sofar_agent.agent.result import RunResult

Record = dict[str, Any]


@dataclass(frozen=True, eq=False)
class Task:
    """What every task of the agent has. It must pickle, since a worker may play it."""

    id: str
    track: str
    instruction: str
    source: str = field(default="", kw_only=True)
    """Where an outside benchmark keeps it, or which kind it is."""


def record_of(result: RunResult, faults: list[str], *, claimed: bool | None = None) -> Record:
    """Record an episode, which succeeds if it has no faults. By default, a reported success is a claim."""
    if claimed is None:
        claimed = result.status == "success"
    stage = "false claim" if claimed else result.failed_stage
    return {
        "success": not faults,
        "claimed": claimed,
        "stage": stage if faults else None,
        "faults": faults,
        "status": result.status,
        "message": result.message,
        "attempts": result.attempts,
        "model_turns": result.model_turns,
        "seconds": result.seconds,
    }
