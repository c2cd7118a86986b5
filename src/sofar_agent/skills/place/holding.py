"""Whether an object that the robot picked up is in its hand and off its support."""

from sofar_agent.perception.track import FIT_M
from sofar_agent.scene.scene import Scene
from sofar_agent.skills.place.in_hand import seen_change
from sofar_agent.spatial.clouds import distances
from sofar_agent.spatial.goals import Check
from sofar_agent.spatial.poses import invert

MIN_RISE_M = 0.025
"""Half of the least lift, since a long thing may hang a little."""
SHOWING_SHARE = 0.1


def is_in_hand(sight: Scene, key: int) -> bool:
    load = sight.driver.load
    return load is not None and load.key == key and load.change is None


def check_hold(sight: Scene, key: int) -> list[Check]:
    """After a fresh look. The arm may hide both the object and its place, and then fingers must feel it."""
    driver, load = sight.driver, sight.driver.load
    if load is None or not is_in_hand(sight, key) or not driver.effector.state().holding:
        return [Check("in the gripper", False)]
    expected = driver.tcp_to_world() @ invert(load.picked_at)
    seen, shape = seen_change(sight, key, expected), sight.recollect(key).body.shape
    rise_m = shape.moved(expected if seen is None else seen).bottom - shape.bottom
    has_fingers = bool(driver.effector.state().joints)
    has_left = (
        seen is not None or key in sight.tracker.lost or (has_fingers and not _is_seen_below(sight, key))
    )
    return [
        Check("in the gripper", True),
        Check("off its place", has_left),
        Check.at_least("raised by", rise_m, MIN_RISE_M, "m"),
    ]


def _is_seen_below(sight: Scene, key: int) -> bool:
    """Whether its lowest part still shows where it was."""
    points = sight.recollect(key).body.points
    foot = points[points[:, 2] < points[:, 2].min() + MIN_RISE_M]
    seen = sight.raised_points()
    return len(seen) > 0 and bool((distances(foot, seen) < FIT_M).mean() > SHOWING_SHARE)
