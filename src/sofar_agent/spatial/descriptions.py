"""Words such as "on the stove" or "between the mug and the can", which pick out an object by where it is."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from sofar_agent.spatial.scene_graph import SceneGraph
from sofar_agent.spatial.selectors import split_selector

RELATIONS = {
    "left": "((to|on) the )?left of",
    "right": "((to|on) the )?right of",
    "front": "in front of",
    "behind": "behind",
    "up": "above|over",
    "down": "below|under|underneath|beneath",
    "on": "on top of|on",
    "in": "inside|in",
    "near": "next to|beside|near|by",
    "nearest": "(nearest|closest)( to)?",
    "farthest": "f[au]rthest( away)? from",
    "between": "(in )?between",
}
SUPPORTED = ("on", "in")
NEAR_GAP_M = 0.2
TIE_M = 0.015

_THAT_IS = "(?: (?:that|which) is)?"
_RELATED = re.compile(
    rf"(?P<name>.+?){_THAT_IS} (?P<how>{'|'.join(RELATIONS.values())}) (?P<to>(the|a|an|object) .+)"
)
_CENTRAL = re.compile(rf"(?P<name>.+?){_THAT_IS} (in|at) the (middle|cent(re|er)) of the (table|desk)")
_ANYWHERE = re.compile(rf"{_THAT_IS} on the (table|desk)$")
_WHOLE = re.compile(r".+ of (?=(the|a|an|object) )")


@dataclass(frozen=True)
class Description:
    name: str
    """With any selector, as in "leftmost mug"."""
    relation: str | None = None
    references: tuple[str, ...] = ()

    @property
    def noun(self) -> str:
        return split_selector(self.name)[1]

    @property
    def nouns(self) -> list[str]:
        return [split_selector(name)[1] for name in (self.name, *self.references)]


def split_relation(text: str) -> tuple[str, str, str] | None:
    """A name, a key of `RELATIONS` and the rest."""
    if (found := _RELATED.fullmatch(text)) is None:
        return None
    relation = next(key for key, words in RELATIONS.items() if re.fullmatch(words, found["how"]))
    return found["name"], relation, found["to"]


def read_description(phrase: str) -> Description:
    """A part stands for its whole as a reference: what is in a cabinet's drawer is in the cabinet."""
    text = " ".join(phrase.lower().split())
    if central := _CENTRAL.fullmatch(text):
        return Description(central["name"], "centre")
    text = _ANYWHERE.sub("", text)
    selector, noun = split_selector(text)
    if (related := split_relation(text)) is None or (selector and not split_relation(noun)):
        return Description(text)
    name, relation, rest = related
    references = rest.split(" and ", 1) if relation == "between" else [rest]
    return Description(name, relation, tuple(_WHOLE.sub("", reference) for reference in references))


def fitting(
    relation: str, keys: Sequence[int], references: Sequence[Sequence[int]], graph: SceneGraph
) -> list[int]:
    """Those of `keys` that fit best, or all that tie. `references` holds the candidates for each one."""
    misses = {
        key: min(
            (_miss_m(relation, key, others, graph) for others in product(*references) if key not in others),
            default=np.inf,
        )
        for key in keys
    }
    return sorted(key for key, miss in misses.items() if miss < min(misses.values()) + TIE_M)


def showing_shares(covers: Sequence[int], graph: SceneGraph) -> dict[int, float]:
    """For each object that bears one of `covers`, the share of its footprint that is left over."""
    return {
        base: 1 - graph.bodies[key].shape.footprint_m2 / body.shape.footprint_m2
        for key in covers
        for base, body in graph.others(key).items()
        if graph.is_on(key, base) or graph.is_inside(key, base)
    }


def _miss_m(relation: str, key: int, others: Sequence[int], graph: SceneGraph) -> float:
    """Infinite if it does not fit at all."""
    shape, shapes = graph.bodies[key].shape, [graph.bodies[other].shape for other in others]
    if relation == "centre":
        return float(np.linalg.norm((shape.center - graph.workspace.center)[:2]))
    offset = shape.center - shapes[0].center
    if relation == "between":
        span = (shapes[-1].center - shapes[0].center)[:2]
        miss = float(np.linalg.norm(offset[:2] - span / 2))
        return miss if miss < np.linalg.norm(span) / 2 else np.inf
    if relation in SUPPORTED:
        is_sunk = graph.is_inside(key, others[0]) or shape.center[2] < shapes[0].top
        is_held = graph.is_inside(key, others[0]) or graph.is_on(key, others[0])
        # People say either of an apple on a deep plate, so the other word only comes second.
        return float(is_sunk != (relation == "in")) if is_held else np.inf
    if relation == "near":
        gap = float(shape.gap(shapes[0]))
        is_beside = gap < NEAR_GAP_M and graph.support_of(key) != others[0]
        return float(np.hypot(max(gap, 0), shape.bottom - shapes[0].bottom)) if is_beside else np.inf
    if relation in ("nearest", "farthest"):
        return float(np.linalg.norm(offset)) * (1 if relation == "nearest" else -1)
    return 0.0 if offset @ graph.viewer.axis(relation) > 0 else np.inf
