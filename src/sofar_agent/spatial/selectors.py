"""Words such as "leftmost" or "second from the top", which choose among objects of one kind by geometry."""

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
