"""Naming object proposals with SigLIP, on this machine.

No one threshold on a name's fit tells whether the thing is there. So a name competes with a household
vocabulary: its evidence is its log odds against all those names together, about 0 if it is as good as any.
"""

import hashlib
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Protocol

import numpy as np
from PIL import Image
from scipy.special import expit, logsumexp

from sofar_agent.perception.naming.detection import Proposal
from sofar_agent.perception.naming.vocabulary import (
    COLOURS,
    NAMES,
    OTHER_SPELLINGS,
    PACKAGES,
    VAGUE,
    head,
    members,
    packages_of,
)
from sofar_agent.perception.orientation.lettering import Legibility
from sofar_agent.spatial.poses import Array

DEFAULT_NAMING_MODEL = "google/siglip2-base-patch16-224"
STORED_VECTORS = Path(__file__).with_name("vocabulary_v1.npz")
"""The default model's vectors for `COMMON`, which take a minute to compute."""
COMMON = (*NAMES, *(f"{colour} object" for colour in COLOURS))

EVEN_EVIDENCE, EVIDENCE_SCALE = -2.5, 0.8
"""Right names lose up to 2 to their synonyms in the vocabulary, and few wrong ones lose less than 3."""
SHARE_WEIGHT = 1.5
"""A wide word gathers a little from each name that it takes in, so it must gather more."""
QUALIFIED = 1.0
"""Any can fits "soup can" fairly well, so such a name must do better, unless there is no print to go by."""
SAME_KIND_ONLY = 3.3
"""What a can loses as a "tuna can" for showing no tuna: enough that the robot asks."""
BY_LABEL = 2.5
"""What "mustard" loses as a "bottle of mustard". Any word fits a package a little."""
FEWER_RIVALS = 1.0
"""What a name gives back for being spared its closest rival."""
NEAR_COLOUR, COLOUR_WEIGHT = 1.0, 1.5
KEPT_VECTORS = 4096


class Encoder(Protocol):
    def pictures(self, pictures: Sequence[Array]) -> Array: ...

    def texts(self, texts: Sequence[str]) -> Array: ...


class SiglipDetector:
    def __init__(
        self, source: str = DEFAULT_NAMING_MODEL, device: str = "auto", legibility: Legibility | None = None
    ) -> None:
        self._source, self._device, self.legibility = source, device, legibility
        self._seen: dict[bytes, Array] = {}
        self._said: dict[str, Array] = {}

    def score(self, phrases: Sequence[str], proposals: Sequence[Proposal], marked: Image.Image) -> Array:
        if not phrases or not proposals:
            return np.zeros((len(phrases), len(proposals)))
        views = self._views([picture for proposal in proposals for picture in proposal.pictures])
        cuts = np.cumsum([len(proposal.pictures) for proposal in proposals])[:-1]
        evidence = np.array([self._evidence(phrase.lower().split(), views) for phrase in phrases])
        # One view may hide the telling part, such as a mug's handle, and one may mislead.
        pooled = [(own.max(axis=1) + own.mean(axis=1)) / 2 for own in np.split(evidence, cuts, axis=1)]
        return expit((np.array(pooled, float).T - EVEN_EVIDENCE) / EVIDENCE_SCALE).clip(max=1 - 1e-9)

    def _evidence(self, words: list[str], views: Array) -> Array:
        name, first = " ".join(words), OTHER_SPELLINGS.get(words[0], words[0])
        fits, colour_fits = np.split(views @ self._common.T, [len(NAMES)], axis=1)
        total, kind = logsumexp(fits, axis=1), members(head(name))
        if kind and len(words) > 1 and not members(name) and (first in COLOURS or first in VAGUE):
            # Asked in one breath, anything red is a "red can". So the colour is judged apart.
            lag = colour_fits[:, COLOURS.index(first)] - colour_fits.max(axis=1) if first in COLOURS else 0.0
            return self._evidence(words[1:], views) + COLOUR_WEIGHT * np.minimum(lag + NEAR_COLOUR, 0)

        def against_all(text: str) -> Array:
            return views @ self._vector(text) - total

        def share(names: set[str]) -> Array:
            return logsumexp(fits[:, [one in names for one in NAMES]], axis=1) - total

        is_plain = colour_fits.argmax(axis=1) == COLOURS.index("grey")
        ways = [against_all(name) - QUALIFIED * (bool(kind) and len(words) > 1) * ~is_plain]
        if members(name):
            ways.append(SHARE_WEIGHT * share(members(name)))
        elif kind:
            ways.append(share(kind) - SAME_KIND_ONLY)
        if packages := packages_of(name):
            # "Milk" would lose to "milk carton", which is no other thing.
            others = logsumexp(fits[:, [one not in packages for one in NAMES]], axis=1)
            ways.append(views @ self._vector(name) - others - FEWER_RIVALS)
        likeliest = [NAMES[index] for index in fits.argmax(axis=1)]
        if first != "toy" and any(toys := [one.startswith("toy ") for one in likeliest]) and not kind:
            ways.append(np.where(toys, against_all(f"toy {name}"), -np.inf))
        for package in () if kind else {head(one) for one in likeliest} & set(PACKAGES):
            labelled = against_all(f"{package} of {name}") - BY_LABEL
            ways.append(np.where([head(one) == package for one in likeliest], labelled, -np.inf))
        return np.max(ways, axis=0)

    @cached_property
    def _model(self) -> Encoder:
        from sofar_agent.perception.models.siglip import Siglip

        return Siglip(self._source, self._device)

    @cached_property
    def _common(self) -> Array:
        with np.load(STORED_VECTORS) as stored:
            known = dict(zip(stored["names"].tolist(), stored["vectors"].astype(np.float32), strict=True))
        probe, fresh = known[COMMON[0]], self._vector(COMMON[0])
        if fresh.shape != probe.shape or fresh @ probe < 0.999:
            known = {}
        if missing := [name for name in COMMON if name not in known]:
            known |= zip(missing, self._model.texts([caption(name) for name in missing]), strict=True)
        self._said |= known
        return np.array([known[name] for name in COMMON])

    def _vector(self, name: str) -> Array:
        if name not in self._said:
            self._said = dict(list(self._said.items())[-KEPT_VECTORS:])
            self._said[name] = self._model.texts([caption(name)])[0]
        return self._said[name]

    def _views(self, pictures: Sequence[Array]) -> Array:
        keys = [hashlib.sha256(picture.tobytes()).digest() for picture in pictures]
        if new := {key: one for key, one in zip(keys, pictures, strict=True) if key not in self._seen}:
            self._seen |= zip(new, self._model.pictures(list(new.values())), strict=True)
        views = np.array([self._seen[key] for key in keys])
        self._seen = dict(list(self._seen.items())[-KEPT_VECTORS:])
        return views


def caption(name: str) -> str:
    return f"a photo of {'an' if name[0] in 'aeiou' else 'a'} {name}."


def store_vectors() -> None:
    """Run this after changing the vocabulary, or each start computes the new names' vectors."""
    from sofar_agent.perception.models.siglip import Siglip

    vectors = Siglip(DEFAULT_NAMING_MODEL).texts([caption(name) for name in COMMON])
    np.savez_compressed(STORED_VECTORS, names=COMMON, vectors=vectors.astype(np.float16))
