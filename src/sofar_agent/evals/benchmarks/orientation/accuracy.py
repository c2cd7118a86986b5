"""How near an orientation model's answers are, and how honest its confidence is."""

from collections.abc import Collection, Container, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from sofar_agent.evals.datasets.corruptions import CONDITIONS, corrupt
from sofar_agent.evals.datasets.labelled import Labelled, error_rad
from sofar_agent.evals.datasets.vocabulary import load_vocabulary
from sofar_agent.perception.orientation.pictures.clouds import WithPictures
from sofar_agent.perception.orientation.pictures.reading import CUES
from sofar_agent.perception.orientation.protocol import OrientationModel
from sofar_agent.perception.orientation.scorer.model import ScorerModel
from sofar_agent.perception.orientation.scorer.wording import known_name

THRESHOLDS_DEG = (45, 30, 15, 5)
RIGHT_WITHIN_DEG = 45
CONFIDENCE_BINS = 10
WORDING_CONDITION = "rotate"
"""Paraphrases and absent parts are asked of the whole object, so that only the wording is on trial."""
DISTINCT_PARTS = ("handle", "spout", "blade", "bristles", "wheels", "screen", "cap", "studs")


@dataclass(frozen=True)
class Answer:
    family: str
    trained: bool | None
    """Whether the model was trained on this family, if its checkpoint says."""
    condition: str
    phrase: str
    paraphrase_of: str | None
    error_deg: float | None
    """None for a part that the object lacks."""
    confidence: float
    sure: bool
    false_equivalent: bool = False
    """Whether an answer that was offered as equally right is wrong."""


def ask_about(
    model: OrientationModel,
    item: Labelled,
    conditions: Collection[str],
    rng: np.random.Generator,
    *,
    named: bool = True,
    wording: bool = False,
) -> Iterator[Answer]:
    """Every label of one object, once under each condition. `wording` adds paraphrases and absent parts."""
    by_shape = shape_model_of(model)
    trained = _was_trained_on(by_shape, item)
    for condition in conditions:
        questions: list[tuple[str, str | None]] = [(phrase, phrase) for phrase in item.directions]
        if wording and condition == WORDING_CONDITION:
            known = by_shape.checkpoint.phrases if isinstance(by_shape, ScorerModel) else ()
            questions += _wording_questions(item, known)
        cloud, rotation = corrupt(item.cloud, CONDITIONS[condition], rng)
        phrases = [phrase for phrase, _ in questions]
        found = model.predict(cloud[:, :3], phrases, colors=cloud[:, 3:], name=item.name if named else None)
        for (phrase, label), direction in zip(questions, found, strict=True):
            errors = [
                round(float(np.degrees(error_rad(vector @ rotation, item.directions[label]))), 2)
                for vector in direction.options
                if label
            ]
            yield Answer(
                item.family,
                trained,
                condition,
                phrase,
                None if label == phrase else label,
                errors[0] if errors else None,
                round(direction.confidence, 4),
                direction.sure,
                any(error > RIGHT_WITHIN_DEG for error in errors[1:]),
            )


def shape_model_of(model: OrientationModel) -> OrientationModel:
    return model.shape_model if isinstance(model, WithPictures) else model


def ablations(model: OrientationModel) -> dict[str, OrientationModel]:
    """The model without its pictures, and without each of their cues in turn."""
    if not isinstance(model, WithPictures):
        return {}
    lacking = {cue: partial(model.load_pictures().without, cue) for cue in CUES}
    return {"pictures": model.shape_model} | {
        f"the {cue} cue": replace(model, load_pictures=load) for cue, load in lacking.items()
    }


def _wording_questions(item: Labelled, known: Container[str]) -> list[tuple[str, str | None]]:
    words = load_vocabulary()
    has = words.not_lacking([*item.directions, *words.implied(item.directions)])
    return [
        *(
            (text, label)
            for label in item.directions
            for text in words.held_back.get(label, ())
            if text not in known
        ),
        *((part, None) for part in DISTINCT_PARTS if part not in has),
    ]


def _was_trained_on(model: OrientationModel, item: Labelled) -> bool | None:
    """A mesh has only a name, so it counts as trained when the model knows that noun."""
    if not isinstance(model, ScorerModel):
        return None
    if item.generated or item.name is None:
        return item.family in model.checkpoint.families
    return known_name(item.name, model.checkpoint.names) in model.checkpoint.names


def summarise(answers: Sequence[Answer]) -> dict[str, float | None]:
    """Shares from 0 to 1 over answers that have a label. `within` counts the best guess, sure or not."""
    errors = np.array([answer.error_deg for answer in answers], float)
    sure = np.array([answer.sure for answer in answers], bool)
    right = errors <= RIGHT_WITHIN_DEG
    confidences = np.array([answer.confidence for answer in answers])
    bins = np.minimum((confidences * CONFIDENCE_BINS).astype(int), CONFIDENCE_BINS - 1)
    return {
        "answers": len(answers),
        **{f"within_{degrees}": _share(errors <= degrees) for degrees in THRESHOLDS_DEG},
        **{f"sure_and_within_{degrees}": _share(sure & (errors <= degrees)) for degrees in THRESHOLDS_DEG},
        "sure": _share(sure),
        "right_when_sure": _share(right[sure]),
        "sure_and_wrong": _share(sure & ~right),
        "sure_with_false_equivalent": _share(sure & [answer.false_equivalent for answer in answers]),
        "calibration_error": float(
            np.abs(np.bincount(bins, confidences - right)).sum() / max(len(answers), 1)
        ),
    }


def metrics(answers: Sequence[Answer]) -> dict:
    """`conditions` holds a summary for each condition and group of families."""
    labelled = [answer for answer in answers if answer.error_deg is not None and not answer.paraphrase_of]
    groups = {"all": (True, False, None), "trained": (True,), "unseen": (False,)}
    conditions: dict[str, dict] = {}
    for condition in CONDITIONS:
        for group, kinds in groups.items():
            if chosen := [a for a in labelled if a.condition == condition and a.trained in kinds]:
                conditions.setdefault(condition, {})[group] = summarise(chosen)
    overall = summarise(labelled)
    result = {"success": overall["sure_and_within_45"], "overall": overall, "conditions": conditions}
    if absent := [answer.sure for answer in answers if answer.error_deg is None]:
        result["absent_parts"] = {"answers": len(absent), "sure": _share(np.array(absent))}
    if paraphrased := [answer for answer in answers if answer.paraphrase_of]:
        result["paraphrases"] = _paraphrase_summary(paraphrased, labelled)
    return result


def _paraphrase_summary(paraphrased: Sequence[Answer], labelled: Sequence[Answer]) -> dict:
    """Each paraphrase is set against its own label's answers for the same family."""
    originals: dict[tuple[str, str | None], list[Answer]] = {}
    for answer in labelled:
        if answer.condition == WORDING_CONDITION:
            originals.setdefault((answer.family, answer.phrase), []).append(answer)
    paired = [original for a in paraphrased for original in originals[a.family, a.paraphrase_of]]
    return {"original": summarise(paired) | {"answers": len(paraphrased)}, "reworded": summarise(paraphrased)}


def _share(flags: np.ndarray) -> float | None:
    return float(flags.mean()) if len(flags) else None
