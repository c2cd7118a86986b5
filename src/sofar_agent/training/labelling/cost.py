"""What labelling will cost, worked out before any mesh is read."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from sofar_agent.training.labelling.journal import Journal, Progress
from sofar_agent.training.labelling.meshes import MeshFile
from sofar_agent.training.labelling.questions import Step, question

PICTURE_TOKENS = 1150
"""For 1152×768 pixels: six tiles of 170 and a base of 85, or about as many patches of 28 pixels."""
CHARS_PER_TOKEN = 4
OUTPUT_TOKENS: dict[Step, int] = {"filter": 100, "pair": 200}
STEPS_LEFT: dict[Step | None, tuple[Step, ...]] = {"filter": ("filter", "pair"), "pair": ("pair",), None: ()}


@dataclass(frozen=True)
class Cost:
    requests: int = 0
    input_tokens: int = 0
    output_tokens: int = 0


def estimate(waiting: Sequence[MeshFile], journal: Journal) -> Cost:
    """If every mesh passes the filter, and every reply can be used."""
    states = (journal.objects.get(journal.id_of(mesh.stamp) or "") or Progress() for mesh in waiting)
    steps = Counter(step for state in states for step in STEPS_LEFT[state.next_step])
    return Cost(
        steps.total(),
        sum(n * (PICTURE_TOKENS + len(question(step)) // CHARS_PER_TOKEN) for step, n in steps.items()),
        sum(n * OUTPUT_TOKENS[step] for step, n in steps.items()),
    )
