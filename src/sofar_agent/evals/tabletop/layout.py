"""Laying objects out, and whether that makes a fair episode. No rule looks at a result."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from sofar_agent.errors import InputError
from sofar_agent.evals.tabletop.pool import Item
from sofar_agent.evals.tabletop.scoring import Snapshot, direction_faults, position_faults
from sofar_agent.evals.tabletop.task import Placed, TableTask, scene_of
from sofar_agent.sim import truth
from sofar_agent.sim.physics import World
from sofar_agent.sim.robots.panda import WORKSPACE, simulated_panda
from sofar_agent.spatial.poses import Array
from sofar_agent.spatial.scene_graph import Workspace
from sofar_agent.spatial.stances import heading

AREA_M = ((0.33, -0.32), (0.7, 0.32))
START_GAP_M = 0.04


def apart(objects: tuple[Placed, ...], gap_m: float, workspace: Workspace = WORKSPACE) -> bool:
    """Whether all are in the workspace, with this gap between any two."""
    shapes = [placed.shape for placed in objects]
    inside = all(workspace.contains(shape.vertices, 0.01).all() for shape in shapes)
    return inside and all(one.gap(two) >= gap_m for one, two in combinations(shapes, 2))


def free_spot(
    item: Item, down: Array, others: Sequence[Placed], gap_m: float, tries: int, rng: np.random.Generator
) -> list[Placed]:
    """Place an item at random, apart from the others. The list is empty if no try finds room."""
    for _ in range(tries):
        placed = Placed.at_random(item, down, AREA_M, rng)
        if apart((*others, placed), gap_m):
            return [placed]
    return []


def beside(item: Item, other: Placed, gap_m: float, rng: np.random.Generator) -> Placed:
    """Place an item on its usual side, at a gap from another in a random direction."""
    yaw_rad, bearing_rad = rng.uniform(0, 2 * np.pi, 2)
    placed = Placed.resting(item, item.usual_side(), yaw_rad, other.shape.center[:2])
    centers = other.shape.center[:2] + np.outer(np.arange(0, 0.5, 0.001), heading(bearing_rad))
    first = np.argmax(placed.shape.gap(other.shape, centers) >= gap_m)
    return Placed.resting(item, item.usual_side(), yaw_rad, centers[first])


def simulate(objects: tuple[Placed, ...]) -> World | None:
    """Put the objects under gravity. None if they make no scene."""
    try:
        return truth.world_of(simulated_panda(scene_of(objects), cameras=()))
    except InputError:
        return None


def settled(objects: tuple[Placed, ...], *, max_drift_m: float) -> Snapshot | None:
    """Return their truth under gravity, or None if they make no scene or one leaves its place."""
    if (world := simulate(objects)) is None:
        return None
    start = truth.watch(world, 0.25)
    drifts = [np.linalg.norm(start[str(n)].shape.center - p.shape.center) for n, p in enumerate(objects)]
    return start if max(drifts) < max_drift_m else None


def is_fair(task: TableTask) -> bool:
    """Whether it settles about where it was laid out, and some part of its goal does not hold yet."""
    start = settled(task.objects, max_drift_m=0.03)
    if start is None:
        return False
    unmet = position_faults(task.wanted, start, start) + direction_faults(task.wanted, start["0"], start["0"])
    return bool(unmet and all(item.speed_m_s < 0.01 for item in start.values()))
