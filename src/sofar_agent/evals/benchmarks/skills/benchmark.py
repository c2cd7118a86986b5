"""The kinds of task take turns. To add one, write its module and name it in `KINDS`."""

import zlib
from pathlib import Path
from typing import Annotated

import numpy as np
from typer import Option

from sofar_agent.evals.benchmark import AgentBenchmark, chosen
from sofar_agent.evals.benchmarks.skills import hang, knob, pivot, push, shelf, take_out
from sofar_agent.evals.benchmarks.skills.kind import Drawing, Kind
from sofar_agent.evals.records import Record, Task

KINDS: dict[str, Kind] = {
    "push": push.KIND,
    "pivot": pivot.KIND,
    "knob": knob.KIND,
    "hang": hang.KIND,
    "shelf": shelf.KIND,
    "take-out": take_out.KIND,
}


class Skills(AgentBenchmark[Task]):
    """Tasks that picking and placing alone cannot do, each judged strictly on the simulator's truth."""

    name, title = "skills", "Skills"
    episodes: Annotated[int, Option(min=1, max=10_000, help="How many of each kind.")] = 8
    kind: Annotated[list[str] | None, Option(help=f"{', '.join(KINDS)}. Repeatable. Default: all.")] = None

    def tasks(self) -> list[Task]:
        """A kind's first tasks are the same whatever the count and the other kinds."""
        kinds = chosen("kind", self.kind, list(KINDS)) or KINDS
        return [self._draw(kind, index) for index in range(self.episodes) for kind in kinds]

    def play(self, task: Task, folder: Path | None) -> Record:
        return KINDS[task.track].play(self.conditions, task, folder)

    def _draw(self, kind: str, index: int) -> Task:
        seed = self.settings.seed
        rng = np.random.default_rng([seed, zlib.crc32(kind.encode()), index])
        return KINDS[kind].draw(Drawing(f"{kind}-{index:02}", kind, index, seed, rng, self.objects))
