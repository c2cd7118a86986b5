"""Words such as "leftmost", which choose among objects of one kind by geometry."""

from collections.abc import Sequence

from sofar_agent.spatial.scene_graph import SceneGraph

SIDE_SELECTORS = {"leftmost": "left", "rightmost": "right", "nearest": "front", "farthest": "back"}
SIZE_SELECTORS = {"tallest": 1, "shortest": -1, "largest": 1, "smallest": -1}
TIE_M = 0.006


def split_selector(phrase: str) -> tuple[str | None, str]:
    """'The leftmost red mug' gives 'leftmost' and 'red mug'."""
    words = phrase.lower().split()
    if len(words) > 1 and words[0] in ("the", "a", "an"):
        words = words[1:]
    if len(words) > 1 and words[0] in (*SIDE_SELECTORS, *SIZE_SELECTORS):
        return words[0], " ".join(words[1:])
    return None, " ".join(words)


def select(selector: str, keys: Sequence[int], graph: SceneGraph) -> list[int]:
    """The winner, or all that tie."""

    def measure(key: int) -> float:
        shape = graph.bodies[key].shape
        if selector in SIDE_SELECTORS:
            return float(shape.center @ graph.viewer.axis(SIDE_SELECTORS[selector]))
        size = (
            shape.top - shape.bottom if selector in ("tallest", "shortest") else shape.size.prod() ** (1 / 3)
        )
        return SIZE_SELECTORS[selector] * float(size)

    best = max(map(measure, keys))
    return sorted(key for key in keys if measure(key) > best - TIE_M)
