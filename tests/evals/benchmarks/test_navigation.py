import numpy as np
import pytest
from rooms import go2

from sofar_agent.evals.benchmarks.navigation import Navigation, faults, wanted_stance
from sofar_agent.perception.room.floor_map import frame_points
from sofar_agent.sim.robots.go2 import simulated_go2
from sofar_agent.sim.room import hull_of


@pytest.fixture(scope="module")
def tasks():
    return Navigation(episodes=2, given={"seed": 100}).tasks()


def test_every_second_target_starts_out_of_view_with_the_straight_way_blocked(tasks):
    for task, hidden in zip(tasks, (False, True), strict=True):
        (target, *others), walls = task.scene()
        points = frame_points(simulated_go2([target, *others], walls).cameras["head"].capture(160)).reshape(
            -1, 3
        )
        assert np.any(hull_of(target).outside(points[points[:, 2] > 0.05]) < 0.01) != hidden
        way = np.linspace((0, 0), wanted_stance(target, task.face)[:2], 200)
        assert not hidden or max(hull_of(other).covers(way).max() for other in others) > 0


def test_a_hidden_target_is_found_and_faced_by_the_shipped_orientation_model(tasks):
    record = Navigation(oracle=["names"]).play(tasks[1], None)
    assert record["success"] and record["claimed"] and record["error_m"] < 0.15


def test_place_heading_and_collisions_each_fail_an_episode():
    room = go2().clock
    assert faults(room, np.array([0.2, 0.2, 0.34 + 2 * np.pi])) == []
    room.collisions = 1
    assert faults(room, np.array([0.31, 0, 0.36])) == [
        "0.31 m from the place",
        "turned 21 degrees away",
        "1 collision",
    ]
