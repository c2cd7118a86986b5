"""Words such as "leftmost" or "second from the top", which choose among objects of one kind by geometry."""

import re
from collections.abc import Sequence

import numpy as np

from sofar_agent.spatial.scene_graph import SceneGraph

SIDE_SELECTORS = {
    "leftmost": "left",
    "rightmost": "right",
    "nearest": "front",
    "farthest": "back",
    "top": "up",
    "bottom": "down",
}
SIZE_SELECTORS = {"tallest": 1, "shortest": -1, "largest": 1, "smallest": -1, "longest": 1}
MIDDLE = "middle"
ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth")
TIE_M = 0.006

_WORDINGS = {
    "leftmost": "(far )?left( ?most| hand)?",
    "rightmost": "(far )?right( ?most| hand)?",
    "nearest": "nearest|nearer|closest|closer|near|front( ?most)?",
    "farthest": "f[au]rthest|f[au]rther|far|(back|rear)( ?most)?",
    "top": "(top|upper)( ?most)?|highest|higher",
    "bottom": "bottom( ?most)?|lowest|lower",
    "tallest": "tallest|taller",
    "shortest": "shortest|shorter",
    "largest": "largest|larger|biggest|bigger",
    "smallest": "smallest|smaller|tiniest",
    "longest": "longest|longer",
    MIDDLE: "middle|cent(re|er|ral)",
}
_ANY = "|".join(_WORDINGS.values())
_RANK = rf"(?P<rank>{'|'.join(ORDINALS)}|[1-9](st|nd|rd|th))"
_THAT_IS = "( (that|which) is)?"
_TO_ME = "( away)?( to| from)?( me| us| the camera)?"
_FORMS = [
    re.compile(pattern)
    for pattern in (
        rf"{_RANK}( (?P<noun>.+?))? (from|on) (the )?(?P<side>{_ANY})",
        rf"(?P<noun>.+?){_THAT_IS} {_RANK} from (the )?(?P<side>{_ANY})",
        rf"({_RANK} )?(?P<side>{_ANY})( of the| of)? (?P<noun>(?!of ).+)",
        rf"(?P<noun>.+?){_THAT_IS}( f[au]rthest)? (on|at|in|to) (the |my )?(?P<side>{_ANY})( side)?",
        rf"(?P<noun>.+?){_THAT_IS} (?P<side>nearest|closest|f[au]rthest){_TO_ME}",
        rf"({_RANK} )?(?P<side>\w+most|\w+est)",
    )
]
_NAMES = re.compile(r"top hat|(front|back) door|back (scratcher|brush|pack)|cent(re|er) punch|right angle")
"""Names whose first word chooses nothing."""


def split_selector(phrase: str) -> tuple[str | None, str]:
    """'The red mug on the left' gives 'leftmost' and 'red mug'. A rank gives such as 'second leftmost'."""
    text = re.sub(r"^(the|a|an) ", "", " ".join(phrase.lower().split()))
    for form in _FORMS:
        found = form.fullmatch(re.sub(r"\b(left|right|top|bottom|front)-", r"\1 ", text))
        if found is None or _NAMES.match(text, found.start("side")):
            continue
        side = next((name for name, words in _WORDINGS.items() if re.fullmatch(words, found["side"])), None)
        rank, noun = found.groupdict().get("rank") or "first", found.groupdict().get("noun") or "one"
        rank = ORDINALS[int(rank[0]) - 1] if rank[0].isdecimal() else rank
        if side is not None:
            return side if rank == "first" else f"{rank} {side}", noun
    return None, text


def select(selector: str, keys: Sequence[int], graph: SceneGraph) -> list[int]:
    """The winner, or all that tie. There is none if the rank is past the last."""
    *rank, word = selector.split()
    centers = np.array([graph.bodies[key].shape.center for key in keys])
    if word == MIDDLE:
        along = centers @ np.linalg.svd(centers - centers.mean(axis=0))[2][0]
        values = -np.abs(along - np.median(along))
    elif word in SIDE_SELECTORS:
        values = centers @ graph.viewer.axis(SIDE_SELECTORS[word])
    else:
        values = SIZE_SELECTORS[word] * np.array([_size(word, key, graph) for key in keys])
    place = ORDINALS.index(rank[0]) if rank else 0
    if place >= len(keys):
        return []
    return sorted(np.array(keys)[np.abs(values - np.sort(values)[::-1][place]) < TIE_M].tolist())


def _size(word: str, key: int, graph: SceneGraph) -> float:
    shape = graph.bodies[key].shape
    if word in ("tallest", "shortest"):
        return shape.top - shape.bottom
    # One view of a flat thing shows no thickness.
    return float(shape.size[0] if word == "longest" else shape.size.clip(min=TIE_M).prod() ** (1 / 3))
