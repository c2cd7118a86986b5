"""What became of each mesh, and the lists of the OrienText300K layout."""

import json
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

import numpy as np

from sofar_agent.evals.datasets.orientext import CLOUDS, make_row
from sofar_agent.files import drafted
from sofar_agent.outputs import refuse_to_replace
from sofar_agent.training.labelling.journal import FORMAT_VERSION, JOURNAL, SHEETS, Journal, is_journal
from sofar_agent.training.labelling.meshes import MeshFile
from sofar_agent.training.labelling.sheet import VIEWS

ROWS, OUTCOMES, REVIEW = "rows.json", "meshes.json", "review.html"
SPLITS = ("train", "test")
TEST_SHARE = 0.05

Status = Literal["kept", "filtered", "duplicate", "broken", "unanswered", "waiting"]


@dataclass(frozen=True)
class Outcome:
    mesh: str
    status: Status
    id: str = ""
    reason: str = ""
    failed: Sequence[str] = ()
    """The criteria that it does not meet."""
    name: str | None = None
    views: dict[str, list[int]] = field(default_factory=dict)
    """A phrase to its equally right views."""
    model: str | None = None


def check_folder(folder: Path) -> None:
    """Raise InputError if labelling would replace a file that it did not write."""
    names = [JOURNAL, ROWS, OUTCOMES, REVIEW, CLOUDS, SHEETS, *(f"{split}.json" for split in SPLITS)]
    refuse_to_replace(folder, [] if is_journal(folder / JOURNAL) else names)


def outcomes_of(meshes: Sequence[MeshFile], journal: Journal) -> list[Outcome]:
    outcomes: list[Outcome] = []
    firsts: dict[str, str] = {}
    for mesh in meshes:
        seen = journal.seen.get(mesh.stamp)
        if seen is None:
            outcomes.append(Outcome(mesh.name, "waiting"))
        elif seen.id is None:
            outcomes.append(Outcome(mesh.name, "broken", reason=seen.fault or ""))
        elif (first := firsts.setdefault(seen.id, mesh.name)) != mesh.name:
            outcomes.append(Outcome(mesh.name, "duplicate", seen.id, f"The same as {first}."))
        else:
            outcomes.append(_judged(mesh.name, seen.id, journal))
    return outcomes


def _judged(mesh: str, object_id: str, journal: Journal) -> Outcome:
    progress = journal.objects[object_id]
    verdict, pairing, model = progress.verdict, progress.pairing, progress.model
    if reply := progress.unusable:
        said = f" The model said: {reply.text[:200]}" if reply.text else ""
        return Outcome(mesh, "unanswered", object_id, f"{reply.fault}{said}")
    if verdict and verdict.failed:
        return Outcome(mesh, "filtered", object_id, verdict.reason, verdict.failed, model=model)
    if pairing and not pairing.pairs:
        reason = "The model named no direction."
        return Outcome(mesh, "filtered", object_id, reason, ["has_directions"], pairing.name, model=model)
    if verdict and pairing and journal.cloud(object_id).is_file():
        return Outcome(mesh, "kept", object_id, verdict.reason, (), pairing.name, pairing.views, model)
    return Outcome(mesh, "waiting", object_id)


def count_left_out(outcomes: Sequence[Outcome], journal: Journal) -> int:
    """Objects that an earlier run labelled, and that no mesh is known to hold now."""
    labelled = {key for key, one in journal.objects.items() if one.pairing and not one.is_filtered}
    return len(labelled - {outcome.id for outcome in outcomes})


def lot(object_id: str) -> float:
    """From 0 to 1, by shape alone, so that repainted copies of a mesh draw the same."""
    return int(object_id.partition(".")[2].partition("-")[0], 16) / 16**16


def held_out(ids: Collection[str]) -> set[str]:
    """An object keeps its split as the set grows, except to leave neither split of a small set empty."""
    lots = sorted({lot(object_id) for object_id in ids})
    if len(lots) < 2:
        return set()
    highest = min(max(TEST_SHARE, lots[0]), lots[-2])
    return {object_id for object_id in ids if lot(object_id) <= highest}


def write_lists(outcomes: Sequence[Outcome], journal: Journal) -> dict[str, int]:
    """Returns how many objects each split has."""
    kept = [outcome for outcome in outcomes if outcome.status == "kept"]
    test = held_out([outcome.id for outcome in kept])
    splits = {split: [one for one in kept if (one.id in test) == (split == "test")] for split in SPLITS}
    for split, members in splits.items():
        _write_list(journal.folder / f"{split}.json", _rows(members, journal))
    _write_list(journal.folder / ROWS, _rows(kept, journal))
    heading = {"format_version": FORMAT_VERSION, "labels": "model-labelled"}
    _write_list(journal.folder / OUTCOMES, (asdict(outcome) | heading for outcome in outcomes))
    return {split: len(members) for split, members in splits.items()}


def _rows(outcomes: Sequence[Outcome], journal: Journal) -> Iterator[dict[str, Any]]:
    for outcome in outcomes:
        rng = np.random.default_rng(int(lot(outcome.id) * 2**53))
        source = {"name": outcome.name, "mesh": outcome.mesh, "labels": "model-labelled"}
        source["model"] = outcome.model
        for phrase, views in outcome.views.items():
            for view in views:
                yield make_row(journal.cloud(outcome.id).name, phrase, VIEWS[view], rng) | source


def _write_list(path: Path, items: Iterable[dict[str, Any]]) -> None:
    """An item a line, because millions of them would not fit in memory as one text."""
    with drafted(path) as draft, draft.open("w", encoding="utf-8") as file:
        file.write("[")
        file.writelines(f"{',' if index else ''}\n{json.dumps(item)}" for index, item in enumerate(items))
        file.write("\n]\n")
