"""Fitting the probes. Each is a ridge regression, so there is nothing to iterate."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
import scipy.linalg

from sofar_agent.evals.datasets.vocabulary import load_vocabulary
from sofar_agent.perception.orientation.pictures.probes import Probes
from sofar_agent.perception.orientation.pictures.reading import CUES
from sofar_agent.perception.orientation.scorer.wording import plain
from sofar_agent.perception.orientation.text import TextEmbedder
from sofar_agent.spatial.poses import Array, unit
from sofar_agent.training.pictures.dataset import Pictured

PLACE_RIDGE, FACING_RIDGE, TURN_RIDGE, WHITENING_RIDGE = 0.3, 1.0, 2.0, 0.3
"""Each against features of unit variance."""
MIN_UPRIGHT_VIEWS = 30
AGREEING_LENGTH = 0.7
"""A family has a label if the mean of its objects' directions for it is at least this long."""
TELLING_AXES = 128
PRINT_WORDINGS = {
    "label": (
        "labels",
        "label side",
        "front label",
        "printed side",
        "print",
        "brand",
        "brand name",
        "writing",
    ),
    "front": ("front end", "front side", "front face"),
    "pull tab": ("tab", "ring pull"),
    "zipper": ("zip",),
}
"""For what the scorer's vocabulary leaves out, as shape cannot tell it."""


def fit_probes(
    at_any_roll: Iterable[Pictured], upright: Iterable[Pictured], turns: Array, text: TextEmbedder
) -> Probes:
    """The probes, with a weight of one for each cue. `turns` is as `TurnWriter` writes it."""
    any_roll, standing = _by_family(at_any_roll), _by_family(upright)
    families = sorted(any_roll)
    objects = [any_roll[family] + standing[family] for family in families]
    views = [np.concatenate([one.features for one in own]).mean(axis=1, dtype=np.float32) for own in objects]
    labels = [_labels(own) for own in objects]
    names, wordings = _names(families, objects), _wordings({phrase for own in labels for phrase in own})
    return Probes(
        families=families,
        labels=labels,
        names=names,
        wordings=wordings,
        cue_weights=[1.0] * len(CUES),
        across_weights=[1.0] * len(CUES),
        texts=text.embed([*names, *wordings]),
        means=np.array([own.mean(axis=0) for own in views]),
        telling=_telling_axes(views),
        places=np.array([_place_probe(own) for own in objects]),
        facings=np.array([_facing_probe(standing[family], views[0].shape[1]) for family in families]),
        upright=_upright_probes(turns),
    )


def ridge(features: Array, targets: Array, strength: float) -> Array:
    """(width + 1, outputs): the weights, and then the bias."""
    features = features.reshape(-1, features.shape[-1]).astype(np.float32)
    mean, targets = features.mean(axis=0), targets.reshape(len(features), -1).astype(np.float32)
    features -= mean
    spread = features.T @ features / len(features) + strength * np.eye(len(mean), dtype=np.float32)
    weights = scipy.linalg.solve(spread, features.T @ targets / len(features), assume_a="pos")
    return np.vstack([weights, targets.mean(axis=0) - mean @ weights])


def _by_family(objects: Iterable[Pictured]) -> dict[str, list[Pictured]]:
    grouped = defaultdict(list)
    for one in objects:
        grouped[one.family].append(one)
    return grouped


def _place_probe(objects: Sequence[Pictured]) -> Array:
    features, places = (
        np.concatenate([o.features for o in objects]),
        np.concatenate([o.places for o in objects]),
    )
    return ridge(features, places, PLACE_RIDGE)[:-1]


def _facing_probe(objects: Sequence[Pictured], width: int) -> Array:
    """Fitted to patches, not to their mean, as that is many more examples. Zero if there are too few."""
    if sum(len(one.axes) for one in objects) < MIN_UPRIGHT_VIEWS:
        return np.zeros((width + 1, 3, 3))
    features, axes = np.concatenate([o.features for o in objects]), np.concatenate([o.axes for o in objects])
    return ridge(features, np.repeat(axes, features.shape[1], axis=0), FACING_RIDGE).reshape(-1, 3, 3)


def _upright_probes(turns: Array) -> Array:
    """From how each view differs from its own quarter turns, which leaves out what it is a view of."""
    scale = (turns - turns.mean(axis=1, keepdims=True)).std()
    up, left, down, right = np.moveaxis(turns / scale, 1, 0)
    probes = []
    for telling in ((up - down) / 2, (up + down - left - right) / 4):
        # Each is also given reversed, so that there is no bias. A view on its side must score nothing.
        features = np.vstack([telling, -telling, (left - right) / 2, (right - left) / 2])
        probes.append(ridge(features, np.repeat([1, -1, 0, 0], len(turns)), TURN_RIDGE)[:-1, 0] / scale)
    return np.array(probes)


def _telling_axes(views: Sequence[Array]) -> Array:
    """Linear discriminant analysis of the mean features of each family's views."""
    within = np.cov(np.vstack([own - own.mean(axis=0) for own in views]).T)
    within += WHITENING_RIDGE * np.trace(within) / len(within) * np.eye(len(within))
    between = np.cov(np.array([own.mean(axis=0) for own in views]).T)
    return scipy.linalg.eigh(between, within)[1][:, -TELLING_AXES:]


def _labels(objects: Sequence[Pictured]) -> dict[str, list[float]]:
    """The directions on which a family's objects agree. Of several equally right ones, pictures tell none."""
    found = defaultdict(list)
    for one in objects:
        for phrase, vectors in (load_vocabulary().implied(one.directions) | one.directions).items():
            if len(vectors) == 1:
                found[plain(phrase)].append(vectors[0])
    if "label" in found:
        found.setdefault("logo", found["label"])
    means = {phrase: np.mean(vectors, axis=0) for phrase, vectors in found.items()}
    return {
        p: unit(mean).round(3).tolist() for p, mean in means.items() if np.linalg.norm(mean) > AGREEING_LENGTH
    }


def _names(families: Sequence[str], objects: Sequence[Sequence[Pictured]]) -> dict[str, list[int]]:
    names = defaultdict(list)
    for index, (family, own) in enumerate(zip(families, objects, strict=True)):
        given = {plain(family), *(plain(one.name) for one in own)}
        for name in sorted(given.union(*(load_vocabulary().names.get(name, ()) for name in given))):
            names[name].append(index)
    return dict(names)


def _wordings(labels: set[str]) -> dict[str, str]:
    """Each label stands for itself, even where it is also another's paraphrase."""
    wordings = {}
    for label in sorted(labels):
        for text in (*load_vocabulary().paraphrases.get(label, ()), *PRINT_WORDINGS.get(label, ())):
            wordings[text] = label
    return wordings | {label: label for label in sorted(labels)}
