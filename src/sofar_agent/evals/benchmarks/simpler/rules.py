"""SimplerEnv's published success rules, on our simulator's truth. An empty list of faults is a success.

The object to move is "0", and its target is "1". Boxes are those of the start, as in the benchmark.
"""

import numpy as np

from sofar_agent.evals.tabletop.scoring import Snapshot
from sofar_agent.sim.truth import TrueObject
from sofar_agent.spatial.poses import Array

RAISED_M = 0.01
MOVED_M, NEAR_M, NEAREST_SLACK_M = 0.03, 0.1, 0.01
OFF_THE_TABLE_M, KNOCKED_DOWN_M = 0.15, 0.02
OPEN_M, SHUT_M = 0.15, 0.05
OVER_SLACK_M, ON_GAP_M, IN_GAP_M = 0.003, 0.02, 0.06


def picked(start: Snapshot, end: Snapshot) -> list[str]:
    """The benchmark also passes a can that was lifted and has been put down again. This does not."""
    rise_m = _shift(start, end, "0")[2]
    return ["not lifted"] * bool(rise_m <= RAISED_M or end["0"].touches != {"robot"})


def moved_near(start: Snapshot, end: Snapshot) -> list[str]:
    shifts = {key: _shift(start, end, key) for key in start}
    travels = {key: float(np.linalg.norm(shift[:2])) for key, shift in shifts.items()}
    gaps = {key: np.linalg.norm((end[key].shape.center - end["0"].shape.center)[:2]) for key in end}
    others = [key for key in start if key != "0"]
    reach_m = sum(np.linalg.norm(_half_box(start[key])[:2]) for key in "01") + NEAR_M
    faults = {
        "not the object that moved": travels["0"] <= max(MOVED_M, *(travels[key] for key in others)),
        "not near": gaps["1"] >= reach_m,
        "nearer to another": any(gaps["1"] >= gaps[key] + NEAREST_SLACK_M for key in others),
        "something fell": any(
            shift[2] <= -(OFF_THE_TABLE_M if key in ("0", "1") else KNOCKED_DOWN_M)
            for key, shift in shifts.items()
        ),
    }
    return [fault for fault, found in faults.items() if found]


def drawer(opening_m: float, *, opens: bool) -> list[str]:
    return ["not open"] * (opening_m < OPEN_M) if opens else ["not closed"] * (opening_m > SHUT_M)


def put_on(start: Snapshot, end: Snapshot, *, wholly: bool) -> list[str]:
    """With `wholly` it may touch nothing but its target and the robot."""
    over = _is_over(start, end, end["1"].shape.center, _half_box(start["1"]), ON_GAP_M)
    return ["not on it"] * (not over) + ["partly off it"] * bool(wholly and end["0"].touches - {"1", "robot"})


def put_in(start: Snapshot, end: Snapshot) -> list[str]:
    """The benchmark's target is an unseen plane in the basket. Here that is the basket's floor."""
    basket = end["1"].shape
    floor = basket.vertices[basket.vertices[:, 2] < basket.bottom + 0.001]
    half = np.append(np.ptp(floor[:, :2], axis=0) / 2, 0)
    return ["not in it"] * (not _is_over(start, end, floor.mean(axis=0), half, IN_GAP_M))


def _is_over(start: Snapshot, end: Snapshot, target: Array, half: Array, gap_m: float) -> bool:
    offset = end["0"].shape.center - target
    return bool(
        np.linalg.norm(offset[:2]) <= np.linalg.norm(half[:2]) + OVER_SLACK_M
        and 0 < offset[2] <= half[2] + _half_box(start["0"])[2] + gap_m
    )


def _shift(start: Snapshot, end: Snapshot, key: str) -> Array:
    return end[key].shape.center - start[key].shape.center


def _half_box(item: TrueObject) -> Array:
    return np.ptp(item.shape.vertices, axis=0) / 2
