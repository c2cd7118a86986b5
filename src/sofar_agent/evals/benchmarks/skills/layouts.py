"""Tables for tasks about an object that the gripper cannot simply take."""

from collections.abc import Iterator, Sequence

from sofar_agent.evals.benchmarks.skills.kind import Drawing
from sofar_agent.evals.draws import new_seed
from sofar_agent.evals.tabletop.layout import apart
from sofar_agent.evals.tabletop.pool import Item, generated, object_pool, one_of_each_kind
from sofar_agent.evals.tabletop.task import Placed
from sofar_agent.spatial.poses import Array

AREA_M = ((0.38, -0.25), (0.62, 0.25))
OTHERS_AREA_M = ((0.35, -0.32), (0.7, 0.32))
START_GAP_M = 0.06
OTHERS = 2
MAX_DRAWS = 300


def candidates(drawing: Drawing, kinds: Sequence[str]) -> list[Item]:
    """The objects of the drawing's folders, or without any, a generated one of each kind."""
    seed = new_seed(drawing.rng)
    return object_pool(drawing.objects, seed) if drawing.objects else [generated(k, seed) for k in kinds]


def tables(drawing: Drawing, item: Item, down: Array) -> Iterator[tuple[Placed, ...]]:
    """Random layouts of an item with its mesh direction `down` on the table, and of two others."""
    rng = drawing.rng
    pool = [other for other in object_pool(drawing.objects, new_seed(rng)) if other.kind != item.kind]
    for _ in range(MAX_DRAWS):
        others = one_of_each_kind(pool, rng)[:OTHERS]
        objects = (
            Placed.at_random(item, down, AREA_M, rng),
            *(Placed.at_random(other, other.usual_side(), OTHERS_AREA_M, rng) for other in others),
        )
        if apart(objects, START_GAP_M):
            yield objects
