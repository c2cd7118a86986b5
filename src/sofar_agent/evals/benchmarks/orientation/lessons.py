"""How far a taught direction carries: to the same object in other poses, and to other objects."""

import tempfile
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from typer import Option

from sofar_agent.agent.wiring import build_orientation_model, require_lessons
from sofar_agent.errors import InputError
from sofar_agent.evals.benchmark import Benchmark, Episodes
from sofar_agent.evals.datasets.corruptions import CONDITIONS, corrupt
from sofar_agent.evals.datasets.labelled import (
    FIRST_EVALUATION_SEED,
    PRINT_POINTS,
    Generated,
    Labelled,
    Meshes,
    Source,
    error_rad,
)
from sofar_agent.evals.datasets.object_folder import read_object_folder
from sofar_agent.evals.metrics import Metrics, table_text
from sofar_agent.evals.records import Record
from sofar_agent.perception.orientation.lessons.clouds import WithLessons, teach_cloud
from sofar_agent.spatial.directions import Direction
from sofar_agent.spatial.poses import Array

PHRASE = "business end"
RIGHT_RAD = np.radians(45)
SAME = {"whole": "rotate", "one noisy view": "all"}
OTHERS = 4
"""Each lesson is tried on this many other objects, in turn whole and from one noisy view."""
VERDICTS = ("right and sure", "wrong and sure", "unsure", "no effect")
UNTAUGHT = Direction(np.array([1.0, 0, 0]), 0.0, sure=False)


class Teaching(Benchmark[int]):
    """Teach one direction of each object, and ask for it in other poses and on other objects."""

    setting_flags = ("device",)
    episodes: Episodes = 12
    seed: Annotated[int, Option(min=0, max=2**31)] = 0
    objects: Annotated[Path | None, Option(help="Labelled meshes. By default, generated.")] = None
    turns: Annotated[int, Option(min=1, max=100, help="Later poses of each object, for each view.")] = 2
    names: Annotated[bool, Option(help="Tell each object's name.")] = True

    def tasks(self) -> range:
        source: Source = Generated(self.episodes, FIRST_EVALUATION_SEED + self.seed)
        if self.objects is not None:
            entries = [
                one for one in read_object_folder(self.objects) if _one_way(one.directions) is not None
            ]
            order = np.random.default_rng(self.seed).permutation(len(entries))[: self.episodes]
            source = Meshes([entries[index] for index in order], len(order), PRINT_POINTS)
        items = (source[index] for index in range(len(source)))
        self._items = [item for item in items if _one_way(item.directions) is not None]
        if len(self._items) < 2:
            raise InputError("Fewer than two objects have a direction with one right answer. Give more.")
        self._shape_model = build_orientation_model(self.settings)
        return range(len(self._items))

    def play(self, task: int, folder: Path | None) -> Record:
        item, rng = self._items[task], np.random.default_rng([self.seed, task])
        with tempfile.TemporaryDirectory() as temporary:
            lessons = require_lessons(self.settings.model_copy(update={"lessons": temporary}))
            cloud, rotation = corrupt(item.cloud, CONDITIONS["rotate"], rng)
            vector = rotation @ _one_way(item.directions)
            teach_cloud(lessons, cloud[:, :3], PHRASE, vector, cloud[:, 3:], self._name(item))

            def ask(other: Labelled, condition: str) -> tuple[str, float]:
                cloud, rotation = corrupt(other.cloud, CONDITIONS[condition], rng)
                points, name = cloud[:, :3], self._name(other)
                # Whether a lesson touches another object does not depend on what shape says of it.
                by_shape = (
                    self._shape_model.predict(points, [PHRASE], name=name)[0] if other is item else UNTAUGHT
                )
                model = WithLessons(_Fixed(by_shape), lessons)
                found = model.predict(points, [PHRASE], colors=cloud[:, 3:], name=name)[0]
                error = error_rad(found.vector @ rotation, np.array([_one_way(other.directions)]))
                verdict = 3 if found is by_shape else 2 if not found.sure else int(error > RIGHT_RAD)
                return VERDICTS[verdict], round(float(np.degrees(error)), 1)

            same = {view: [ask(item, SAME[view]) for _ in range(self.turns)] for view in SAME}
            others = [*self._items[task + 1 :], *self._items[:task]][:OTHERS]
            conditions = list(SAME.values())
            verdicts = [ask(other, conditions[at % 2])[0] for at, other in enumerate(others)]
        touched = [other.name for other, one in zip(others, verdicts, strict=True) if one != "no effect"]
        success = all(verdict == VERDICTS[0] for answers in same.values() for verdict, _ in answers)
        return {
            "name": item.name,
            "success": success,
            "same": same,
            "others": len(others),
            "touched": touched,
        }

    def line(self, record: Record) -> str:
        views = [
            f"{view}: {', '.join(one for one, _ in answers)}" for view, answers in record["same"].items()
        ]
        touched = [f"also applied to: {', '.join(record['touched'])}"] if record["touched"] else []
        return "  ".join([record["name"], *views, *touched])

    def score(self, records: Sequence[Record]) -> Metrics:
        metrics: Metrics = {}
        for view in SAME:
            answers = [answer for record in records for answer in record["same"][view]]
            counts = Counter(verdict for verdict, _ in answers)
            errors = [error for verdict, error in answers if verdict == VERDICTS[0]]
            median = round(float(np.median(errors)), 1) if errors else None
            metrics[view] = {one: counts[one] for one in VERDICTS} | {"median_error_deg": median}
        asked, touched = (sum(r["others"] for r in records), sum(len(r["touched"]) for r in records))
        return metrics | {"other objects": {"asked": asked, "touched": touched}}

    def summary(self, metrics: Metrics, records: Sequence[Record]) -> Iterable[str]:
        rows = [[view, *map(str, metrics[view].values())] for view in SAME]
        yield table_text([["the same object", *VERDICTS, "median error, °"], *rows])
        yield "A lesson applied to another object in {touched} of {asked} tries.".format(
            **metrics["other objects"]
        )

    def about(self) -> dict[str, Any]:
        return {"objects": self.objects and str(self.objects), "seed": self.seed, "names": self.names}

    def _name(self, item: Labelled) -> str | None:
        return item.name if self.names else None


@dataclass(frozen=True)
class _Fixed:
    """An orientation model whose answer is known already."""

    answer: Direction

    def predict(self, points: Array, phrases: Sequence[str], **_: Any) -> list[Direction]:
        return [self.answer for _ in phrases]


def _one_way(directions: dict[str, Array]) -> Any:
    """The first direction that has a single right answer, or None."""
    return next((vectors[0] for vectors in directions.values() if len(vectors) == 1), None)
