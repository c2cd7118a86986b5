"""Open6DOR's own rules, faults included, so that a figure can stand beside published ones."""

import numpy as np
from scipy.spatial.transform import Rotation

from sofar_agent.evals.benchmarks.open6dor.configs import Config
from sofar_agent.spatial.poses import Array, angle_between, rotation_angle

LIMIT_DEG = 46
"""The error is cut to whole degrees before it is compared with 45."""


def position_passes(relation: str | None, position: Array, references: Array) -> bool:
    """Judge a position. No rule bounds a distance."""
    if relation is None:
        return True
    low, high, (x, y, z) = references.min(axis=0), references.max(axis=0), position - references[0]
    if relation == "between":
        # The second test takes x against the range of y, as the published scorer does.
        return bool(low[0] < position[0] < high[0] or low[1] < position[0] < high[1])
    if relation == "centre":
        return bool(np.all((low[:2] < position[:2]) & (position[:2] < high[:2])))
    return bool({"left": y < 0, "right": y > 0, "front": x > 0, "behind": x < 0, "on": z >= 0}[relation])


def rotation_error_deg(config: Config, change: Array, *, as_published: bool = True) -> float | None:
    """Return the error of a (3, 3) turn in the world frame. None for a task that the scorer skips.

    For a label that fixes the whole rotation, the published scorer forgets how the object started.
    """
    annotations = config.anno_target.get("annotation", {})
    label = next((value for text, value in annotations.items() if text in config.rotation_instruction), None)
    if label is None or label.get("stage") == 2:
        return None
    end, axis = change @ config.pose(-1)[:3, :3], label.get("axis")
    goals = Rotation.from_quat(np.reshape(label["quat"], (-1, 4))).as_matrix()
    if axis in ("x", "y", "z"):
        vector = np.eye(3)["xyz".index(axis)]
        return float(np.degrees(min(angle_between(vector, end @ goal.T @ vector) for goal in goals)))
    return float(
        np.degrees(min(rotation_angle((change if as_published else end) @ goal.T) for goal in goals))
    )
