"""The paper's Tables 2 and 3, with how honest an orientation model's confidence is."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict
from itertools import count
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from typer import Option

from sofar_agent.agent.settings import NO_LESSONS
from sofar_agent.app.commands.orient import load_model
from sofar_agent.app.output import progress_bar
from sofar_agent.errors import InputError, unknown_name
from sofar_agent.evals.benchmark import Benchmark
from sofar_agent.evals.benchmarks.orientation import accuracy
from sofar_agent.evals.datasets.corruptions import CONDITIONS
from sofar_agent.evals.datasets.labelled import (
    FIRST_EVALUATION_SEED,
    PRINT_POINTS,
    SEEDS_PER_SET,
    Generated,
    Meshes,
    Source,
)
from sofar_agent.evals.datasets.object_folder import read_object_folder
from sofar_agent.evals.datasets.orientext import OrienText, is_orientext
from sofar_agent.evals.metrics import Metrics, percent_text, table_text
from sofar_agent.evals.records import Record
from sofar_agent.evals.runner import Done
from sofar_agent.perception.orientation.protocol import OrientationModel
from sofar_agent.sim.generators import KINDS
from sofar_agent.training.orientation.config import load_recipe

PACKAGES = ("bottle", "box", "can", "canister", "drink_can", "jar", "milk_carton", "spray_can", "tin")
COLUMNS = {
    **{f"within_{degrees}": f"{degrees}°" for degrees in accuracy.THRESHOLDS_DEG},
    "sure": "sure",
    "sure_and_within_45": "sure,45°",
    "sure_and_within_5": "sure,5°",
    "sure_and_wrong": "sure,wrong",
    "right_when_sure": "precision",
}


class Orientation(Benchmark[int]):
    """Measure an orientation model's accuracy, confidence or speed."""

    setting_flags = ("checkpoint", "device")
    episodes: Annotated[
        int | None, Option(min=1, max=10**6, help="Objects in all, taken in turn. By default, each once.")
    ] = None
    seed: Annotated[int, Option(min=0, max=2**31)] = 0
    objects: Annotated[
        Path | None, Option(help="Labelled meshes, or OrienText300K's layout. By default, generated.")
    ] = None
    family: Annotated[list[str] | None, Option(help="Only this generated family. Repeatable.")] = None
    left_out_of: Annotated[
        str | None, Option(metavar="RECIPE", help="Only the families that this recipe never sees.")
    ] = None
    condition: Annotated[
        list[str] | None, Option(help="Only clean, rotate, 'single view', jitter, all or table. Repeatable.")
    ] = None
    names: Annotated[bool, Option(help="Tell the model each object's name.")] = True
    wording: Annotated[bool, Option(help="Also ask new paraphrases, and parts that are absent.")] = False
    texture: Annotated[bool, Option("--texture", help="Ask the directions that only texture tells.")] = False
    ablate: Annotated[
        bool, Option("--ablate", help="Also leave out the pictures, and each of their cues.")
    ] = False
    speed: Annotated[bool, Option("--speed", help="Time four phrases about one object instead.")] = False

    def tasks(self) -> range:
        needed = [accuracy.WORDING_CONDITION] if self.wording else []
        self._conditions = list(dict.fromkeys([*(self.condition or CONDITIONS), *needed]))
        for name in set(self._conditions) - set(CONDITIONS):
            raise InputError(unknown_name("condition", name, CONDITIONS))
        self._source = self._choose_objects()
        self._count = self.episodes or len(self._source)
        self._model = load_model(self.given | {"lessons": NO_LESSONS})
        self._ablations = accuracy.ablations(self._model) if self.ablate else {}
        return range(0 if self.speed else self._count)

    def _choose_objects(self) -> Source:
        left_out = load_recipe(self.left_out_of).leave_out if self.left_out_of else ()
        if self.left_out_of and not left_out:
            raise InputError(
                f"The recipe {self.left_out_of} has no `leave_out` families. The recipe left-out has."
            )
        if self.objects is None:
            families = [*(self.family or ()), *left_out] or (PACKAGES if self.texture else KINDS)
            first_seed = FIRST_EVALUATION_SEED + self.seed * SEEDS_PER_SET
            return Generated(self.episodes or len(families), first_seed, families, self.texture)
        self.refuse(
            "family", "left_out_of", because="With --objects there are no generated families to choose among."
        )
        if is_orientext(self.objects):
            return OrienText(self.objects, "test")
        key = "texture_directions" if self.texture else "directions"
        entries = [entry for entry in read_object_folder(self.objects) if getattr(entry, key)]
        if not entries:
            raise InputError(f"No object in {self.objects} has `{key}`. Label at least one.")
        return Meshes(entries, self.episodes or len(entries), PRINT_POINTS, self.texture)

    def play_all(self, tasks: Sequence[int], done: Done) -> list[Record]:
        with progress_bar("Objects") as show:
            finished = count(1)
            return super().play_all(tasks, lambda _: show(next(finished), len(tasks)))

    def play(self, task: int, folder: Path | None) -> Record:
        item = self._source[task % len(self._source)]

        def ask(model: OrientationModel) -> list[Record]:
            rng, conditions = np.random.default_rng([self.seed, task]), self._conditions
            answers = accuracy.ask_about(model, item, conditions, rng, named=self.names, wording=self.wording)
            return [asdict(answer) for answer in answers]

        without = {part: ask(model) for part, model in self._ablations.items()}
        return {"name": item.name, "answers": ask(self._model), **({"without": without} if without else {})}

    def score(self, records: Sequence[Record]) -> Metrics:
        if self.speed:
            from sofar_agent.evals.benchmarks.orientation.speed import measure_speed  # It brings in torch.

            return measure_speed(self._model)

        def figures(answers: Iterable[list[Record]]) -> Metrics:
            return accuracy.metrics([accuracy.Answer(**answer) for own in answers for answer in own])

        without = {part: figures(record["without"][part] for record in records) for part in self._ablations}
        return figures(record["answers"] for record in records) | ({"without": without} if without else {})

    def about(self) -> dict[str, Any]:
        about = {"checkpoint": self.given.get("checkpoint"), "objects": self.objects and str(self.objects)}
        return about | {
            "seed": self.seed,
            "episodes": self._count,
            "conditions": self._conditions,
            "names": self.names,
        }

    def summary(self, metrics: Metrics, records: Sequence[Record]) -> Iterable[str]:
        if self.speed:
            yield from (f"{key.replace('_', ' ')}: {value:.3g}" for key, value in metrics.items())
            return
        rows = [["condition", "families", "answers", *COLUMNS.values()]]
        for condition, groups in (
            metrics["conditions"] | {"paraphrases": metrics.get("paraphrases", {})}
        ).items():
            for group, row in groups.items():
                if group != "all" or len(groups) != 2:  # With one kind of family, "all" would repeat it.
                    rows.append(
                        [condition, group, row["answers"], *(percent_text(row[key]) for key in COLUMNS)]
                    )
        for part, figures in metrics.get("without", {}).items():
            for condition, groups in figures["conditions"].items():
                cells = (percent_text(groups["all"][key]) for key in COLUMNS)
                rows.append([condition, f"all, without {part}", groups["all"]["answers"], *cells])
        overall = metrics["overall"]
        yield "Per cent of answers within each angle. Every corrupted cloud is also randomly rotated."
        yield table_text(rows)
        yield "Precision is the share of sure answers that are within 45°."
        yield f"{overall['sure_with_false_equivalent']:.1%} are sure and list a wrong equivalent."
        yield f"Confidence differs from accuracy by {overall['calibration_error']:.1%} on average."
        if absent := metrics.get("absent_parts"):
            yield f"Of {absent['answers']} answers about an absent part, {absent['sure']:.1%} are sure."
