"""A long task's goals on true poses, by the strict rules, with rows and grids added."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from sofar_agent.evals.benchmarks.long.task import Want
from sofar_agent.evals.tabletop import scoring
from sofar_agent.evals.tabletop.scoring import Snapshot
from sofar_agent.evals.tabletop.task import Wanted
from sofar_agent.spatial.poses import Array

AT_M = 0.04
ALIGNED_M = 0.025
MIN_PITCH_M = 0.04


def unmet(want: Want, start: Snapshot, end: Snapshot) -> str | None:
    """`start` has each object where it first stood."""
    key = str(want.subject)
    item, others = end[key], [end[str(n)] for n in want.others]
    if item.speed_m_s > scoring.REST_M_S or "robot" in item.touches:
        return "not at rest"
    if want.relation != "aside" and scoring.direction_faults(Wanted(), start[key], item):
        return "no longer upright"
    if want.relation == "in":
        return None if scoring.is_inside(item, others[0]) else "not in it"
    if want.relation == "on":
        below = {k for k in item.touches if k not in end or end[k].shape.center[2] < item.shape.center[2]}
        return None if below == {str(want.others[0])} else "not on it"
    if "table" not in item.touches:
        return "not on the table"
    center, centers = item.shape.center[:2], np.array([other.shape.center[:2] for other in others])
    if want.relation == "aside":
        holds = np.linalg.norm(center - start[key].shape.center[:2]) > scoring.DISTURBED_M
    elif want.relation == "at":
        holds = np.linalg.norm(center - start[str(want.others[0])].shape.center[:2]) < AT_M
    elif want.relation == "between":
        holds = np.linalg.norm(center - centers.mean(axis=0)) < scoring.MIDDLE_M
    elif want.relation == "row":
        holds = _in_row(centers, want.others.index(want.subject))
    else:
        holds = _grid_misses(centers)[want.others.index(want.subject)] < ALIGNED_M
    return None if holds else "not in its place"


def _in_row(centers: Array, index: int) -> np.bool_:
    """It is on the line that most of them stand on, with the right number of them to its left."""
    aligned = np.abs(centers[:, 0] - np.median(centers[:, 0])) < ALIGNED_M
    rank = np.sum(centers[:, 1] < centers[index, 1])
    return aligned[index] & (aligned.mean() > 0.5) & (rank == index)


def _grid_misses(centers: Array) -> Array:
    """Each one's distance from its node in the even grid of two rows that fits best."""
    nodes = np.stack(np.meshgrid([0, 1], np.arange(len(centers) // 2)), axis=-1).reshape(-1, 2).astype(float)
    nodes -= nodes.mean(axis=0)
    offsets = centers - centers.mean(axis=0)
    pitches = np.maximum(offsets.std(axis=0) / nodes.std(axis=0), MIN_PITCH_M)
    gaps = np.linalg.norm(offsets[:, None] - nodes * pitches, axis=2)
    misses = gaps[linear_sum_assignment(gaps)]
    return misses if np.median(misses) < ALIGNED_M else np.full(len(centers), np.inf)
