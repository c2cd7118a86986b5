"""The record of one episode, as `episodes.jsonl` stores it."""

import time
from typing import Any

from sofar_agent.agent.result import RunResult

Record = dict[str, Any]


def record_of(result: RunResult, found: list[str], started: float, *, claimed: bool) -> Record:
    return {
        "success": not found,
        "claimed": claimed,
        "stage": None if not found else "false claim" if claimed else result.failed_stage,
        "faults": found,
        "status": result.status,
        "message": result.message,
        "attempts": result.attempts,
        "model_turns": result.model_turns,
        "seconds": {**result.seconds, "episode": round(time.perf_counter() - started, 2)},
    }
