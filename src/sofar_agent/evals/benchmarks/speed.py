"""How the time of seeing and planning grows with the number of objects on the table."""

from collections.abc import Iterable, Sequence
from itertools import product
from pathlib import Path

import numpy as np

from sofar_agent.errors import InputError
from sofar_agent.evals.benchmark import Episodes
from sofar_agent.evals.draws import new_seed
from sofar_agent.evals.episode import TableBenchmark
from sofar_agent.evals.metrics import (
    Metrics,
    peak_memory_mb,
)
from sofar_agent.evals.records import Record
from sofar_agent.evals.tabletop.pool import Folders, Item, object_pool, one_of_each_kind
from sofar_agent.evals.tabletop.task import (
    Placed,
    TableTask,
    Wanted,
    sentence,
)

COUNTS = (5, 10, 20, 50)
CELLS = np.array(list(product(np.arange(0.215, 0.81, 0.098), np.arange(-0.441, 0.45, 0.098))))
MOVED_XY, REFERENCE_XY, GOAL_XY = (0.509, 0.245), (0.509, -0.147), (0.607, -0.147)
MAX_SIDE_M = 0.08


class Speed(TableBenchmark):
    """Median seconds by stage for one move among 5, 10, 20 and 50 objects."""

    name, title = "speed", "Speed"
    episodes: Episodes = 12

    def tasks(self) -> list[TableTask]:
        return crowd_tasks(self.episodes, self.settings.seed, self.objects)

    def play(self, task: TableTask, folder: Path | None) -> Record:
        return super().play(task, folder) | {"peak_mb": round(peak_memory_mb())}

    def line(self, record: Record) -> str:
        return f"{super().line(record)}  ({record.get('peak_mb')} MB so far)"

    def summary(self, metrics: Metrics, records: Sequence[Record]) -> Iterable[str]:
        yield from super().summary(metrics, records)
        for track, figures in metrics["tracks"].items():
            stages = ", ".join(
                f"{stage} {seconds:g} s" for stage, seconds in figures["median_seconds"].items()
            )
            yield f"{track:>12}  {stages}"


def crowd_tasks(count: int, seed: int, folder: Folders) -> list[TableTask]:
    """Draw the same move among more and more small objects. A task's track is their number."""
    return [_task(COUNTS[n % len(COUNTS)], n // len(COUNTS), seed, folder) for n in range(count)]


def _task(size: int, index: int, seed: int, folder: Folders) -> TableTask:
    rng = np.random.default_rng([seed, index])
    items = [item for item in object_pool(folder, new_seed(rng)) if _is_small(item)]
    kinds = one_of_each_kind(items, rng)
    if len(kinds) < 3:
        raise InputError(f"This needs three kinds of object under {100 * MAX_SIDE_M:g} cm wide.")
    kept = np.linalg.norm(CELLS[:, None] - np.array([MOVED_XY, REFERENCE_XY, GOAL_XY]), axis=2).min(axis=1)
    spots = [MOVED_XY, REFERENCE_XY, *rng.permutation(CELLS[kept > 0.11])[: size - 2]]
    on_table = [*kinds[:2], *(kinds[2 + n % (len(kinds) - 2)] for n in range(size - 2))]
    objects = tuple(
        Placed.resting(item, item.usual_side(), rng.uniform(0, 2 * np.pi), np.array(spot))
        for item, spot in zip(on_table, spots, strict=True)
    )
    wanted = Wanted("front", 1)
    text = sentence([item.name for item in on_table], wanted)
    return TableTask(f"{size:02}-{index:02}", f"{size} objects", text, objects, wanted, seed)


def _is_small(item: Item) -> bool:
    down = item.usual_side()
    width_m = np.ptp(Placed.resting(item, down, 0.0, np.zeros(2)).shape.vertices[:, :2], axis=0).max()
    return bool(width_m < MAX_SIDE_M and item.fits_gripper(down))
