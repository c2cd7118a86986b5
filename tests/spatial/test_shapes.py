import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation
from support import block, graph_of

from sofar_agent.spatial.clouds import clusters, register
from sofar_agent.spatial.poses import UP, make_pose, spin, transform
from sofar_agent.spatial.selectors import select
from sofar_agent.spatial.shapes import Shape

BRICK = block((0, 0), (0.2, 0.08, 0.03))
seeds = st.integers(0, 10**6)


@given(seeds)
def test_centre_and_size_follow_any_rigid_motion(seed):
    change = make_pose(
        Rotation.random(random_state=seed).as_matrix(), np.random.default_rng(seed).normal(size=3)
    )
    shape = Shape.of(transform(change, BRICK.points[-300:]))
    assert shape.center == pytest.approx(transform(change, np.array([0, 0, 0.015])), abs=1e-6)
    assert shape.size == pytest.approx([0.2, 0.08, 0.03], abs=0.014)


def test_the_centre_is_the_hulls_however_the_points_crowd():
    crowded = np.concatenate([BRICK.points, np.tile([0.1, 0.04, 0.03], (5000, 1))])
    assert Shape.of(crowded).center == pytest.approx([0, 0, 0.015], abs=1e-6)


@given(st.floats(0.06, 0.5), st.floats(0, 6.28))
def test_the_gap_is_between_footprints(distance, yaw):
    turn = make_pose(spin(UP, yaw))
    one, two = block((0, 0)).shape.moved(turn), block((distance, 0)).shape.moved(turn)
    assert one.gap(two) == pytest.approx(distance - 0.05, abs=0.005)


def test_a_brick_rests_six_ways_and_flat_first():
    faces = BRICK.shape.resting_faces
    assert len(faces) == 6
    assert abs(faces[0][0][2]) == pytest.approx(1)
    assert faces[0][1] == pytest.approx(np.arctan2(0.04, 0.015), abs=0.02)


def test_registration_recovers_a_small_slip():
    slip = make_pose(spin(UP, 0.1), (0.006, -0.004, 0))
    found = register(BRICK.points, transform(slip, BRICK.points), np.eye(4), iterations=60)
    assert found == pytest.approx(slip, abs=0.01)


def test_clusters_part_at_a_gap():
    line = np.outer([0, 1, 2, 10, 11], [0.005, 0, 0])
    assert [group.tolist() for group in clusters(line, 0.008)] == [[0, 1, 2], [3, 4]]


def test_the_graph_knows_what_rests_on_what():
    graph = graph_of(block((0.5, 0), (0.2, 0.2, 0.04)), block((0.5, 0), bottom=0.04), block((0.5, 0.3)))
    assert [graph.support_of(key) for key in (1, 2, 3)] == [None, 1, None]
    edge = next(edge for edge in graph.edges([1, 2, 3]) if (edge.source, edge.target) == (2, 1))
    assert (edge.on, edge.inside, edge.size_ratio) == (True, False, pytest.approx(0.5, abs=0.01))
    assert edge.translation == pytest.approx([0, 0, -0.07], abs=1e-6)


@pytest.mark.parametrize(
    ("selector", "winners"),
    [("leftmost", [1]), ("rightmost", [2]), ("nearest", [3]), ("tallest", [2]), ("shortest", [1, 3])],
)
def test_selectors_choose_by_geometry_and_admit_ties(selector, winners):
    graph = graph_of(block((0.4, -0.2)), block((0.5, 0.2), (0.05, 0.05, 0.2)), block((0.7, 0)))
    assert select(selector, [1, 2, 3], graph) == winners


def test_a_footprint_takes_no_account_of_height():
    assert BRICK.shape.footprint_m2 == pytest.approx(0.2 * 0.08, rel=1e-3)
    assert BRICK.shape.level_radius == pytest.approx(np.hypot(0.1, 0.04), rel=1e-3)
