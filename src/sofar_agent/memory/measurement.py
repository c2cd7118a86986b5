"""What a question is answered from."""

from dataclasses import dataclass
from typing import Literal

Unit = Literal["m", "rad", "count"]


@dataclass(frozen=True)
class Measurement:
    id: str
    text: str
    """What was measured and what came out, as one sentence that a person can read."""
    value: float | None = None
    unit: Unit | None = None
