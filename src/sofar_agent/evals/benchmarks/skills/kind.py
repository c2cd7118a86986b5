"""What each kind of task in `sofar eval skills` provides."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from sofar_agent.evals.agent import Conditions
from sofar_agent.evals.records import Record, Task
from sofar_agent.evals.tabletop.pool import Folders


@dataclass(frozen=True)
class Drawing:
    """All that one task is drawn from."""

    id: str
    track: str
    """The kind's name."""
    index: int
    """The task's number within its kind."""
    seed: int
    """The evaluation's seed."""
    rng: np.random.Generator
    """It depends on the seed, the kind and the index, and on nothing else."""
    objects: Folders
    """The folders of meshes to draw from. None for generated objects."""


@dataclass(frozen=True)
class Kind:
    draw: Callable[[Drawing], Task]
    """Makes a task with the drawing's `id` and `track`. Raises InputError if the objects allow none."""
    play: Callable[[Conditions, Any, Path | None], Record]
    """Runs such a task, keeps the run in the folder if there is one, and judges it on the truth."""
