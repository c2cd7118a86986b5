"""Choosing a long task's objects by their shapes, and standing them on the table."""

from collections.abc import Callable, Mapping
from functools import lru_cache

import numpy as np

from sofar_agent.evals.draws import new_seed, shuffled
from sofar_agent.evals.tabletop.layout import apart
from sofar_agent.evals.tabletop.pool import Folders, Item, generated, object_pool, surface_points
from sofar_agent.evals.tabletop.task import Placed, listed
from sofar_agent.spatial.poses import UP, Array
from sofar_agent.spatial.shapes import convex_hull

AREA_M = ((0.3, -0.38), (0.72, 0.38))
GAP_M = 0.045
SMALL_M = 0.125
FLAT_SHARE, LEVEL_M, CELL_M = 0.75, 0.005, 0.005
BLOCK_FILL = 0.72
FRUIT = ("apple", "lemon", "orange", "strawberry", "pear", "peach", "plum")
MORE_KINDS = (
    *("cube", "lemon", "strawberry", "sponge", "toy_brick"),
    *("wooden_block", "tin", "drink_can", "book", "flat_box"),
)
"""Small things that generated scenes would otherwise lack."""

Rule = Callable[[Item], bool]


class NoLayoutError(Exception):
    """This draw has no objects that suit, or no room for them."""


class TaskObjects:
    """The objects of one task, taken from the pool one by one. Each is known by its index."""

    def __init__(self, folder: Folders, rng: np.random.Generator) -> None:
        seed = new_seed(rng)
        more = [generated(kind, seed) for kind in MORE_KINDS if folder is None]
        self._pool = shuffled([*object_pool(folder, seed), *more], rng)
        self._seed, self.rng = seed, rng
        self.items: list[Item] = []

    def box(self) -> int:
        """Add an open box. It is generated, because scans of them are rare."""
        self.items.append(Item("box", "cardboard_box", seed=self._seed))
        return len(self.items) - 1

    def take(self, rule: Rule, count: int = 1, *, alike: bool = False) -> list[int]:
        """Add objects that meet a rule. Unless `alike`, each is of a new kind, so its name is clear."""
        kinds = {item.kind for item in self.items}
        for _ in range(count):
            item = next((i for i in self._pool if i.kind not in kinds and rule(i)), None)
            if item is None:
                raise NoLayoutError
            self._pool.remove(item)
            self.items.append(item)
            kinds |= set() if alike else {item.kind}
        return list(range(len(self.items) - count, len(self.items)))

    def the(self, *indices: int) -> str:
        return listed([self.items[index].name for index in indices])

    def stand(
        self, at: Mapping[int, Array] | None = None, free: Mapping[int, Array] | None = None
    ) -> list[Placed]:
        """Lay all out at random, largest first. `at` fixes places, and `free` keeps others empty."""
        at = at or {}
        placed = {n: self.put(n, xy) for n, xy in at.items()}
        reserved = [self.put(n, xy) for n, xy in (free or {}).items()]
        for index in sorted(set(range(len(self.items))) - set(at), key=lambda n: -self.items[n].shape.radius):
            tries = (self.put(index, self.rng.uniform(*AREA_M)) for _ in range(200))
            taken = [*placed.values(), *reserved]
            found = next(
                (p for p in tries if apart((p,), 0) and all(apart((p, o), GAP_M) for o in taken)), None
            )
            if found is None:
                raise NoLayoutError
            placed[index] = found
        return [placed[index] for index in range(len(self.items))]

    def put(self, index: int, xy: Array) -> Placed:
        item = self.items[index]
        return Placed.resting(item, item.usual_side(), self.rng.uniform(0, 2 * np.pi), np.array(xy))


def is_small(item: Item) -> bool:
    """The gripper can take it, and several fit in a box."""
    return bool(item.shape.size[0] < SMALL_M and item.fits_gripper(item.usual_side()))


def is_steady(item: Item) -> bool:
    return is_small(item) and item.stands_on(item.usual_side())


def is_fruit(item: Item) -> bool:
    return item.kind in FRUIT and is_small(item)


@lru_cache(maxsize=256)
def is_flat(item: Item) -> bool:
    """A block that stands as stored, no higher than it is long, with a closed and level top."""
    points, shape = surface_points(item.model), item.shape
    top = points[points[:, 2] > np.quantile(points[:, 2], 0.97) - LEVEL_M, :2]
    covers = len(np.unique(top // CELL_M, axis=0)) * CELL_M**2 > FLAT_SHARE * item.shape.footprint_m2
    is_block = convex_hull(shape.vertices).volume > BLOCK_FILL * shape.size.prod() and shape.size[1] > 0.045
    is_low = shape.top - shape.bottom < 1.05 * np.ptp(points[:, :2], axis=0).max()
    return bool(item.stands_on(-UP) and covers and is_block and is_low)
