"""Naming object proposals with SmolVLM, on this machine.

A name's evidence is its likelihood as the answer to "what is this?", less its likelihood for a blank picture,
plus the model's leaning to "yes" when asked whether the object is that.
"""

import hashlib
import sqlite3
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image
from scipy.special import expit

from sofar_agent.errors import InputError
from sofar_agent.perception.naming.detection import Proposal
from sofar_agent.spatial.poses import Array

if TYPE_CHECKING:
    from sofar_agent.perception.models.smolvlm import Reply, SmolVLM

PICTURE_PX = 512
BLANK_PX = 64
"""A blank this small gives the same prior as a full one, and costs nothing."""
EVEN_EVIDENCE = 2.0
"""About one wrong name in twenty scores this much."""
EVIDENCE_SCALE = 1.6


class SmolVLMDetector:
    def __init__(self, source: str, device: str = "auto", cache: str | None = None) -> None:
        """`cache` is a file that keeps readings between runs, for evaluations that repeat a scene."""
        self._source, self._device = source, device
        try:
            self._readings = sqlite3.connect(
                cache or ":memory:", 60, isolation_level=None, check_same_thread=False
            )
            self._readings.execute(
                "CREATE TABLE IF NOT EXISTS readings_v1 (picture, name, named, yes, PRIMARY KEY (picture, "
                "name))"
            )
        except sqlite3.Error as error:
            raise InputError(
                f"{cache} cannot be the naming cache ({error}). Check SOFAR_NAMING_CACHE."
            ) from error

    @cached_property
    def _model(self) -> "SmolVLM":
        from sofar_agent.perception.models.smolvlm import load_smolvlm

        return load_smolvlm(self._source, self._device)

    def score(self, phrases: Sequence[str], proposals: Sequence[Proposal], marked: Image.Image) -> Array:
        # The model may not know a "gelatin box" when it sees one, and yet know that it is a box.
        names = [*phrases, *(phrase.split()[-1] for phrase in phrases)]
        prior = self._read(np.full((BLANK_PX, BLANK_PX, 3), 128, np.uint8), names, BLANK_PX)[:, 0]
        columns = []
        for proposal in proposals:
            views = np.array(
                [self._read(picture, names, PICTURE_PX).sum(axis=1) - prior for picture in proposal.pictures]
            )
            # One view may hide the telling part, such as a mug's handle, so the best counts for most.
            whole, head = np.split((2 * views.max(axis=0) + views.mean(axis=0)) / 3, 2)
            columns.append(np.maximum(whole, (whole + head) / 2))
        return expit((np.array(columns).T - EVEN_EVIDENCE) / EVIDENCE_SCALE).clip(max=1 - 1e-9)

    def _read(self, picture: Array, names: Sequence[str], size_px: int) -> Array:
        """For each name: its log-likelihood, and the logit of yes over no."""
        key = hashlib.sha256(self._source.encode() + picture.tobytes()).digest()
        rows = self._readings.execute("SELECT name, named, yes FROM readings_v1 WHERE picture = ?", (key,))
        known = {name: reading for name, *reading in rows}
        if unread := [name for name in dict.fromkeys(names) if name not in known]:
            encoded = self._model.encode(picture, size_px)
            replies = [reply for name in unread for reply in _replies(name)]
            values = self._model.log_likelihoods(encoded, replies).reshape(-1, 3).tolist()
            for name, (named, yes, no) in zip(unread, values, strict=True):
                known[name] = [named, yes - no]
                self._readings.execute(
                    "REPLACE INTO readings_v1 VALUES (?, ?, ?, ?)", (key, name, *known[name])
                )
        return np.array([known[name] for name in names])


def _replies(name: str) -> list["Reply"]:
    named = f" {'an' if name[0] in 'aeiou' else 'a'} {name}"
    question = f"Answer yes or no. Is this{named}?"
    return [
        ("What is this object? Answer with its name.", " This is", named),
        (question, "", " Yes"),
        (question, "", " No"),
    ]
