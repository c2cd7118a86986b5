from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial import cKDTree

from sofar_agent.motion.paths.floor_paths import FloorSpace, find_route
from sofar_agent.spatial.poses import transform
from sofar_agent.spatial.stances import along, apart, bearing, facing, pose_of, wrapped

yaws = st.floats(-7, 7)


def doorway(width_m, upper_y_m=3.0):
    """A wall across x = 0 with a gap at y = 1."""
    ys = np.arange(-3.5, 3.5, 0.02)
    wall = np.column_stack([0 * ys, ys])[np.abs(ys - 1) > width_m / 2]
    return FloorSpace(cKDTree(wall), np.array([-3.0, -3.0]), np.array([3.0, upper_y_m]))


@settings(max_examples=5)
@given(st.floats(-2, 2), yaws, st.floats(-2, 2), yaws)
def test_a_route_joins_its_ends_clear_of_the_wall_and_walks_facing_forward(y0, yaw0, y1, yaw1):
    space, start, goal = doorway(1.5), np.array([-2, y0, yaw0]), np.array([2, y1, yaw1])
    route = find_route(space, start, goal)
    assert (*apart(route[0], start), *apart(route[-1], goal)) == pytest.approx((0,) * 4, abs=1e-5)
    assert space.clearance(along(route, 0.01, 0.02)).min() > 0.1
    for a, b in pairwise(route):
        assert apart(a, b)[0] < 0.31 or abs(wrapped(bearing(b - a) - a[2])) < 1e-6


def test_a_door_too_narrow_to_turn_in_is_passed_lengthways():
    space = doorway(0.82)
    stances = along(
        find_route(space, np.array([-1.5, 1, np.pi / 2]), np.array([1.5, 1, np.pi / 2])), 0.01, 0.02
    )
    assert space.clearance(stances).min() > 0.08


def test_there_is_no_route_through_a_door_outside_the_box_or_into_a_wall(monkeypatch):
    monkeypatch.setattr("sofar_agent.motion.paths.floor_paths.MAX_CHECKS", (1000, 1000))
    start = np.array([-2.0, -1, 0])
    assert find_route(doorway(1.5, upper_y_m=0.0), start, np.array([2.0, -1, 0])) is None
    assert find_route(doorway(1.5), start, np.array([0.1, -1, 0])) is None


@given(st.floats(-3, 3), st.floats(-3, 3), yaws)
def test_the_stance_at_a_face_moves_with_the_object(x, y, yaw):
    box, pose = np.array([(a, b, 0) for a in (-0.2, 0.3) for b in (-0.1, 0.5)]), pose_of((x, y, yaw))
    wanted = np.append(transform(pose, np.array([1.1, 0.2, 0]))[:2], yaw + np.pi)
    assert apart(facing(transform(pose, box), yaw, 0.8), wanted) == pytest.approx((0, 0), abs=1e-9)
