"""Whether a drawn task makes a fair episode. The rules look at the scene alone, never at a result."""

from itertools import combinations

import numpy as np

from sofar_agent.errors import InputError
from sofar_agent.evals.tabletop.scoring import Snapshot, direction_faults, position_faults
from sofar_agent.evals.tabletop.task import Placed, Task, scene_of
from sofar_agent.sim import truth
from sofar_agent.sim.robots.panda import WORKSPACE, simulated_panda


def apart(objects: tuple[Placed, ...], gap_m: float) -> bool:
    shapes = [placed.shape for placed in objects]
    inside = all(WORKSPACE.contains(shape.vertices, 0.01).all() for shape in shapes)
    return inside and all(one.gap(two) >= gap_m for one, two in combinations(shapes, 2))


def settled(objects: tuple[Placed, ...], *, max_drift_m: float) -> Snapshot | None:
    """Their truth under gravity, or None if they make no scene or one leaves the place given to it."""
    try:
        world = truth.world_of(simulated_panda(scene_of(objects), cameras=()))
    except InputError:
        return None
    assert world is not None
    start = truth.watch(world, 0.25)
    drifts = [np.linalg.norm(start[str(n)].shape.center - p.shape.center) for n, p in enumerate(objects)]
    return start if max(drifts) < max_drift_m else None


def is_fair(task: Task) -> bool:
    """It settles about where it was laid out, and some part of its goal does not hold yet."""
    start = settled(task.objects, max_drift_m=0.03)
    if start is None:
        return False
    unmet = position_faults(task.wanted, start, start) + direction_faults(task.wanted, start["0"], start["0"])
    return bool(unmet and all(item.speed_m_s < 0.01 for item in start.values()))
