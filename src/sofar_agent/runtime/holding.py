"""Whether an object that the robot picked up is in its hand and off its support."""

from sofar_agent.runtime.in_hand import seen_change
from sofar_agent.runtime.sight import Sight
from sofar_agent.spatial.goals import Check
from sofar_agent.spatial.poses import invert

MIN_RISE_M = 0.025
"""Half of the least lift, since a long thing may hang a little."""


def is_in_hand(sight: Sight, key: int) -> bool:
    load = sight.driver.load
    return load is not None and load.key == key and load.change is None


def check_hold(sight: Sight, key: int) -> list[Check]:
    """After a fresh look. Fingers can hide a small thing, and then its empty place is the evidence."""
    driver, load = sight.driver, sight.driver.load
    if load is None or not is_in_hand(sight, key) or not driver.effector.state().holding:
        return [Check("in the gripper", False)]
    expected = driver.tcp_to_world() @ invert(load.picked_at)
    seen, shape = seen_change(sight, key, expected), sight.recollect(key).body.shape
    rise_m = shape.moved(expected if seen is None else seen).bottom - shape.bottom
    return [
        Check("in the gripper", True),
        Check("seen to have left its place", seen is not None or key in sight.tracker.lost),
        Check.at_least("raised by", rise_m, MIN_RISE_M, "m"),
    ]
