"""A model's filtering and labels, against what the generators know."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from sofar_agent.evals.datasets.labelled import error_rad
from sofar_agent.evals.datasets.vocabulary import load_vocabulary
from sofar_agent.evals.metrics import rate
from sofar_agent.evals.records import Record
from sofar_agent.perception.orientation.scorer.wording import bare_phrase
from sofar_agent.spatial.poses import Array
from sofar_agent.training.labelling.export import Outcome
from sofar_agent.training.labelling.sheet import VIEWS
from sofar_agent.training.labelling.specimens import Specimen

RIGHT_WITHIN_RAD = np.radians(45.01)
"""Only six directions can be chosen, so the nearest to a slanted part counts."""


def score(specimen: Specimen, outcome: Outcome) -> Record:
    """A phrase that the generator does not know in any wording is listed, and is neither right nor wrong."""
    known = _in_any_wording(specimen.directions)
    labels: dict[str, list[str]] = {"right": [], "wrong": [], "unjudged": []}
    for phrase, views in {} if specimen.flaw else outcome.views.items():
        truth = known.get(bare_phrase(phrase, outcome.name, known, {specimen.kind}))
        if truth is None:
            labels["unjudged"].append(phrase)
        else:
            worst_rad = max(error_rad(np.array(VIEWS[view]), truth) for view in views)
            labels["right" if worst_rad <= RIGHT_WITHIN_RAD else "wrong"].append(phrase)
    filtered_rightly = outcome.status == ("filtered" if specimen.flaw else "kept")
    labelled_rightly = bool(specimen.flaw or labels["right"]) and not labels["wrong"]
    return {
        "id": specimen.file,
        "kind": specimen.kind,
        "flaw": specimen.flaw,
        "status": outcome.status,
        "failed": list(outcome.failed),
        "reason": outcome.reason,
        "filtered_rightly": filtered_rightly,
        "success": filtered_rightly and labelled_rightly,
        **labels,
    }


def _in_any_wording(directions: Mapping[str, Array]) -> dict[str, Array]:
    words = load_vocabulary()
    labels = {**words.implied(directions), **directions}
    reworded: dict[str, list[Array]] = {}
    for phrase, ways in labels.items():
        for text in (*words.paraphrases.get(phrase, ()), *words.held_back.get(phrase, ())):
            reworded.setdefault(text, []).append(ways)
    return {text: np.vstack(ways) for text, ways in reworded.items()} | labels


def summarise(records: Sequence[Record]) -> dict[str, Any]:
    right, wrong, unjudged = (sum(len(r[key]) for r in records) for key in ("right", "wrong", "unjudged"))
    flawed = [record for record in records if record["flaw"]]
    return {
        **rate(sum(record["success"] for record in records), len(records)),
        "filtering": rate(sum(record["filtered_rightly"] for record in records), len(records)),
        "criterion_named": rate(sum(record["flaw"] in record["failed"] for record in flawed), len(flawed)),
        "labels": rate(right, right + wrong) if right + wrong else None,
        "unjudged_labels": unjudged,
    }
