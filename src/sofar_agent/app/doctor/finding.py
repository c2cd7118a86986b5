"""What one check found."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from sofar_agent.errors import SofarError

Verdict = Literal["ok", "warning", "failed", "skipped"]


@dataclass(frozen=True)
class Finding:
    name: str
    status: Verdict
    detail: str
    fix: str | None = None


def tried(name: str, check: Callable[[], str], fix: str) -> Finding:
    """`check` returns what it saw, or raises. SoFar's own errors carry their remedy, after the cause."""
    try:
        return Finding(name, "ok", check())
    except SofarError as error:
        cause, stop, remedy = str(error).partition(". ")
        return Finding(name, "failed", cause + stop.strip(), remedy or fix)
    except Exception as error:  # A broken library raises whatever it likes, and the other checks must go on.
        return Finding(name, "failed", f"{type(error).__name__}: {error}", fix)
