"""A question as it was understood: one measurement, and how to read the answer from it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from sofar_agent.planners.offline.questions.subjects import Named

Form = Literal["number", "way", "truth", "pick", "wins", "members", "exists"]


@dataclass(frozen=True)
class Query:
    form: Form
    """`pick` names the object at `place` in the result, and `wins` says whether the first object is there."""
    kind: str
    objects: Sequence[Named]
    references: Sequence[Named] = ()
    settings: dict[str, Any] = field(default_factory=dict)
    """The measurement's other arguments."""
    place: int = 0
    ways: tuple[str, ...] = ()
    """The alternatives in "left or right?"."""
    asked_unit: str | None = None

    def arguments(self, ids: dict[str, int]) -> dict[str, Any]:
        def specs(things: Sequence[Named]) -> list[dict[str, Any]]:
            return [{**t.spec(), **({"id": ids[t.name]} if t.name in ids else {})} for t in things]

        references = {"references": specs(self.references)} if self.references else {}
        return {"kind": self.kind, "objects": specs(self.objects), **references, **self.settings}
